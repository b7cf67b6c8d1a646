package harness

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

// closingReply is the auditor's or the reporter's, or else one written from the requirements.
// A run that ends unproven does not pay for a reporter.
func closingReply(s *state.State, status state.Status) string {
	if audit := s.Round.Latest(); status == state.Completed && audit != nil && audit.Reply+s.Round.Report != "" {
		return cmp.Or(audit.Reply, s.Round.Report)
	}
	if status != state.Completed && status != state.Incomplete {
		return ""
	}
	var parts []string
	switch {
	case status == state.Completed:
		parts = append(parts, "The task is done, and every requirement was confirmed by an audit.")
	case len(s.Contract.Requirements) == 0:
		parts = append(parts, "The task is not proven: no requirements were stated.")
	case s.Contract.MetCount() == len(s.Contract.Requirements):
		parts = append(parts, "The task is not proven: every requirement has been found met, but "+shortfall(s)+". All work so far is kept.")
	default:
		parts = append(parts, fmt.Sprintf("The task is not proven: %d of %d requirements are met. All work so far is kept.", s.Contract.MetCount(), len(s.Contract.Requirements)))
	}
	if counts := view.CountTasks(s); counts.Total > 0 {
		parts = append(parts, counts.String()+".")
	}
	if s.Round.Problem != "" {
		parts = append(parts, fmt.Sprintf("Round %d failed: %s", s.Round.N, clip.Line(s.Round.Problem, 600)))
	}
	audit := lastAudit(s)
	if best := view.BestNote(s); best != "" && status != state.Completed {
		parts = append(parts, best)
	}
	// For a question, the newest findings are the answer.
	for _, step := range s.Progress.Passed[max(len(s.Progress.Passed)-3, 0):] {
		parts = append(parts, fmt.Sprintf("From round %d:\n%s", step.Round, step.Text))
	}
	if audit != nil && audit.Summary != "" {
		parts = append(parts, "The last audit found: "+clip.Middle(audit.Summary, 2000))
	}
	return strings.Join(parts, "\n\n")
}

// shortfall says why a run is not proven although every requirement is met.
func shortfall(s *state.State) string {
	switch proof := s.ClosingProof(); {
	case s.Chasing() && s.Settings.Metric.Target != nil:
		return "the number has not reached its target"
	case s.Chasing():
		return "no trial has beaten the baseline"
	case len(s.Checks.Failing()) > 0:
		return "a check fails"
	case proof != nil && !proof.Passed():
		return "the closing proof fails"
	case s.Survey.Secrets.Any():
		return "a file holds a secret"
	case s.Services.Down() != "":
		return "a service is down"
	}
	if audit := lastAudit(s); audit != nil && !audit.Aligned {
		return "the last audit says that they do not cover the task"
	}
	return "not by one clean, passing audit of the work and instructions as they stand"
}

func lastAudit(s *state.State) *state.Audited {
	audit := s.Round.Latest()
	for i := len(s.Progress.History) - 1; audit == nil && i >= 0; i-- {
		audit = s.Progress.History[i].Latest()
	}
	return audit
}
