package checks

import (
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
)

func TestACrashOnWindowsIsToldByItsCode(t *testing.T) {
	for signal, want := range map[string]string{"exception 0xC0000005": "failed (exception 0xC0000005)", "SIGKILL": "failed (killed by a signal)"} {
		result := state.CheckResult{ExitCode: -1, Exception: exceptionOf(proc.Exit{Code: -1, Signal: signal})}
		if result.Verdict() != want {
			t.Errorf("%s: got %q", signal, result.Verdict())
		}
	}
}
