package harness

import (
	"strings"
	"testing"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/runtree"
)

func TestAnUnprovenRunWithEveryRequirementMetSaysWhatIsLacking(t *testing.T) {
	for want, c := range map[string]struct {
		check checks.Result
		audit runtree.Audit
	}{
		"but a check fails":     {checks.Result{ExitCode: 1}, runtree.Audit{Aligned: true}},
		"do not cover the task": {},
		"but not by one clean":  {audit: runtree.Audit{Aligned: true, Integrity: runtree.Suspect}},
	} {
		s := runtree.NewState(runtree.Spec{})
		s.Requirements = []runtree.Requirement{{ID: "R1", Status: runtree.Met}}
		s.Checks, s.Round.Audit = []checks.Result{c.check}, &runtree.Audited{Audit: c.audit}
		if got := closingReply(s, runtree.Incomplete); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
