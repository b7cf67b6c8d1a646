package harness

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// rebuild makes a clone with the current checkpoint's files and the branch's commits, and sets it up. Done again after a kill, it starts over.
func (w *worker) rebuild() error {
	for _, step := range []func() error{w.cloneAgain, w.takeBranch, w.restoreFiles, w.setUpRebuilt, w.restoreFiles} {
		if err := step(); stopped(err) || w.state.Commands.Halt != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("make the workspace on this machine: %w", err)
		}
	}
	limit := w.state.Settings.Ignored.KeepBytes
	if err := w.inStore(func(ctx context.Context, store *checkpoint.Store) error {
		return store.KeepIgnored(ctx, state.Period{}, limit)
	}); err != nil {
		return err
	}
	w.knowsFileSecrets = false
	return w.journal.Append(state.Rebuilt{OriginControls: inspect.Controls(w.state.Workspace)})
}

func (w *worker) cloneAgain() error {
	user, err := w.git()
	if err != nil {
		return err
	}
	source := new(*w.state.Source)
	source.Base = w.state.Foundation()
	if err := w.giveUpClone(); err != nil {
		return err
	}
	return w.runStoppable(func(c controls) ([]state.Event, error) {
		return nil, git.Persist(func() error {
			dir, err := w.run.FreshClone()
			if err != nil {
				return err
			}
			return user.Clone(c.ctx, source, dir)
		})
	})
}

// takeBranch moves the clone's HEAD to the run's newest commit, and leaves its files.
func (w *worker) takeBranch() error {
	head, have := w.state.Head(), w.state.Foundation()
	if head == have || w.state.Branch.Joining {
		return nil
	}
	repo, err := w.openBranch()
	if err != nil {
		return err
	}
	shell, err := w.sandboxed(settings.Shell{Dialect: settings.Posix}, job.Aside("git"))
	if err != nil {
		return err
	}
	return w.runStoppable(func(c controls) ([]state.Event, error) {
		if err := w.pack(c.ctx, repo, head, have); err != nil {
			return nil, err
		}
		result, err := shell(c, fmt.Sprintf(importCommit, head), nil)
		if err == nil && !result.Passed() {
			err = fmt.Errorf("git %s: %s", result.Verdict(), clip.Line(result.Output, 300))
		}
		return nil, err
	})
}

func (w *worker) restoreFiles() error {
	wanted, lockfiles := w.state.Checkpoints.Current.Tree, w.state.Survey.Lockfiles
	return w.inStore(func(ctx context.Context, store *checkpoint.Store) error {
		present, err := store.Snapshot(ctx)
		if err == nil {
			// The first call notes what the lockfiles held.
			_, err = store.ChangedLockfiles(ctx)
		}
		if err == nil {
			_, err = store.Revert(ctx, present.Tree, wanted, false)
		}
		if err == nil {
			_, err = store.Snapshot(ctx)
		}
		return cmp.Or(err, store.TakeLockfiles(ctx, lockfiles))
	})
}

// setUpRebuilt lets a failure pass, as the run's own unfinished work may be the cause, and its checks then show it.
func (w *worker) setUpRebuilt() error {
	if w.state.Settings.Setup == "" {
		return nil
	} else if err := w.inStore(func(ctx context.Context, store *checkpoint.Store) error { return store.NoteBeforeSetup(ctx) }); err != nil {
		return err
	}
	return w.setUpAgain()
}
