//go:build realcli

package gemini

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/sys/proc"
)

func TestRealPowerShellPermitsOnlyWhatTheHookDoes(t *testing.T) {
	pwsh, err := proc.LookPath("pwsh", os.Getenv("VIGIL_REAL_CLI_BIN")+":/usr/bin")
	if err != nil {
		t.Skip("needs pwsh, which scripts/install-clis.sh installs where there is micromamba")
	}
	for name, c := range map[string]struct {
		script, output string
		exit           int
	}{
		"permit":  {`[ "$(cat)" = 'the call é' ] && printf %s '` + permit + `'`, permit, 0},
		"denial":  {"echo 'not é' >&2; exit 2", "vigil: not é", 2},
		"crash":   {"printf %s '" + permit + "'; exit 1", "vigil: " + permit, 2},
		"silence": {"exit 0", "vigil: the hook gave no decision", 2},
		"missing": {"", "vigil: ", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			hook := filepath.Join(home, "it’s a $GEMINI_CWD's hook")
			if c.script != "" {
				must(t, os.WriteFile(hook+".sh", []byte(c.script), 0o600))
				must(t, os.Symlink("/bin/sh", hook))
			}
			// As the CLI does it.
			command := strings.ReplaceAll(askInPowerShell([]string{hook, hook + ".sh"}), "$GEMINI_CWD", home) + "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
			cmd := exec.Command(pwsh, "-NoProfile", "-NonInteractive", "-Command", command)
			cmd.Env, cmd.Stdin = []string{"PATH=/usr/bin:/bin", "HOME=" + home, "POWERSHELL_TELEMETRY_OPTOUT=1"}, strings.NewReader("the call é")
			if output, err := cmd.Output(); cmd.ProcessState.ExitCode() != c.exit || !strings.HasPrefix(string(output), c.output) {
				t.Errorf("it printed %q and ended with %v", output, err)
			}
		})
	}
}
