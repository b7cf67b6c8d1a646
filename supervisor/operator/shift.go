package operator

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/fleet"
)

// Shift is one turn of this machine at a run of a task queue. It is safe to repeat, here or elsewhere.
func (o Operator) Shift(ctx context.Context, home *runtree.Home, url, queue, id string) (fleet.ShiftEnd, error) {
	store, err := o.OpenStore(home, url)
	if err := cmp.Or(err, runtree.CheckID(id), runtree.CheckID(queue)); err != nil {
		return fleet.ShiftEnd{}, err
	}
	calls, err := store.Calls(ctx, queue, id)
	if err != nil {
		return fleet.ShiftEnd{}, err
	}
	// What follows the run's end here must not be cut short with it.
	lasting := context.WithoutCancel(ctx)
	answered := func() { store.ClearCall(lasting, queue, id, calls[id]) }
	err = o.fetch(ctx, home, store, id, "")
	if errors.Is(err, runtree.ErrRemoved) || errors.Is(err, runtree.ErrClash) {
		// The id may have been given to another run since this machine had it.
		if err = forget(ctx, home, id); err == nil {
			err = o.fetch(ctx, home, store, id, "")
		}
	}
	if errors.Is(err, runtree.ErrNotFound) {
		answered()
		return fleet.ShiftEnd{Over: true}, nil
	} else if err != nil {
		return fleet.ShiftEnd{}, err
	}
	run, err := home.Open(id)
	if err != nil {
		return fleet.ShiftEnd{}, err
	}
	defer run.Close()
	if run.Spec().Store == nil || run.Spec().Store.TaskQueue != queue {
		answered()
		return fleet.ShiftEnd{Over: true}, nil
	} else if err := o.Spawner.Shift(ctx, run, calls[id] != "", answered); err != nil {
		return fleet.ShiftEnd{}, err
	} else if err := o.fetch(lasting, home, store, id, ""); err != nil {
		return fleet.ShiftEnd{}, err
	}
	seen, err := run.Observe()
	if err != nil {
		return fleet.ShiftEnd{}, err
	}
	switch rest := seen.Holder.Rest; {
	case seen.WantsMachine(time.Now()):
		return fleet.ShiftEnd{WakeAt: time.Now()}, nil
	case !seen.NeedsWorker():
		supervisor.AwaitNotices(run)
		tidy(lasting, home)
		return fleet.ShiftEnd{Over: true}, nil
	case rest != nil:
		return fleet.ShiftEnd{WakeAt: rest.Until}, nil
	}
	return fleet.ShiftEnd{}, errors.New("the run's processes here are gone before its end")
}

// idleCopy is how long a machine keeps its copy of a run after the last change to it.
const idleCopy = time.Hour

// tidy forgets the copies that this machine has no more use for. The store has them.
func tidy(ctx context.Context, home *runtree.Home) {
	for _, id := range home.IdleCopies(time.Now().Add(-idleCopy)) {
		_ = forget(ctx, home, id) // The next shift tries again.
	}
}
