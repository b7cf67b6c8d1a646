package state

import (
	"fmt"
	"time"
)

// Checkpoints is the stored states of the workspace.
type Checkpoints struct {
	// Origin is checkpoint 0, and Current the one that the workspace was last seen at.
	Origin, Current Checkpoint
	// Count is also the next one's number.
	Count int
	// Skipped lists paths that the last checkpoint could not read, or that are too large for it.
	Skipped []string
	// Controls lists the changes to git's hooks and config and to .vigil. OriginControls has their hashes at the start.
	Controls       []string
	OriginControls map[string]string
	SetAside       SetAside
}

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
}

func (e Checkpointed) apply(s *State, _ time.Time) {
	s.attributeChanges(e)
	audit := s.Guard.Audit
	s.Guard.Audit = nil
	if e.Void && s.Guard.Due != nil {
		s.catch(e)
		return
	}
	changed := e.Tree != s.Checkpoints.Current.Tree
	s.Guard.Due = nil
	s.Checkpoints.moveTo(e)
	switch {
	case audit == nil:
	case changed:
		s.Round.OutdatedAudits++
	default:
		s.acceptAudit(audit)
	}
}

func (c *Checkpoints) moveTo(e Checkpointed) {
	if c.Count == 0 {
		c.Origin, c.OriginControls = e.Checkpoint, e.OriginControls
	}
	c.Current, c.Skipped, c.Controls = e.Checkpoint, e.Skipped, e.Controls
	c.Count = max(c.Count, e.N+1)
}

// Refs is where the user's repository pointed.
type Refs struct {
	Head   string            `json:"head,omitempty"`   // commit id; empty before the first commit
	Branch string            `json:"branch,omitempty"` // such as "main"; empty if HEAD is detached
	Refs   map[string]string `json:"refs,omitempty"`   // full name, such as "refs/heads/main", to object id
}

// Position names where HEAD is, such as "main at 1a2b3c4d5e6f". It is empty outside a repository.
func (r Refs) Position() string {
	if r.Branch == "" || r.Head == "" {
		return fmt.Sprintf("%s%.12s", r.Branch, r.Head)
	}
	return fmt.Sprintf("%s at %.12s", r.Branch, r.Head)
}
