package runtree

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// LiveError says that a run has not come to rest.
type LiveError struct {
	Run    string
	Status state.Status
}

func (e *LiveError) Error() string {
	if e.Status == state.Waiting {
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
	Rounds []state.Checkpoint
	// Starts holds where each round found it.
	Starts []state.Checkpoint
	Trees  map[int]string
}

// ReadMarks reads the whole run.
func (r *Run) ReadMarks() (Marks, Observation, error) {
	reader, marks := r.NewReader(), Marks{Trees: map[int]string{}}
	seen, err := reader.Observe(func(record state.Record) {
		s := reader.State()
		var seen state.Checkpoint
		switch e := record.Event.(type) {
		case state.RoundStarted:
			marks.Rounds, marks.Starts = append(marks.Rounds, s.Checkpoints.Current), append(marks.Starts, s.Checkpoints.Current)
			return
		case state.Restored:
			marks.Trees[e.Kept.N] = e.Kept.Tree
			return
		case state.Checkpointed:
			seen = e.Checkpoint
		case state.Checked:
			seen = e.After.Checkpoint
		default:
			return
		}
		if marks.Trees[seen.N] = seen.Tree; marks.Rounds == nil {
			marks.Rounds, marks.Starts = []state.Checkpoint{s.Checkpoints.Origin}, []state.Checkpoint{s.Checkpoints.Origin}
		} else if s.Round.Open {
			marks.Rounds[len(marks.Rounds)-1] = s.Checkpoints.Current
		}
	})
	return marks, seen, err
}
