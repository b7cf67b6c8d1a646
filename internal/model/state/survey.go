package state

import (
	"reflect"
	"time"
)

// Survey is what has happened to the workspace and its repository that a diff does not show.
type Survey struct {
	Ignored IgnoredFiles `json:"ignored,omitzero"`
	// Instructions is the changed files that agents read as orders, and SelfRunning those that a tool runs by itself.
	Instructions Names `json:"instructions,omitzero"`
	SelfRunning  Names `json:"self_running,omitzero"`
	// Secrets is the files that hold the value of a secret. While there are any, nothing is committed or proven.
	Secrets Names `json:"secrets,omitzero"`
	// Markers is the files that still have the conflict markers of a rebase. They hold up the same.
	Markers Names `json:"markers,omitzero"`
	// Overwritten is the files that have lost uncommitted work of the user's.
	Overwritten Names     `json:"overwritten,omitzero"`
	LostRefs    []LostRef `json:"lost_refs,omitempty"`
	// Lockfiles is those above the workspace that the run has changed. They are committed with its work.
	Lockfiles []Lockfile `json:"lockfiles,omitempty"`
	// Unkept is the user's ignored files and directories that were too large to copy.
	Unkept []string `json:"unkept,omitempty"`
}

// IgnoredFiles is how the ignored files differ from when the run found them.
type IgnoredFiles struct {
	// Made and Outputs are the run's own. Changed and Deleted were there before.
	Made    Names `json:"made,omitzero"`
	Outputs Names `json:"outputs,omitzero"`
	Changed Names `json:"changed,omitzero"`
	Deleted Names `json:"deleted,omitzero"`
	// Of those changed and deleted, OnlyCopies live on in the run's copies alone, and Uncopied nowhere.
	OnlyCopies Names `json:"only_copies,omitzero"`
	Uncopied   Names `json:"uncopied,omitzero"`
	// Duplicates is those of Made that git does not ignore. They are left out for having an ignored file's content.
	Duplicates Names `json:"duplicates,omitzero"`
	// Dependencies is the files written inside dependency directories since the baseline.
	Dependencies Names `json:"dependencies,omitzero"`
	// Excludes is set if the repository's info/exclude has changed.
	Excludes bool `json:"excludes,omitempty"`
}

// Lockfile is a package manager's file outside the workspace, by its path in the checkout.
type Lockfile struct {
	Path string `json:"path"`
	// Blob is its content now, in the checkpoint store.
	Blob string `json:"blob"`
	// Was is the blob that it held before, if it was there.
	Was string `json:"was,omitempty"`
}

// LockfileNames is their paths.
func (s Survey) LockfileNames() Names {
	var names []string
	for _, lockfile := range s.Lockfiles {
		names = append(names, lockfile.Path)
	}
	return NamesOf(names)
}

// LostRef is a branch, tag or stash of the user's that is gone, or has been moved off its commit.
type LostRef struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
	Moved  bool   `json:"moved,omitempty"`
	// Pack is the file that holds the commit, if the repository no longer does.
	Pack string `json:"pack,omitempty"`
}

// Surveyed is a new Survey. It is written only when that has changed, ahead of the checkpoint that it goes with.
type Surveyed struct{ Survey }

func (e Surveyed) apply(s *State, _ time.Time) {
	// A step that changes only ignored files may rightly turn a failure into a pass, on the same tree.
	if s.StepUnseen() && !reflect.DeepEqual(e.Ignored, s.Survey.Ignored) {
		s.Checks.Flakes.seen = nil
	}
	s.Survey = e.Survey
}

// Period is a span of time. A zero end is open.
type Period struct{ From, To time.Time }

// Covers reports whether a time lies in the period.
func (p Period) Covers(t time.Time) bool {
	return !t.Before(p.From) && (p.To.IsZero() || !t.After(p.To))
}

// trackIdle keeps Checkpoints.Idle.
func (s *State) trackIdle(record Record) {
	paused := (s.AtOwnGate() && !s.AtToolGate()) || s.Providers.Wait != nil || s.Status.Ended()
	idle := paused && s.Episodes.Open == nil && !s.UnseenWork() && s.Checkpoints.Switched == nil
	_, restored := record.Event.(Restored)
	scanned := s.last.scan == s.Seq && !restored
	switch period := s.Checkpoints.Idle; {
	case idle && (period == nil || scanned):
		s.Checkpoints.Idle = &Period{From: record.At}
	case idle:
		s.Checkpoints.Idle = &Period{From: period.From}
	case scanned:
		s.Checkpoints.Idle = nil
	case period != nil && period.To.IsZero():
		s.Checkpoints.Idle = &Period{From: period.From, To: record.At}
	}
}
