package operator

import (
	"context"
	"errors"
	"time"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Mirror keeps a copy of every run of a store in the state directory until ctx ends, so that all which reads runs here reads those too.
func (o Operator) Mirror(ctx context.Context, home *runtree.Home, url string, say func(line string)) {
	own, _, _ := config.LoadPolicy(o.ConfigInput(config.Overrides{}, "")) // Starting a run reports the error.
	copied, said := map[string]string{}, map[string]string{}
	sayOnce := func(about string, err error) {
		if err == nil || ctx.Err() != nil {
			delete(said, about)
		} else if said[about] != err.Error() {
			said[about] = err.Error()
			say("Not up to date: " + err.Error() + ".")
		}
	}
	for {
		var heads map[string]string
		store, err := o.OpenStore(home, url)
		if err == nil {
			heads, err = store.Heads(ctx, "")
		}
		sayOnce("", err)
		for id := range copied {
			if err == nil && heads[id] == "" {
				delete(copied, id)
				sayOnce(id, forget(ctx, home, id))
			}
		}
		for id, head := range heads {
			if copied[id] != head {
				err := store.Sync(ctx, id, head, "")
				if sayOnce(id, err); err == nil || errors.Is(err, runtree.ErrClash) {
					copied[id] = head
				}
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(own.StoreInterval()):
		}
	}
}

var errKept = errors.New("it is kept")

// forget removes this directory's copy of a run, and leaves the store's. One that belongs to a checkout stays.
func forget(ctx context.Context, home *runtree.Home, id string) error {
	err := home.Remove(ctx, id, func(run *runtree.Run, _ *state.State, _ error) error {
		if store := run.Spec().Store; store == nil || store.Project == "" {
			return errKept
		}
		return nil
	})
	if errors.Is(err, errKept) || errors.Is(err, runtree.ErrNotFound) {
		return nil
	}
	return err
}

// RefreshAll is Refresh for every run that may have gone on elsewhere.
func (o Operator) RefreshAll(ctx context.Context, home *runtree.Home, runs []view.Summary) (refreshed bool, _ error) {
	for _, summary := range runs {
		if !summary.Stored || summary.Alive || summary.Proven || summary.Group == view.GroupArchived {
			continue
		}
		run, err := home.Open(summary.ID)
		if err == nil {
			err = errors.Join(o.Refresh(ctx, run), run.Close())
		}
		if refreshed = true; err != nil {
			return true, err
		}
	}
	return refreshed, nil
}
