package supervisor

import (
	"context"
	"errors"
	"sync"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// Revive gives a child run a supervisor, if it has work to do and has lost its own.
func (sp Spawner) Revive(ctx context.Context, run *runtree.Run) error {
	start, err := run.LockStart(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = start.Release() }()
	if seen, err := run.Observe(); err != nil || seen.Supervisor.Held || !seen.NeedsWorker() {
		return err
	}
	return sp.Start(run)
}

// EndChildren stops, aborts or interrupts all of a run's children at once, and waits for that.
func (sp Spawner) EndChildren(ctx context.Context, parent *runtree.Run, verb state.Verb) error {
	var ids []string
	err := parent.EachChild(func(child *runtree.Run) error {
		// One that cannot be read has no worker.
		if seen, err := child.Observe(); err == nil && (seen.Alive() || !seen.State.Status.Ended()) {
			ids = append(ids, child.ID())
		}
		return nil
	})
	var all sync.WaitGroup
	errs := make([]error, len(ids))
	for i, id := range ids {
		all.Go(func() {
			var child *runtree.Run
			if child, errs[i] = parent.Home().Open(id); errs[i] == nil {
				errs[i] = errors.Join(sp.Send(ctx, child, state.Command{Verb: verb, ByParent: true}), child.Close())
			}
		})
	}
	all.Wait()
	return errors.Join(err, errors.Join(errs...))
}
