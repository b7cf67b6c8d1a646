package view

import (
	"fmt"
	"slices"

	"github.com/vigil/vigil/internal/model/state"
)

// OutOfDate goes after a verdict or a result that is stale.
const OutOfDate = "(out of date)"

// RequirementDetail is one line of the ledger.
type RequirementDetail struct {
	ID       string        `json:"id"`
	Text     string        `json:"text"`
	Status   state.Verdict `json:"status"`
	Evidence string        `json:"evidence,omitempty"`
	// Stale marks a verdict on files that have changed since.
	Stale bool `json:"stale,omitempty"`
	Tone  Tone `json:"tone"`
}

// CheckDetail is a check's latest result.
type CheckDetail struct {
	Command string `json:"command"`
	// Kind is empty for a check that follows every step.
	Kind     state.CheckKind `json:"kind,omitempty"`
	Passed   bool            `json:"passed"`
	Verdict  string          `json:"verdict"`
	ExitCode int             `json:"exit_code"`
	Log      string          `json:"log,omitempty"`
	// By is who gave it: "operator" or "manager".
	By string `json:"by"`
	// Excused marks a failure from before the run that counts all the same, as known or as accepted.
	Excused bool         `json:"excused,omitempty"`
	Flaky   bool         `json:"flaky,omitempty"`
	Tests   *state.Tests `json:"tests,omitempty"`
	// Stale marks a result that does not speak for the workspace as it is.
	Stale bool `json:"stale,omitempty"`
	Tone  Tone `json:"tone"`
}

// evidenceTone is the tone of a verdict or a check result. It is Good only for a pass that still counts
// towards a proof: one that is not stale, in a run whose proof has not been withdrawn.
func (r Run) evidenceTone(passed, stale bool) Tone {
	switch {
	case !passed:
		return Bad
	case stale || r.noLongerProven():
		return Plain
	}
	return Good
}

func (r Run) noLongerProven() bool { return r.Status == state.Completed && !r.Standing.Proven }

// unaudited reports work that a crash left in the workspace, and that no checkpoint has seen.
func (r Run) unaudited() bool { return r.Status.Ended() && r.UnseenWork() }

// Ledger is every requirement with its verdict.
func (r Run) Ledger() []RequirementDetail {
	ledger := []RequirementDetail{}
	for _, entry := range r.Contract.Requirements {
		line := RequirementDetail{ID: entry.ID, Text: entry.Text, Status: entry.Status, Evidence: entry.Evidence, Tone: Plain}
		if entry.Status != state.Unknown {
			line.Stale = !r.VerdictCurrent(entry) || r.unaudited()
			line.Tone = r.evidenceTone(entry.Status == state.Met, line.Stale)
		}
		ledger = append(ledger, line)
	}
	return ledger
}

// latestResults has each check's latest result: the closing proof's if that is current and says more, and otherwise the last step's or the baseline's.
func latestResults(s *state.State) []state.CheckResult {
	results := slices.DeleteFunc(slices.Concat(s.Checks.Latest, s.Checks.FinalBaseline), func(r state.CheckResult) bool {
		return !slices.Contains(s.Settings.AllChecks(), r.Command)
	})
	if s.Checks.Closing == nil {
		return results
	}
	for _, closing := range s.Checks.Closing.Results {
		at := slices.IndexFunc(results, func(r state.CheckResult) bool { return r.Command == closing.Command })
		switch isCurrent := s.ClosingProof() != nil; {
		case at < 0 && (isCurrent || (closing.Kind != state.SetupCheck && closing.Kind != state.MetricCheck)):
			results = append(results, closing)
		case at >= 0 && (closing.Kind != state.StepCheck || (isCurrent && results[at].Counts())):
			results[at] = closing
		}
	}
	return results
}

// CheckResults is the latest result of every check that has run.
func (r Run) CheckResults() []CheckDetail {
	results, proof := []CheckDetail{}, r.ClosingProof()
	for _, c := range latestResults(r.State) {
		inProof := proof != nil && slices.ContainsFunc(proof.Results, c.Equal)
		current := inProof || (r.ChecksCurrent() && (c.Kind == state.StepCheck || r.AtBaseline()))
		stale := r.unaudited() || !current
		detail := CheckDetail{
			Command: c.Command, Kind: c.Kind, By: Author(r.State, c.Command), Passed: c.Passed(), Verdict: c.Verdict(), ExitCode: c.ExitCode, Log: r.logPath(c.Log),
			Excused: c.Counts() && !c.Passed(), Flaky: c.Flaky, Tests: c.Tests, Stale: stale, Tone: r.evidenceTone(c.Counts(), stale),
		}
		if detail.Excused && !stale {
			detail.Tone = Warning
		}
		if inProof && !c.Counts() && proof.LeftOut.Any() {
			detail.Verdict += ", without the run's ignored files"
		}
		results = append(results, detail)
	}
	return results
}

// TestCounts says how a check's tests stand against the baseline.
func TestCounts(t *state.Tests) string {
	if t == nil {
		return ""
	}
	return fmt.Sprintf("%s passed: %d fixed, %d added, %d still failing, %d newly failing, %d gone or skipped",
		Count(t.Passed, "test"), t.Fixed, t.Added, t.StillFailing.Count, t.Broken.Count, t.Missing.Count)
}

// Marked is text, with OutOfDate after it if it is stale.
func Marked(text string, stale bool) string {
	if stale {
		return text + " " + OutOfDate
	}
	return text
}
