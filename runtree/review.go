package runtree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// LiveError says that a run has not come to rest.
type LiveError struct {
	Run    string
	Status Status
}

func (e *LiveError) Error() string {
	if e.Status == Waiting {
		return fmt.Sprintf("run %s is waiting at a gate; answer it, or end it with: vigil stop %s", e.Run, e.Run)
	}
	return fmt.Sprintf("run %s is %s; wait for it, or end it with: vigil stop %s", e.Run, e.Status, e.Run)
}

// hold takes the start lock of a run that no process is looking after.
func (r *Run) hold(ctx context.Context) (*Lock, error) {
	start, err := r.LockStart(ctx)
	if err != nil {
		return nil, err
	}
	reader := r.NewReader()
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		live, err := r.Liveness()
		if err != nil {
			return nil, errors.Join(err, start.Release())
		} else if !live.Attended() {
			return start, nil
		}
		// A run that has come to rest is only a moment from letting go.
		if reader.catchUp(nil) != nil || reader.state.NeedsWorker() || time.Since(began) > exitPatience {
			return nil, errors.Join(&LiveError{Run: r.id, Status: reader.state.Status}, start.Release())
		}
	}
}

// WhileDown gives use the journal of a run that is down, and keeps the run down meanwhile.
func (r *Run) WhileDown(ctx context.Context, use func(*Writer) error) error {
	start, err := r.hold(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = start.Release() }()
	journal, err := r.OpenWriter(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(journal), journal.Close())
}

// Marks are the states of the workspace that a person can name.
type Marks struct {
	// Rounds holds where each round left the workspace, after the start at 0.
	Rounds []Checkpoint
	// Starts holds where each round found it.
	Starts []Checkpoint
	Trees  map[int]string
}

// ReadMarks reads the whole run.
func (r *Run) ReadMarks() (Marks, View, error) {
	reader, marks := r.NewReader(), Marks{Trees: map[int]string{}}
	view, err := reader.Observe(func(record Record) {
		s := reader.State()
		var seen Checkpoint
		switch e := record.Event.(type) {
		case RoundStarted:
			marks.Rounds, marks.Starts = append(marks.Rounds, s.Checkpoint), append(marks.Starts, s.Checkpoint)
			return
		case Restored:
			marks.Trees[e.Kept.N] = e.Kept.Tree
			return
		case Checkpointed:
			seen = e.Checkpoint
		case Checked:
			seen = e.After.Checkpoint
		default:
			return
		}
		if marks.Trees[seen.N] = seen.Tree; marks.Rounds == nil {
			marks.Rounds, marks.Starts = []Checkpoint{s.Origin}, []Checkpoint{s.Origin}
		} else if s.Round.Open {
			marks.Rounds[len(marks.Rounds)-1] = s.Checkpoint
		}
	})
	return marks, view, err
}

// Restored is the operator taking the workspace back to a checkpoint. It is
// written before any file changes, and voids all proof.
type Restored struct {
	// Kept is the workspace as it was just before.
	Kept Checkpoint `json:"kept"`
	To   Checkpoint `json:"to"`
}

func (Restored) name() string { return "restored" }
func (e Restored) apply(s *State, at time.Time) {
	if e.Kept.N >= s.Checkpoints {
		s.Branch.EditsKept = append(s.Branch.EditsKept, e.Kept.N)
	}
	s.Branch.EditsKept = slices.DeleteFunc(s.Branch.EditsKept, func(n int) bool { return n == e.To.N })
	s.Checkpoint, s.Checkpoints = e.To, max(s.Checkpoints, e.Kept.N+1)
	s.Guard, s.Unguarded, s.Voided = nil, nil, nil
	s.Checks, s.ChecksStale, s.Dirty = nil, true, false
	for i := range s.Requirements {
		s.Requirements[i].Status, s.Requirements[i].Evidence = Unknown, ""
	}
	s.instruct(Instruction{At: at, Text: fmt.Sprintf("The operator restored the workspace to checkpoint %d, so work reported before this may be gone.", e.To.N)})
	s.steer()
	s.withdrawConfirmation()
	s.Branch.Restored, s.Branch.Proposal = &e, nil
}

// Words implements BranchEvent.
func (e Restored) Words() (string, bool) {
	return fmt.Sprintf("the operator restored checkpoint %d; what was there is checkpoint %d", e.To.N, e.Kept.N), true
}

// Published is how far the run's work has got on the remote.
type Published struct {
	Commit string `json:"commit"`
	Remote string `json:"remote"`
	// Opening is set from just before a pull request is asked for until it is known to exist.
	Opening     bool   `json:"opening,omitempty"`
	Opened      bool   `json:"opened,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
}

func (Published) name() string                  { return "published" }
func (e Published) apply(s *State, _ time.Time) { s.Branch.Published = e }

// Words implements BranchEvent.
func (e Published) Words() (string, bool) {
	switch {
	case e.Opening:
		return "asking for a pull request", false
	case e.Opened:
		return fmt.Sprintf("%.12s is in the pull request %s", e.Commit, e.PullRequest), false
	}
	return fmt.Sprintf("pushed %.12s to %s", e.Commit, e.Remote), false
}

// ProofStands reports a completed run that has been neither restored nor told anything since.
func (s *State) ProofStands() bool {
	return s.Status == Completed && !s.Amended() && s.Branch.Restored == nil
}

// Uncommitted reports work in a run's own clone that its branch lacks, or may lack.
func (s *State) Uncommitted() bool {
	if !s.InWorktree() || s.Episodes == 0 {
		return false
	}
	return s.Dirty && s.Status != Completed || s.Checkpoint.Tree != cmp.Or(s.Branch.Tip.Checkpoint.Tree, s.Origin.Tree)
}

// Unpublished reports work in a run's own clone that vigil has not pushed.
func (s *State) Unpublished() bool {
	return s.Uncommitted() || s.InWorktree() && s.Head() != s.Source.Base && s.Branch.Published.Commit != s.Head()
}

// PublicationBehind reports a run that has gone on, or been restored, since it was published.
func (s *State) PublicationBehind() bool {
	pushed := s.Branch.Published.Commit
	return pushed != "" && (pushed != s.Head() || s.Branch.Tip.Checkpoint.Tree != s.Checkpoint.Tree)
}

// The parts of a Detail that concern git.
type (
	// BranchDetail is the run's branch. One that is not a worktree's exists only once it is published.
	BranchDetail struct {
		Name       string `json:"name"`
		Repository string `json:"repository"`
		Worktree   bool   `json:"worktree"`
		Base       string `json:"base"`
		Commit     string `json:"commit,omitempty"`
		Remote     string `json:"remote,omitempty"`
		*Proposal
	}
	// PublicationDetail is what was last pushed.
	PublicationDetail struct {
		Commit      string `json:"commit"`
		Remote      string `json:"remote"`
		PullRequest string `json:"pull_request,omitempty"`
		// Behind is set when the run's files have changed since.
		Behind bool `json:"behind,omitempty"`
	}
)

func (s *State) gitDetail() (branch *BranchDetail, publication *PublicationDetail) {
	if source := s.Source; source != nil {
		branch = &BranchDetail{
			Name: source.Branch, Repository: source.Repository, Worktree: source.Worktree, Base: source.Base,
			Commit: s.Branch.Tip.Commit, Remote: source.Remote, Proposal: s.Branch.Proposal,
		}
	}
	if p := s.Branch.Published; p.Commit != "" {
		publication = &PublicationDetail{Commit: p.Commit, Remote: p.Remote, PullRequest: p.PullRequest, Behind: s.PublicationBehind()}
	}
	return branch, publication
}
