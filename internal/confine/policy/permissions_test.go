package policy

import (
	"strings"
	"testing"
)

func TestPermissionsMayChangeWhereTheAgentMayWrite(t *testing.T) {
	bare, sandboxed, inTemp := machine(), machine(), machine()
	bare.Writable, bare.Env = []string{"/data/cache"}, map[string]string{"TMPDIR": "/scratch/1"}
	sandboxed.Refuses = func(path string, _ bool) (string, bool) { return "", !strings.HasPrefix(path, "/data/cache") }
	inTemp.Workspace, inTemp.Env = "/tmp/work/app", map[string]string{"TMPDIR": "/tmp/"}
	for _, c := range []struct {
		Context
		target, want string
	}{
		{bare, "/data/cache/mod", "allow"},
		{bare, "$TMPDIR", "allow"},
		{bare, "/data/cache2", "ask mode-preset:outside-permissions"},
		{sandboxed, "/data/cache/mod", "allow"},
		{sandboxed, "/data", "deny mode-preset:sandbox"},
		{inTemp, ".", "allow"},
		{inTemp, "..", "ask mode-preset:outside-permissions"},
		{inTemp, "$TMPDIR", "ask mode-preset:outside-permissions"},
	} {
		expect(t, c.target, c.Command("chmod -R u+w "+c.target, Posix), c.want)
	}
}
