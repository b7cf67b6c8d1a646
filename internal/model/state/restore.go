package state

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Restored is the operator taking the workspace back to a checkpoint. It is
// written before any file changes, and voids all proof.
type Restored struct {
	// Kept is the workspace as it was just before.
	Kept Checkpoint `json:"kept"`
	To   Checkpoint `json:"to"`
}

func (e Restored) apply(s *State, at time.Time) {
	checkpoints, branch := &s.Checkpoints, &s.Branch
	if e.Kept.N >= checkpoints.Count {
		branch.EditsKept = append(branch.EditsKept, e.Kept.N)
	}
	branch.EditsKept = slices.DeleteFunc(branch.EditsKept, func(n int) bool { return n == e.To.N })
	// The first of several restores in a row is the one that took the run's work away.
	if branch.Restored == nil {
		branch.BeforeRestore = e.Kept.Tree
	}
	branch.Restored, branch.Proposal = &e, nil
	checkpoints.Current, checkpoints.Count = e.To, max(checkpoints.Count, e.Kept.N+1)
	s.Guard = Guard{Tampering: s.Guard.Tampering}
	s.Checks.forget()
	s.startFrom(e.To)
	s.restoreTasks(e.To)
	s.Metric.Stale = true
	for i := range s.Contract.Requirements {
		s.Contract.Requirements[i].Status, s.Contract.Requirements[i].Evidence = Unknown, ""
	}
	// A child is told of instructions by their number.
	if last := len(s.Contract.Instructions) - 1; last >= 0 && s.Contract.Instructions[last].IsRestore() && len(s.Tasks.List) == 0 {
		s.Contract.Instructions = slices.Clone(s.Contract.Instructions[:last])
	}
	s.Contract.instruct(Instruction{At: at, Text: fmt.Sprintf(restoreNotice+"%d, so work reported before this may be gone.", e.To.N), ByVigil: true})
	s.resetStall()
	s.withdrawConfirmation()
	s.withdrawConsent("the run was restored")
}

const restoreNotice = "The operator restored the workspace to checkpoint "

// IsRestore reports one that only tells the agents of a restore.
func (i Instruction) IsRestore() bool { return i.ByVigil && strings.HasPrefix(i.Text, restoreNotice) }

// SetAside is all that restores and the guard have moved out of their way in the workspace, and that is still there.
type SetAside struct {
	// Moved are the newest of Count.
	Moved []Displaced `json:"moved,omitempty"`
	Count int         `json:"count,omitempty"`
}

func (e SetAside) apply(s *State, _ time.Time) { s.Checkpoints.SetAside = e }

// Displaced is something that stood in a restore's way, and that no snapshot holds.
type Displaced struct {
	Path string `json:"path"`
	// Now is where it went. Both paths are relative to the workspace.
	Now string `json:"now"`
}

func (d Displaced) String() string { return d.Path + " is now " + d.Now }
