package checks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/sys/proc"
)

func TestChecksRunInCmd(t *testing.T) {
	workspace, temp := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(workspace, "my check.cmd"), []byte("@echo [%~1]\r\n@exit 3\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ command, verdict, output string }{
		{`echo "a & b"`, "passed", `"a & b"`},
		{`echo %TEMP%`, "passed", temp},
		{`".\my check.cmd" "x y"`, "failed (exit 3)", "[x y]"},
		{"echo café& exit 1", "failed (exit 1)", "café"},
		{"exit -1073741819", "failed (exception 0xC0000005)", ""},
		{"no-such-tool --all", "could not start", ""},
		{"exit 0\nexit 1", "could not start", ""},
	} {
		got, err := Run(process.Job{Command: c.command, Dir: workspace, Temp: temp, Env: agentenv.System(proc.Variables(os.Environ()))}, nil)
		if err != nil || !strings.HasPrefix(got.Verdict(), c.verdict) || !strings.Contains(got.Output, c.output) {
			t.Errorf("%s: %s, with the output %q, %v", c.command, got.Verdict(), got.Output, err)
		}
	}
}
