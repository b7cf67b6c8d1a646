package runtree

import (
	"fmt"
	"slices"
	"time"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/episode"
)

const maxTampering = 20

// Tree is what is known of the workspace.
type Tree struct {
	// Origin is checkpoint 0, and Checkpoint the one the workspace was last seen at.
	Origin, Checkpoint Checkpoint
	Checkpoints        int
	// Skipped lists paths that the last checkpoint could not read, or that are too large for it.
	Skipped []string
	// Controls lists the changes to git's hooks and config and to .vigil since OriginControls.
	Controls       []string
	OriginControls map[string]string
	// Dirty is set whenever the workspace may have moved on from Checkpoint.
	Dirty bool

	// Guard is set from the end of a guarded episode until the workspace has been compared.
	Guard *Guard
	// Unguarded is an audit that counts only if the workspace is found unchanged.
	Unguarded *Audited
	// Voided is the changed tree that the guard found, until it has been put back.
	Voided *Checkpoint
	// Tampering lists the newest changes that the guard has undone.
	Tampering []Tampering
	SetAside  SetAside

	// Baseline is the checks' result before any work; Checks is the latest.
	Baseline, Checks []checks.Result
	BaselineTaken    bool
	// ChecksStale is set when Checks does not speak for the current checkpoint.
	ChecksStale bool
	// ChecksRepeat is set when the last checks changed the tree, and so run once more.
	ChecksRepeat bool
	Checking     bool
	// Startable holds the checks that have started once, or that the operator vouched for.
	Startable map[string]bool
}

// Checkpoint is one stored state of the workspace.
type Checkpoint struct {
	N    int    `json:"n"`
	Tree string `json:"tree"`
}

// Guard is a comparison that is owed.
type Guard struct {
	Role episode.Role
	// Until is when the guarded agent was last known to be at work.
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
}

// HeadMove is the user's HEAD moving under a guarded agent, most likely by a person's checkout or pull.
type HeadMove struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Notice says what that means for a run whose guard kept the changed tree as this checkpoint.
func (m HeadMove) Notice(run string, kept int) string {
	return fmt.Sprintf("Git's HEAD also moved, from %s to %s. It stays there, so the files no longer match it. "+
		"If that was you, get your files back with: vigil stop %s; vigil restore %[3]s --checkpoint %d", m.From, m.To, run, kept)
}

// Checkpointed is a look at the workspace. An unchanged tree keeps its number.
type Checkpointed struct {
	Checkpoint
	// Paths are the first of the Changed paths that differ from the checkpoint before.
	Paths   []string `json:"paths,omitempty"`
	Changed int      `json:"changed,omitempty"`
	Skipped []string `json:"skipped,omitempty"`
	// Void marks a change caught by the guard: it is kept, but does not become current.
	Void      bool      `json:"void,omitempty"`
	HeadMoved *HeadMove `json:"head_moved,omitempty"`
	// Controls is as in Tree. Checkpoint 0 has their hashes instead.
	Controls       []string          `json:"controls,omitempty"`
	OriginControls map[string]string `json:"origin_controls,omitempty"`
	// Refs is where the user's git refs pointed, on checkpoint 0.
	Refs *checkpoint.Refs `json:"refs,omitempty"`
}

func (Checkpointed) name() string { return "checkpointed" }
func (e Checkpointed) apply(s *State, _ time.Time) {
	s.attribute(e)
	audit := s.Unguarded
	s.Unguarded, s.Dirty = nil, false
	if e.Void && s.Guard != nil {
		s.Checkpoints = max(s.Checkpoints, e.N+1)
		s.Voided = &e.Checkpoint
		s.Tampering = appendBounded(s.Tampering, Tampering{Round: s.Round.N, Role: s.Guard.Role, Kept: e.Checkpoint, Paths: e.Paths, HeadMoved: e.HeadMoved}, maxTampering)
		return
	}
	s.Guard = nil
	changed := s.moveTo(e)
	switch {
	case audit == nil:
	case changed:
		s.Round.Overtaken++
	default:
		s.admit(audit)
	}
}

func (s *State) moveTo(e Checkpointed) (changed bool) {
	changed = e.Tree != s.Checkpoint.Tree
	if s.Checkpoints == 0 {
		s.Origin, s.OriginControls = e.Checkpoint, e.OriginControls
	}
	s.Checkpoint, s.Skipped, s.Controls = e.Checkpoint, e.Skipped, e.Controls
	s.Checkpoints = max(s.Checkpoints, e.N+1)
	s.ChecksStale = s.ChecksStale || changed
	return changed
}

// ScanFailed is a guard that could not read the workspace. The audit is repeated.
type ScanFailed struct {
	Error string `json:"error"`
}

func (ScanFailed) name() string { return "scan_failed" }
func (ScanFailed) apply(s *State, _ time.Time) {
	s.Guard, s.Unguarded, s.Dirty = nil, nil, false
	s.Round.Voids++
}

// PutBack is the workspace restored after the guard caught a change.
type PutBack struct {
	// Error is why that failed. The changed tree then stands, and needs its own proof.
	Error string `json:"error,omitempty"`
}

func (PutBack) name() string { return "put_back" }
func (e PutBack) apply(s *State, _ time.Time) {
	if s.Guard != nil && s.Guard.Role == episode.Auditor {
		s.Round.Voids++
	}
	// What was put back is looked at again, not assumed.
	s.Guard, s.Voided, s.Dirty = nil, nil, true
}

// ChecksStarted is written before the checks run.
type ChecksStarted struct{}

func (ChecksStarted) name() string { return "checks_started" }
func (ChecksStarted) apply(s *State, _ time.Time) {
	s.Checking, s.ChecksStale, s.Dirty = true, true, true
}

// Checked is the result of every check, and the tree they left.
type Checked struct {
	Results []checks.Result `json:"results"`
	After   Checkpointed    `json:"after"`
}

func (Checked) name() string { return "checked" }
func (e Checked) apply(s *State, _ time.Time) {
	s.attribute(e.After)
	changed := s.moveTo(e.After)
	s.Checks, s.Checking, s.Dirty = e.Results, false, false
	s.ChecksRepeat = changed && !s.ChecksRepeat && s.BaselineTaken
	// The operator may have changed the checks while these ran.
	s.ChecksStale = s.ChecksRepeat || !slices.EqualFunc(e.Results, s.Settings.Checks, func(r checks.Result, command string) bool { return r.Command == command })
	for _, result := range e.Results {
		if result.NotStarted == "" {
			s.Startable[result.Command] = true
		}
	}
	if s.Round.N == 0 {
		s.Baseline = e.Results
	}
	s.BaselineTaken = true
}
