//go:build unix

package relay

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALinkReachesASocketWithALongPath(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("Application Support ", 8))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	alias, release, err := linkAlias(dir)
	if err != nil {
		t.Skip("needs a writable /tmp: ", err)
	}
	listener, err := net.Listen("unix", filepath.Join(alias, "hook.sock"))
	release()
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if _, err := os.Lstat(alias); err == nil {
		t.Error("the link is left behind")
	}
	conn, err := dial(filepath.Join(dir, "hook.sock"))
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Close()
}
