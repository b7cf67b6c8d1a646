package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

// closingReply is the reporter's, or else one written from the ledger. A run
// that ends unproven spends nothing more on words.
func closingReply(s *runtree.State, status runtree.Status) string {
	if status == runtree.Completed && s.Round.Report != "" {
		return s.Round.Report
	}
	if status != runtree.Completed && status != runtree.Incomplete {
		return ""
	}
	var parts []string
	switch {
	case status == runtree.Completed:
		parts = append(parts, "The task is done, and every requirement was confirmed by an audit.")
	case len(s.Requirements) == 0:
		parts = append(parts, "The task is not proven: no requirements were stated.")
	case s.MetCount() == len(s.Requirements):
		parts = append(parts, "The task is not proven: every requirement has been found met, but "+shortfall(s)+". All work so far is kept.")
	default:
		parts = append(parts, fmt.Sprintf("The task is not proven: %d of %d requirements are met. All work so far is kept.", s.MetCount(), len(s.Requirements)))
	}
	if s.Round.Problem != "" {
		parts = append(parts, fmt.Sprintf("Round %d failed: %s", s.Round.N, clip.Line(s.Round.Problem, 600)))
	}
	audit := lastAudit(s)
	if audit == nil && s.Checkpoint.Tree != s.Origin.Tree || audit != nil && audit.Checkpoint.Tree != s.Checkpoint.Tree {
		parts = append(parts, fmt.Sprintf("The latest changes (checkpoint %d) are unverified.", s.Checkpoint.N))
	}
	// For a question, the newest findings are the answer.
	for _, step := range s.Passed[max(len(s.Passed)-3, 0):] {
		parts = append(parts, fmt.Sprintf("From round %d:\n%s", step.Round, step.Text))
	}
	if audit != nil && audit.Summary != "" {
		parts = append(parts, "The last audit found: "+clip.Middle(audit.Summary, 2000))
	}
	return strings.Join(parts, "\n\n")
}

// shortfall is what keeps a ledger that is all met from being a proof.
func shortfall(s *runtree.State) string {
	if slices.ContainsFunc(s.Checks, func(check checks.Result) bool { return !check.Passed() }) {
		return "a check fails"
	}
	if audit := lastAudit(s); audit != nil && !audit.Aligned {
		return "the last audit says that they do not cover the task"
	}
	return "not by one clean, passing audit of the work and instructions as they stand"
}

func lastAudit(s *runtree.State) *runtree.Audited {
	audit := s.Round.Latest()
	for i := len(s.History) - 1; audit == nil && i >= 0; i-- {
		audit = s.History[i].Latest()
	}
	return audit
}
