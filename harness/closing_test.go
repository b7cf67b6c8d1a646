package harness

import (
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func TestAnUnprovenRunWithEveryRequirementMetSaysWhatIsLacking(t *testing.T) {
	for want, c := range map[string]struct {
		check state.CheckResult
		audit state.Audit
	}{
		"but a check fails":     {state.CheckResult{ExitCode: 1}, state.Audit{Aligned: true}},
		"do not cover the task": {},
		"but not by one clean":  {audit: state.Audit{Aligned: true, Integrity: state.Suspect}},
	} {
		s := state.New(state.Spec{})
		s.Contract.Requirements = []state.Requirement{{ID: "R1", Status: state.Met}}
		s.Checks.Latest, s.Round.Audit = []state.CheckResult{c.check}, &state.Audited{Audit: c.audit}
		if got := closingReply(s, state.Incomplete); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
