package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/internal/prompt"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
)

const (
	storeAttempts = 3
	maxPaths      = 20
	headTimeout   = 5 * time.Second
	// agentLag is how long after its last output an agent may still have been writing.
	agentLag = 5 * time.Second
)

func (w *worker) requireWorkspace() error {
	if info, err := os.Stat(w.state.Workspace); err != nil || !info.IsDir() {
		return fmt.Errorf("the workspace %s is gone; put it back and resume", w.state.Workspace)
	}
	return nil
}

func (w *worker) storeOptions() (checkpoint.Options, error) {
	env := w.state.Settings.Env.Values
	git, err := proc.LookPath("git", agentenv.WithPath(w.state.Settings.Env, w.Env)["PATH"])
	if err != nil {
		return checkpoint.Options{}, fmt.Errorf("git is needed for checkpoints; install it and resume: %w", err)
	}
	return checkpoint.Options{Git: git, Dir: w.run.StorePath(), Workspace: w.state.Workspace, Marker: w.run.Marker(), Home: env}, nil
}

// useStore tries again on a reopened store, which clears what a killed git left.
func (w *worker) useStore(ctx context.Context, options checkpoint.Options, use func(*checkpoint.Store) error) (err error) {
	for range storeAttempts {
		if w.store == nil {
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

// scan is a checkpoint that is about to be recorded, with all that changed since the last one.
type scan struct {
	state.Checkpointed
	changes []checkpoint.Change
}

func (s scan) record() state.Checkpointed {
	s.Changed = len(s.changes)
	for _, change := range s.changes[:min(len(s.changes), maxPaths)] {
		s.Paths = append(s.Paths, change.Path)
	}
	return s.Checkpointed
}

// scanWorkspace snapshots the workspace, and keeps the tree if it is a new one.
func (w *worker) scanWorkspace() (found scan, scanErr, err error) {
	last, next := w.state.Checkpoints.Current, w.state.Checkpoints.Count
	scanErr, err = w.runStoreTask(next == 0, func(ctx context.Context, store *checkpoint.Store) error {
		snapshot, err := store.Snapshot(ctx)
		found = scan{Checkpointed: state.Checkpointed{Checkpoint: last, Skipped: snapshot.Skipped}}
		if err != nil || snapshot.Tree == last.Tree {
			return err
		}
		found.Checkpoint = state.Checkpoint{N: next, Tree: snapshot.Tree}
		if err := store.Keep(ctx, w.run.ID(), next, snapshot.Tree); err != nil {
			return err
		}
		if next == 0 {
			refs, err := store.UserRefs(ctx)
			found.Refs = &refs
			return err
		}
		found.changes, err = store.Changes(ctx, last.Tree, snapshot.Tree)
		return err
	})
	if controls := inspect.Controls(w.state.Workspace); next == 0 {
		found.OriginControls = controls
	} else {
		found.Controls = inspect.Changed(w.state.Checkpoints.OriginControls, controls)
	}
	return found, scanErr, err
}

func (w *worker) takeCheckpoint() error {
	found, scanErr, err := w.scanWorkspace()
	guard := w.state.Guard.Due
	switch {
	case err != nil || errors.Is(scanErr, context.Canceled):
		return err
	case scanErr != nil && w.state.Guard.Audit != nil && w.requireWorkspace() == nil:
		return w.journal.Append(state.ScanFailed{Error: scanErr.Error()})
	case scanErr != nil:
		return errors.Join(w.requireWorkspace(), fmt.Errorf("checkpoint the workspace: %w", scanErr))
	}
	found.Void = guard != nil && len(found.changes) > 0 && !changedByUser(w.state.Workspace, found.changes, guard)
	if found.Void && w.guardedHead != "" {
		if now := w.head(); now != "" && now != w.guardedHead {
			found.HeadMoved = &state.HeadMove{From: w.guardedHead, To: now}
		}
	}
	return w.journal.Append(found.record())
}

// head is where the user's HEAD is, or empty. It is only for a notice, so it fails nothing.
func (w *worker) head() (position string) {
	ctx, cancel := context.WithTimeout(context.Background(), headTimeout)
	defer cancel()
	if options, err := w.storeOptions(); err == nil {
		_ = w.useStore(ctx, options, func(store *checkpoint.Store) error {
			if refs, err := store.UserRefs(ctx); err == nil {
				position = refs.Position()
			}
			return nil
		})
	}
	return position
}

// changedByUser reports changes that the guarded agent cannot have made, and that must not be undone.
func changedByUser(workspace string, changes []checkpoint.Change, guard *state.GuardedEpisode) bool {
	couldNotWrite := guard.ReadOnly && slices.ContainsFunc(changes, func(c checkpoint.Change) bool { return !c.ModeOnly })
	return couldNotWrite || (guard.Unattended && changedAfter(workspace, changes, guard.Until.Add(agentLag)))
}

// changedAfter dates a deleted file by its nearest directory.
func changedAfter(workspace string, changes []checkpoint.Change, since time.Time) bool {
	for _, change := range changes {
		path := filepath.Join(workspace, filepath.FromSlash(change.Path))
		info, err := os.Lstat(path)
		for err != nil && path != workspace {
			path = filepath.Dir(path)
			info, err = os.Lstat(path)
		}
		if err == nil && info.ModTime().After(since) {
			return true
		}
	}
	return false
}

func (w *worker) putBack() error {
	voided, wanted := w.state.Guard.Caught.Tree, w.state.Checkpoints.Current.Tree
	var outcome checkpoint.RestoreResult
	restoreErr, err := w.runStoreTask(false, func(ctx context.Context, store *checkpoint.Store) (err error) {
		outcome, err = store.Revert(ctx, voided, wanted)
		return err
	})
	if err != nil {
		return err
	}
	// A revert that failed early does not know what was set aside, and must not clear the note.
	if restoreErr == nil || len(outcome.SetAside) > 0 {
		if err := w.journal.NoteSetAside(outcome.SetAside); err != nil {
			return err
		}
	}
	var event state.PutBack
	if restoreErr != nil {
		event.Error = restoreErr.Error()
	}
	return w.journal.Append(event)
}

// evidence never fails the run: an auditor can do without a diff.
func (w *worker) evidence(started state.EpisodeStarted) prompt.Evidence {
	var evidence prompt.Evidence
	if started.Role != episode.Auditor && started.Role != episode.Reporter {
		return evidence
	}
	ctx, limit := context.Background(), prompt.DiffLimit(w.state)
	origin, stepFrom, current := w.state.Checkpoints.Origin.Tree, w.state.Round.From.Tree, w.state.Checkpoints.Current.Tree
	if started.Closing {
		stepFrom = current
	}
	options, err := w.storeOptions()
	if err == nil {
		err = w.useStore(ctx, options, func(store *checkpoint.Store) error {
			var errs [3]error
			var gits sync.WaitGroup
			if origin != current {
				gits.Go(func() { evidence.Changes, errs[0] = store.Changes(ctx, origin, current) })
			}
			if started.Role == episode.Auditor {
				gits.Go(func() { evidence.StepDiff, errs[1] = diff(ctx, store, stepFrom, current, limit) })
				gits.Go(func() { evidence.EarlierDiff, errs[2] = diff(ctx, store, origin, stepFrom, limit) })
			}
			gits.Wait()
			return errors.Join(errs[:]...)
		})
	}
	if err != nil {
		return prompt.Evidence{Error: err.Error()}
	}
	return evidence
}

func diff(ctx context.Context, store *checkpoint.Store, from, to string, limit int) (string, error) {
	if from == to {
		return "", nil
	}
	patch, cut, err := store.Diff(ctx, from, to, limit)
	if cut {
		patch += "\n[This diff is shortened. Read the files for the rest.]"
	}
	return patch, err
}
