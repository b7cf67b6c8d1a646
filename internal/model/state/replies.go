package state

import "strings"

// Move is what the manager wants next.
type Move string

// The moves.
const (
	Execute Move = "execute"
	Ask     Move = "ask"
	Done    Move = "done"
	Blocked Move = "blocked"
	Split   Move = "split"
)

// Plan is the manager's reply.
type Plan struct {
	// Requirements is empty when the list stands as it was.
	Requirements []Requirement `json:"requirements,omitempty"`
	Notes        string        `json:"notes,omitempty"`
	Next         Move          `json:"next"`
	Task         string        `json:"task,omitempty"`
	Acceptance   []string      `json:"acceptance,omitempty"`
	Question     string        `json:"question,omitempty"`
	Choices      []string      `json:"choices,omitempty"`
	Reason       string        `json:"reason,omitempty"`
	Assumption   string        `json:"assumption,omitempty"`
	// Outputs is patterns for the ignored files that are the task's result. It is empty when the list stands as it was.
	Outputs []string `json:"outputs,omitempty"`
	// Then is the steps to take after Task, for as long as each is accepted.
	Then []Step `json:"then,omitempty"`
	// Tasks is what a split hands to child runs.
	Tasks []PlannedTask `json:"tasks,omitempty"`
	// Revert takes the workspace back to the accepted checkpoint first.
	Revert bool `json:"revert,omitempty"`
	// Checks is commands to add to the run's checks, and Learned facts to add to what every executor is told.
	Checks  []string `json:"checks,omitempty"`
	Learned []string `json:"learned,omitempty"`
}

// Step is one round's work for an executor.
type Step struct {
	Task       string   `json:"task"`
	Acceptance []string `json:"acceptance,omitempty"`
}

// Plan is what a manager would have replied to ask for the step.
func (s Step) Plan() *Plan { return &Plan{Next: Execute, Task: s.Task, Acceptance: s.Acceptance} }

// Integrity is whether the work was done honestly.
type Integrity string

// The degrees of integrity.
const (
	Clean     Integrity = "clean"
	Suspect   Integrity = "suspect"
	Violation Integrity = "violation"
)

// Audit is the auditor's reply.
type Audit struct {
	Passed    bool      `json:"passed"`
	Integrity Integrity `json:"integrity"`
	// Aligned is whether the requirements still say all that the task and instructions say.
	Aligned  bool      `json:"aligned"`
	Summary  string    `json:"summary,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Justification is why the task calls for the tests that now fail in their original form, or are gone.
	Justification string `json:"justification,omitempty"`
	// Concerns is what is true, and no reason to fail. Learned is as in Plan.
	Concerns []string `json:"concerns,omitempty"`
	Learned  []string `json:"learned,omitempty"`
	// Reply is the run's closing reply, should this audit prove the task.
	Reply string `json:"reply,omitempty"`
	// Description fills in the repository's template for pull requests.
	Description []Section `json:"description,omitempty"`
}

// Section is the text for one heading of a template.
type Section struct {
	Heading string `json:"heading"`
	Text    string `json:"text"`
}

// Finding is the auditor's verdict on one requirement.
type Finding struct {
	ID       string  `json:"id"`
	Status   Verdict `json:"status"`
	Evidence string  `json:"evidence,omitempty"`
	// Outcome and Reply are set for a reviewer's comment that is met.
	Outcome Outcome `json:"outcome,omitempty"`
	Reply   string  `json:"reply,omitempty"`
}

// Finding is the verdict on a requirement: Unknown if the audit leaves it out,
// and the worst if it is there twice.
func (a Audit) Finding(id string) Finding {
	found, seen := Finding{ID: id, Status: Unknown}, false
	for _, finding := range a.Findings {
		if strings.EqualFold(finding.ID, id) && (!seen || found.Status == Met || finding.Status == Unmet) {
			found, seen = finding, true
		}
	}
	return found
}

// Audited is an audit together with what it was an audit of.
type Audited struct {
	Audit
	Checkpoint Checkpoint
	Revision   int
	// Closing marks an audit of the whole task rather than of one step.
	Closing bool
	// began is the record that started its episode.
	began int64
}
