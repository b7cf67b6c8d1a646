//go:build realcli && unix

package checks

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

func powerShellJob(t *testing.T, command string) process.Job {
	t.Helper()
	path := os.Getenv("VIGIL_REAL_CLI_BIN") + ":/usr/bin:/bin"
	if _, err := proc.LookPath("pwsh", path); err != nil {
		t.Skip("needs pwsh, which scripts/install-clis.sh installs where there is micromamba")
	}
	job := newJob(t, command)
	job.Shell.Dialect = settings.PowerShell
	job.Env = map[string]string{"PATH": path, "HOME": job.Temp, "POWERSHELL_TELEMETRY_OPTOUT": "1"}
	return job
}

func TestRealPowerShell(t *testing.T) {
	const table, printed = `[pscustomobject]@{Name='cart'}; 'FAILED'; `, "cart\nFAILED\n"
	for _, c := range []struct{ command, verdict, output string }{
		{table + `sh -c 'exit 5'`, "failed (exit 5)", printed},
		{table + `exit 3`, "failed (exit 3)", printed},
		{table + `throw 'why'`, "failed (exit 1)", printed},
		{table + `return`, "passed", printed},
		{`Out-Default -InputObject direct`, "passed", "direct"},
		{`sh -c 'printf "raw\377"'`, "passed", "raw?"},
		{`Get-Item /no; 'went on'`, "passed", "went on"},
		{`$ErrorActionPreference = 'Stop'; Get-Item /no; exit 0`, "failed (exit 1)", "Cannot find path"},
		{`Set-StrictMode -Version Latest; 'strict'`, "passed", "strict"},
		{"using namespace System.Text\n[StringBuilder]::new('built').ToString()", "passed", "built"},
		{`param($code = 6) exit $code`, "failed (exit 6)", ""},
		{`param([Parameter(Mandatory)]$needed) 'ran'`, "failed (exit 1)", "needed"},
		{`begin { 'first' } end { 'last' }`, "passed", "first\nlast"},
		{"'one'\nif (", "failed (exit 1)", "line:2"},
		{"echo \"it's\n100% é 🌙\" # note", "passed", "it's\n100% é 🌙"},
		{`sh -c 'echo native >&2; exit 7' | Out-Null`, "failed (exit 7)", "native"},
		{`& { sh -c 'exit 3' }`, "failed (exit 3)", ""},
		{`Get-Item '/no<such'`, "failed (exit 1)", "Cannot find path '/no<such'"},
		{`Write-Error why; exit 2`, "failed (exit 2)", "Write-Error: why\n"},
		{`Write-Error why`, "failed (exit 1)", "why"},
		{`echo unfinished |`, "failed (exit 1)", ""},
		{`no-such-tool --all`, "could not start", "no-such-tool: command not found"},
		{`./misses-a-tool.ps1; exit 4`, "failed (exit 4)", "no-such-tool"},
		// Told no output format, it wraps its errors as Windows PowerShell always does. This is: Write-Error '<x>'
		{`pwsh -NoProfile -EncodedCommand VwByAGkAdABlAC0ARQByAHIAbwByACAAJwA8AHgAPgAnAA==`, "failed (exit 1)", "<x>"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			job := powerShellJob(t, c.command)
			if err := os.WriteFile(filepath.Join(job.Dir, "misses-a-tool.ps1"), []byte("no-such-tool"), 0o600); err != nil {
				t.Fatal(err)
			}
			got := mustRun(t, job)
			if !strings.HasPrefix(got.Verdict(), c.verdict) || !strings.Contains(got.Output, c.output) || strings.Contains(got.Output, "CLIXML") ||
				strings.Contains(got.Output, "\x1b") && !strings.HasPrefix(c.command, "pwsh") || strings.Contains(got.Output, "$vigil") {
				t.Errorf("%s, with the output %q", got.Verdict(), got.Output)
			}
		})
	}
}

func TestRealPowerShellLeavesStdinToTheCommand(t *testing.T) {
	for _, command := range []string{`($input | ConvertFrom-Json).key`, `([Console]::In.ReadToEnd() | ConvertFrom-Json).key`, `cut '-d"' -f4`} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			job := powerShellJob(t, command)
			job.Sandbox.Wrap = func(argv []string) []string {
				return append([]string{"/bin/sh", "-c", `echo '{"key":"value"}' | "$@"`, "sh"}, argv...)
			}
			if got := mustRun(t, job); !got.Passed() || got.Output != "value\n" {
				t.Errorf("%s, with the output %q", got.Verdict(), got.Output)
			}
		})
	}
}

func TestRealPowerShellInTheConstrainedLanguage(t *testing.T) {
	lock, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(`$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'; `))
	for command, want := range map[string]int{`'fine'`: 0, `sh -c 'exit 5'`: 5, `if (`: 1, `[IO.File]::Exists('x')`: 1} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			job := powerShellJob(t, command)
			job.Sandbox.Wrap = func(argv []string) []string {
				script, _ := base64.StdEncoding.DecodeString(argv[len(argv)-1])
				argv[len(argv)-1] = base64.StdEncoding.EncodeToString(slices.Concat(lock, script))
				return argv
			}
			if got := mustRun(t, job); got.ExitCode != want {
				t.Errorf("%s, with the output %q", got.Verdict(), got.Output)
			}
		})
	}
}
