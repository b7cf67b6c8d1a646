package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Checkpoints is the stored states of the workspace.
type Checkpoints struct {
	// Origin is checkpoint 0, and Current the one that the workspace was last seen at.
	Origin, Current Checkpoint
	OriginAt        time.Time
	// Fresh is set while a new clone has yet to be checkpointed, and Floor is that clone's first. Those before it are on an older base.
	Fresh bool
	Floor int
	// Count is also the next one's number.
	Count int
	// Skipped lists paths that the last checkpoint could not read, or that are too large for it.
	Skipped []string
	// Controls lists the changes to git's hooks and config and to .vigil. OriginControls has their hashes at the start.
	Controls       []string
	OriginControls map[string]string
	SetAside       SetAside
	// Found is the tree that the user gave the run: checkpoint 0, with the edits that they have made while it was idle.
	Found string
	// Idle is when none of the run's programs was at work, since the last checkpoint. What changed then is the user's doing.
	Idle *Period
	// StepUntil is when the last executor was last at work, if the run has been down since.
	StepUntil time.Time
	// Refs is where the user last left their repository's refs.
	Refs Refs
	// Switched is set while the checkout is on another branch than the run's.
	Switched *Switched
	// Breaches is the newest changes to protected paths.
	Breaches []Breach
}

// IsFirst reports that the next checkpoint is the first of the workspace.
func (c *Checkpoints) IsFirst() bool { return c.Count == 0 || c.Fresh }

// Changed reports whether the run has changed any file.
func (c *Checkpoints) Changed() bool { return c.Current.Tree != c.Origin.Tree }

// Checkpoint is one stored state of the workspace.
type Checkpoint struct {
	N    int    `json:"n"`
	Tree string `json:"tree"`
}

// Checkpointed is a snapshot of the workspace. An unchanged tree keeps its number.
type Checkpointed struct {
	Checkpoint
	// Paths are the first of the Changed paths that differ from the checkpoint before.
	Paths   []string `json:"paths,omitempty"`
	Changed int      `json:"changed,omitempty"`
	Skipped []string `json:"skipped,omitempty"`
	// Void marks a change caught by the guard: it is kept, but does not become current.
	Void      bool      `json:"void,omitempty"`
	HeadMoved *HeadMove `json:"head_moved,omitempty"`
	// Controls is as in Checkpoints. Checkpoint 0 has their hashes instead.
	Controls       []string          `json:"controls,omitempty"`
	OriginControls map[string]string `json:"origin_controls,omitempty"`
	// Refs is where the user's git refs pointed, on checkpoint 0.
	Refs *Refs `json:"refs,omitempty"`
	// NewRefs and Found replace those of Checkpoints.
	NewRefs *Refs  `json:"new_refs,omitempty"`
	Found   string `json:"found,omitempty"`
	// Base is the tree to revert to from now on, if a person has made changes among work that is not accepted.
	Base string `json:"base,omitempty"`
	// Entangled is the files in which their changes touch that work, so that Base has both.
	Entangled Names `json:"entangled,omitzero"`
}

func (e Checkpointed) apply(s *State, at time.Time) {
	s.Checkpoints.OriginAt = cmp.Or(s.Checkpoints.OriginAt, at)
	s.attributeChanges(e)
	audit := s.Guard.Audit
	s.Guard.Audit = nil
	if e.Void && s.Guard.Due != nil {
		s.catch(e)
		return
	}
	changed := e.Tree != s.Checkpoints.Current.Tree
	s.Guard.Due = nil
	s.keepOutsideChanges(e)
	s.moveTo(e)
	switch {
	case audit == nil:
	case changed:
		s.Round.OutdatedAudits++
	default:
		s.acceptAudit(audit)
	}
}

func (s *State) moveTo(e Checkpointed) {
	c := &s.Checkpoints
	// The user's own commits on the branch are part of its work.
	if c.IsFirst() && !s.Branch.Rebase.keepsOrigin() {
		c.Origin = e.Checkpoint
	}
	if c.IsFirst() {
		c.Found = e.Tree
		c.OriginControls, c.Fresh, c.Floor = e.OriginControls, false, e.N
	}
	if refs := cmp.Or(e.NewRefs, e.Refs); refs != nil {
		c.Refs = *refs
	}
	c.Found, c.Switched = cmp.Or(e.Found, c.Found), nil
	c.Current, c.Skipped, c.Controls = e.Checkpoint, e.Skipped, e.Controls
	c.Count = max(c.Count, e.N+1)
}

// Refs is where the user's repository pointed.
type Refs struct {
	Head    string            `json:"head,omitempty"`    // commit id; empty before the first commit
	Branch  string            `json:"branch,omitempty"`  // such as "main"; empty if HEAD is detached
	Refs    map[string]string `json:"refs,omitempty"`    // full name, such as "refs/heads/main", to object id
	Stashes []string          `json:"stashes,omitempty"` // commit ids, newest first
}

// Position names where HEAD is, such as "main at 1a2b3c4d5e6f". It is empty outside a repository.
func (r Refs) Position() string {
	if r.Branch == "" || r.Head == "" {
		return fmt.Sprintf("%s%.12s", r.Branch, r.Head)
	}
	return fmt.Sprintf("%s at %.12s", r.Branch, r.Head)
}

// Switched is the user's checkout found on another branch. Its files are kept, but do not become the run's.
type Switched struct {
	Kept Checkpoint `json:"kept"`
	// From and To have only HEAD and its branch.
	From Refs `json:"from"`
	To   Refs `json:"to"`
}

func (e Switched) apply(s *State, _ time.Time) {
	s.Checkpoints.Switched, s.Checkpoints.Count = &e, max(s.Checkpoints.Count, e.Kept.N+1)
	s.Guard.Due, s.Guard.Audit, s.Checks.Running = nil, nil, false
}

// Choices are the two ways on from a switch of branch.
func (e Switched) Choices() []string {
	return []string{"The checkout is back on " + e.From.Place(), "Go on with the files of " + e.To.Place() + " as the run's work"}
}

// Place names the branch, or else the commit, that is checked out.
func (r Refs) Place() string { return cmp.Or(r.Branch, fmt.Sprintf("%.12s", r.Head)) }

// Breach is a change to protected paths. It is written before they are put back.
type Breach struct {
	Kept  Checkpoint `json:"kept"`
	Paths Names      `json:"paths"`
	Round int        `json:"round"`
}

func (e Breach) apply(s *State, _ time.Time) {
	s.Checkpoints.Count = max(s.Checkpoints.Count, e.Kept.N+1)
	// A worker that was killed before it had put them back finds the same again.
	s.Checkpoints.Breaches = slices.DeleteFunc(s.Checkpoints.Breaches, func(b Breach) bool { return b.Round == e.Round && slices.Equal(b.Paths.First, e.Paths.First) })
	s.Checkpoints.Breaches = appendBounded(s.Checkpoints.Breaches, e, maxTampering)
}

// CheckpointIn is the checkpoint that a record brings in or confirms, if any.
func CheckpointIn(event Event) (Checkpoint, bool) {
	switch e := event.(type) {
	case Checkpointed:
		return e.Checkpoint, true
	case Checked:
		return e.After.Checkpoint, true
	case ChecksAdded:
		return e.After.Checkpoint, true
	case Measured:
		return e.After.Checkpoint, true
	case Carried:
		return e.After.Checkpoint, true
	case Reverted:
		return e.To, true
	case Restored:
		return e.Kept, true
	case Switched:
		return e.Kept, true
	case Breach:
		return e.Kept, true
	default:
		return Checkpoint{}, false
	}
}
