//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func TestAnEscalatedRunIsReportedInTheMorning(t *testing.T) {
	r := newRig(t)
	r.write("a_test.go", "one\ntwo\n")
	r.script(rule{Role: executor, Steps: steps{writes("a_test.go", "one\n")}, Answer: "I got nowhere."})
	r.addAgent("strong", "claude")
	contains(t, r.run(exitOK, "--no-wait", "--escalate-to", "strong:big", "--check", doneCheck), "escalated to strong big", "(strong big), escalated")
	equal(t, "the executors", r.cast(executor), "claude claude strong")

	contains(t, r.vigil(exitOK, "report"), "1 run in the last 24 hours", "completed   "+runID+": "+task+" (2 files")
	text := r.vigil(exitOK, "report", runID)
	contains(t, text, "Run "+runID+", completed", "met      R1: done.txt exists", "looked", doneCheck+" (failed before the run)",
		"Tests changed or deleted\n  modified a_test.go +0 -1", "2 files changed, +1 -1", "no denied commands", "from round 3: strong big",
		"in 3 episodes, on claude, strong big", "vigil diff "+runID)
	if lines := strings.Count(text, "\n"); lines > 30 {
		t.Errorf("the report takes %d lines:\n%s", lines, text)
	}
	contains(t, r.vigil(exitOK, "report", runID, "--markdown"), "- modified `a_test.go` +0 -1")
	var whole struct {
		Tests []struct{ Path, Sensitive string } `json:"tests_changed"`
	}
	r.decode(&whole, "report", runID, "--json")
	equal(t, "the tests changed", toJSON(whole.Tests), `[{"Path":"a_test.go","Sensitive":"test"}]`)
	r.start("report", "--json", "--markdown").refuses("not both")

	r.vigil(exitOK, "archive", runID)
	contains(t, r.vigil(exitOK, "report"), "Every run of the last 24 hours is archived", "vigil list --all")
	contains(t, r.vigil(exitOK, "status", runID), "It is archived")
}
