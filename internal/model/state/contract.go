package state

import (
	"slices"
	"strings"
)

// Contract is what the run must achieve, and the ledger of how much is proven.
type Contract struct {
	Requirements []Requirement
	// Dropped holds earlier wordings and removed requirements, so that both get reported.
	Dropped      []Dropped
	Instructions []Instruction
	Assumptions  []Assumption
	// Outputs is patterns for the ignored files that are the task's result.
	Outputs []string
	// Unanswered is a question that lapsed, until the manager has dealt with it.
	Unanswered string
	// Revision rises with each change to requirements, outputs, instructions or checks.
	// An audit proves only the revision that it saw.
	Revision int
	// Planned is the revision that the manager last worked from.
	Planned int
}

// Verdict is what is known of one requirement.
type Verdict string

// The verdicts.
const (
	Met     Verdict = "met"
	Unmet   Verdict = "unmet"
	Unknown Verdict = "unknown"
)

// Requirement is one checkable part of the task, with its entry in the ledger.
type Requirement struct {
	ID       string  `json:"id"`
	Text     string  `json:"text"`
	Status   Verdict `json:"status,omitempty"`
	Evidence string  `json:"evidence,omitempty"`
	// Checkpoint is where Status was established.
	Checkpoint int `json:"checkpoint,omitempty"`
	tree       string
	// pinned marks one that stands for feedback, and so is not the manager's to change.
	pinned bool
}

// Dropped is a requirement as it stood before it was reworded, removed or waived.
type Dropped struct {
	ID, Text string
	Round    int
	Reworded bool
	Waived   bool
}

// Assumption is what the manager assumed when the operator did not answer.
type Assumption struct {
	Question string `json:"question,omitempty"`
	Assumed  string `json:"assumed"`
}

const maxDropped = 100

// MetCount counts the requirements that the ledger has as met.
func (c *Contract) MetCount() int {
	met := 0
	for _, requirement := range c.Requirements {
		if requirement.Status == Met {
			met++
		}
	}
	return met
}

// Knows reports an id that is a requirement's, or once was.
func (c *Contract) Knows(id string) bool {
	return indexOf(c.Requirements, id) >= 0 || slices.ContainsFunc(c.Dropped, func(d Dropped) bool { return strings.EqualFold(d.ID, id) })
}

func indexOf(requirements []Requirement, id string) int {
	return slices.IndexFunc(requirements, func(r Requirement) bool { return sameID(r.ID, id) })
}

func sameID(a, b string) bool { return strings.EqualFold(a, b) }

// restate takes the manager's new list. Proof carries over only to the same words.
func (c *Contract) restate(stated []Requirement, round int) {
	pinned := slices.DeleteFunc(slices.Clone(c.Requirements), func(r Requirement) bool { return !r.pinned })
	next := make([]Requirement, 0, len(stated))
	changed := false
	for _, requirement := range stated {
		if c.waived(requirement) || indexOf(pinned, requirement.ID) >= 0 {
			continue
		}
		if i := indexOf(c.Requirements, requirement.ID); i >= 0 && c.Requirements[i].Text == requirement.Text {
			next = append(next, c.Requirements[i])
			continue
		}
		next = append(next, Requirement{ID: requirement.ID, Text: requirement.Text, Status: Unknown})
		changed = true
	}
	next = append(next, pinned...)
	for _, old := range c.Requirements {
		if i := indexOf(next, old.ID); i < 0 || next[i].Text != old.Text {
			c.drop(Dropped{ID: old.ID, Text: old.Text, Round: round, Reworded: i >= 0})
			changed = true
		}
	}
	c.Dropped = slices.DeleteFunc(c.Dropped, func(d Dropped) bool {
		return !d.Waived && slices.ContainsFunc(next, func(r Requirement) bool { return r.Text == d.Text })
	})
	c.Requirements = next
	if changed {
		c.Revision++
	}
}

func (c *Contract) waived(requirement Requirement) bool {
	return slices.ContainsFunc(c.Dropped, func(d Dropped) bool { return d.Waived && d.Text == requirement.Text })
}

func (c *Contract) drop(dropped Dropped) { c.Dropped = appendBounded(c.Dropped, dropped, maxDropped) }

// recordAudit writes a clean audit into the ledger.
func (c *Contract) recordAudit(audit *Audited) {
	for i := range c.Requirements {
		entry := &c.Requirements[i]
		finding := audit.Finding(entry.ID)
		// An audit of one step may leave the rest unexamined; a closing audit may not.
		if finding.Status == Unknown && entry.Status != Unknown && !audit.Closing {
			continue
		}
		entry.Status, entry.Evidence = finding.Status, finding.Evidence
		entry.Checkpoint, entry.tree = audit.Checkpoint.N, audit.Checkpoint.Tree
	}
}

// appendBounded keeps the newest limit items.
func appendBounded[T any](items []T, item T, limit int) []T {
	if len(items) >= limit {
		items = slices.Delete(items, 0, len(items)-limit+1)
	}
	return append(items, item)
}
