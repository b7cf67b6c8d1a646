package supervisor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// Shift works on a fleet's run here until it ends or rests, taking it from any machine that has it. Called says that something has
// asked for that, and taken is called once the store knows. When ctx ends, the run leaves as soon as that loses no paid work.
func (sp Spawner) Shift(ctx context.Context, run *runtree.Run, called bool, taken func()) error {
	if err := sp.beginShift(ctx, run, called); err != nil {
		return err
	}
	taken()
	watch := run.WatchJournal(adoptedPoll)
	defer watch.Close()
	for leave := ctx.Done(); ; {
		if live, err := run.Liveness(); err != nil || !live.Attended() {
			return err
		}
		select {
		case <-watch.C:
		case <-leave:
			if leave = nil; run.AskToLeave(true) != nil {
				return ctx.Err()
			}
		}
	}
}

func (sp Spawner) beginShift(ctx context.Context, run *runtree.Run, called bool) error {
	start, err := run.LockStart(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = start.Release() }()
	return sp.withStore(ctx, run, func(store *runtree.RunStore) error {
		if live, err := run.Liveness(); cmp.Or(err, run.AskToLeave(false)) != nil || live.Attended() {
			return err
		} else if err := catchUp(ctx, store, run); err != nil {
			return err
		}
		seen, err := run.Observe()
		if err != nil || (!seen.WantsMachine(time.Now()) && (!seen.NeedsWorker() || (seen.Holder.Rest != nil && !called))) {
			return err
		}
		if seen.State.Status == state.Interrupted {
			err = withJournal(run.NewReader(), func(journal *runtree.Writer) error {
				return journal.Append(journal.State().Consider(state.Command{ID: state.RevivalPrefix + rand.Text(), Verb: state.Resume, NoWait: seen.NoWait}))
			})
		}
		if err == nil {
			err = sp.takeAndLaunch(ctx, store, run)
		}
		if _, unfit := errors.AsType[*UnfitError](err); unfit && seen.Holder.Rest != nil && seen.Holder.Rest.Why == "" {
			explain := func(journal *runtree.Writer) error {
				return journal.Append(state.Rested{Until: time.Now().UTC(), Why: err.Error()})
			}
			return errors.Join(err, withJournal(run.NewReader(), explain), store.PushAtRest(ctx, run))
		}
		return err
	})
}

// UnfitError is a machine whose config or programs do not let it take a run.
type UnfitError struct {
	Machine string
	Err     error
}

func (e *UnfitError) Error() string {
	return "machine " + e.Machine + " cannot take the run: " + e.Err.Error()
}

func (e *UnfitError) Unwrap() error { return e.Err }
