package runtree

import (
	"context"
	"errors"
	"fmt"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

// LiveError says that a run has not ended.
type LiveError struct{ run, label string }

// StillLive is that error, in the words that a list has for the run.
func StillLive(s *state.State) error {
	return &LiveError{run: s.ID, label: view.Of(s, view.Processes{Alive: true}).Standing.Label}
}

func (e *LiveError) Error() string {
	if e.label == string(state.Waiting) {
		return fmt.Sprintf("run %s is waiting at a gate; answer it, or end it with: vigil stop %[1]s", e.run)
	}
	return fmt.Sprintf("run %s is %s; wait for it, or end it with: vigil stop %[1]s", e.run, e.label)
}

// lockWhileDown takes the start lock of a run that no process is looking after.
func (r *Run) lockWhileDown(ctx context.Context) (*Lock, error) {
	start, err := r.LockStart(ctx)
	if err != nil {
		return nil, err
	}
	s, exited, err := r.awaitExit(Liveness.Attended)
	if exited {
		return start, nil
	} else if err == nil {
		err = StillLive(s)
	}
	return nil, errors.Join(err, start.Release())
}

// WhileDown gives use the journal of a run that is down, and keeps the run down meanwhile.
func (r *Run) WhileDown(ctx context.Context, use func(*Writer) error) error {
	start, err := r.lockWhileDown(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = start.Release() }()
	journal, err := r.OpenWriter(ctx)
	if err != nil {
		return err
	}
	if s := journal.State(); s.HeldElsewhere() {
		return errors.Join(StillLive(s), journal.Close())
	}
	return errors.Join(use(journal), journal.Close())
}

// History is the checkpoints that a person can name, by round or by number.
type History struct {
	// Rounds holds where each round left the workspace, after the start at 0. For a round whose work was reverted, that is the attempt.
	Rounds []state.Checkpoint
	// Starts holds where each round found it.
	Starts []state.Checkpoint
	// Trees has the tree of each checkpoint.
	Trees map[int]string
	// Origins has the checkpoint that each is compared with, which changes with the base.
	Origins map[int]state.Checkpoint
}

// ReadHistory reads the whole run.
func (r *Run) ReadHistory() (History, Observation, error) {
	reader, history := r.NewReader(), History{Trees: map[int]string{}, Origins: map[int]state.Checkpoint{}}
	seen, err := reader.Observe(func(record state.Record) {
		s := reader.State()
		if _, started := record.Event.(state.RoundStarted); started {
			history.Rounds, history.Starts = append(history.Rounds, s.Checkpoints.Current), append(history.Starts, s.Checkpoints.Current)
		}
		seen, isCheckpoint := state.CheckpointIn(record.Event)
		if !isCheckpoint {
			return
		}
		history.Trees[seen.N], history.Origins[seen.N] = seen.Tree, s.Checkpoints.Origin
		if _, restored := record.Event.(state.Restored); restored {
			return
		}
		if _, reverted := record.Event.(state.Reverted); reverted && s.Round.Open && !s.Round.Undone {
			history.Starts[len(history.Starts)-1] = s.Round.From
		}
		if history.Rounds == nil {
			history.Rounds, history.Starts = []state.Checkpoint{s.Checkpoints.Origin}, []state.Checkpoint{s.Checkpoints.Origin}
		} else if s.Round.Open && !s.Round.Undone {
			history.Rounds[len(history.Rounds)-1] = s.Checkpoints.Current
		}
	})
	return history, seen, err
}
