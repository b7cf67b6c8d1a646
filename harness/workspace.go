package harness

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/sys/proc"
)

const (
	storeAttempts = 3
	maxPaths      = 20
)

func (w *worker) requireWorkspace() error {
	if info, err := os.Stat(w.state.Workspace); err != nil || !info.IsDir() {
		return fmt.Errorf("the workspace %s is gone; put it back and resume", w.state.Workspace)
	}
	return nil
}

func (w *worker) storeOptions() (checkpoint.Options, error) {
	git, err := proc.LookPath("git", agentenv.WithPath(w.state.Settings.Env, w.Env)["PATH"])
	if err != nil {
		return checkpoint.Options{}, fmt.Errorf("git is needed for checkpoints; install it and resume: %w", err)
	}
	return w.run.StoreOptions(git, w.state.Settings), nil
}

// useStore tries again on a reopened store, which clears what a killed git left.
func (w *worker) useStore(ctx context.Context, options checkpoint.Options, use func(*checkpoint.Store) error) (err error) {
	for range storeAttempts {
		if w.store == nil || !w.store.OpenedWith(options) {
			w.store, err = checkpoint.Open(options)
		}
		if w.store != nil {
			if err = use(w.store); err == nil || errors.Is(err, checkpoint.ErrTooLarge) {
				return err
			}
		}
		w.store = nil
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return err
}

// runStoreTask is useStore for work that can take minutes. Only work that is not
// yet protecting anything may be cancelled by a stop.
func (w *worker) runStoreTask(cancellable bool, use func(context.Context, *checkpoint.Store) error) (storeErr, err error) {
	if err := w.requireWorkspace(); err != nil {
		return nil, err
	}
	options, err := w.storeOptions()
	if err != nil {
		return nil, err
	}
	err = w.runTask(func(c controls) {
		ctx := c.ctx
		if !cancellable {
			ctx = context.WithoutCancel(ctx)
		}
		storeErr = w.useStore(ctx, options, func(store *checkpoint.Store) error { return use(ctx, store) })
	})
	return storeErr, err
}

// openStore is for work that must not be tried twice.
func (w *worker) openStore() (*checkpoint.Store, error) {
	options, err := w.storeOptions()
	if err == nil {
		err = w.useStore(context.Background(), options, func(*checkpoint.Store) error { return nil })
	}
	return w.store, err
}
