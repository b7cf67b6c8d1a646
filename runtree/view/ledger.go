package view

import "github.com/vigil/vigil/internal/model/state"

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
	Command  string `json:"command"`
	Passed   bool   `json:"passed"`
	Verdict  string `json:"verdict"`
	ExitCode int    `json:"exit_code"`
	Log      string `json:"log,omitempty"`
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

// CheckResults is the latest result of every check that has run.
func (r Run) CheckResults() []CheckDetail {
	results, stale := []CheckDetail{}, !r.ChecksCurrent() || r.unaudited()
	for _, c := range r.Checks.Latest {
		results = append(results, CheckDetail{
			Command: c.Command, Passed: c.Passed(), Verdict: c.Verdict(), ExitCode: c.ExitCode, Log: c.Log,
			Stale: stale, Tone: r.evidenceTone(c.Passed(), stale),
		})
	}
	return results
}

// Marked is text, with OutOfDate after it if it is stale.
func Marked(text string, stale bool) string {
	if stale {
		return text + " " + OutOfDate
	}
	return text
}
