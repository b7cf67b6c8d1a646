package state

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
)

const maxTampering = 20

// Guard watches agents that are able to change the workspace and must not. After
// such an episode the workspace is compared with its checkpoint, and a change is undone.
type Guard struct {
	// Due is set from the end of a guarded episode until the comparison.
	Due *GuardedEpisode
	// Audit counts only if the workspace is found unchanged.
	Audit *Audited
	// Caught is the changed tree, until the workspace has been put back.
	Caught *Checkpoint
	// Tampering lists the newest changes that were caught.
	Tampering []Tampering
}

// GuardedEpisode is what tells a guarded agent's changes from a person's.
type GuardedEpisode struct {
	// Role is empty for the closing proof.
	Role episode.Role
	// Until is when the agent was last known to be at work.
	Until time.Time
	// ReadOnly is set when the kernel kept the agent from changing any content.
	ReadOnly bool
	// Unattended is set when the run has been down since, so a later change may be a person's.
	Unattended bool
}

// Tampering is a change made by an agent that was to make none.
type Tampering struct {
	Round     int
	Role      episode.Role
	Kept      Checkpoint
	Paths     []string
	HeadMoved *HeadMove
	// Discarded marks a change that never reached the workspace. It has no checkpoint, and needs no undoing.
	Discarded bool
	// Undone is the result of putting the workspace back, once that has been tried.
	Undone *PutBack
}

// HeadMove is the user's HEAD moving under a guarded agent, most likely by a person's checkout or pull.
type HeadMove struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// catch notes a changed tree. It keeps its number, but does not become current.
func (s *State) catch(e Checkpointed) {
	s.Checkpoints.Count = max(s.Checkpoints.Count, e.N+1)
	change := Tampering{Round: s.Round.N, Role: s.Guard.Due.Role, Kept: e.Checkpoint, Paths: e.Paths, HeadMoved: e.HeadMoved}
	// One that a crash kept from being put back has been caught again.
	s.Guard.Tampering = slices.DeleteFunc(s.Guard.Tampering, func(t Tampering) bool { return t.Undone == nil && t.Kept.Tree == e.Tree })
	s.Guard.Caught, s.Guard.Tampering = &e.Checkpoint, appendBounded(s.Guard.Tampering, change, maxTampering)
}

// ScanFailed is a guard that could not read the workspace. The audit is repeated.
type ScanFailed struct {
	Error string `json:"error"`
}

func (ScanFailed) apply(s *State, _ time.Time) {
	s.Guard.Due, s.Guard.Audit = nil, nil
	s.Round.VoidAudits++
}

// PutBack is the workspace restored after the guard caught a change.
type PutBack struct {
	// Error is why that failed. The changed tree then stands, and needs its own proof.
	Error string `json:"error,omitempty"`
	// SetAside is set if the changed files were left in the workspace, out of the way.
	SetAside bool `json:"set_aside,omitempty"`
}

func (e PutBack) apply(s *State, _ time.Time) {
	if last := len(s.Guard.Tampering) - 1; last >= 0 {
		s.Guard.Tampering[last].Undone = &e
	}
	if due := s.Guard.Due; due != nil && due.Role == episode.Auditor {
		s.Round.VoidAudits++
	}
	s.Guard.Due, s.Guard.Caught = nil, nil
}
