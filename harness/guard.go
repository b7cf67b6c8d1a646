package harness

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	headTimeout = 5 * time.Second
	// agentLag is how long after its last output an agent may still have been writing.
	agentLag = 5 * time.Second
)

// guard voids a scan that found changes where there were to be none, unless they are a person's.
func (w *worker) guard(found *scan) {
	due := w.state.Guard.Due
	found.Void = due != nil && len(found.changes) > 0 && !changedByUser(w.state.Workspace, found.changes, due)
	if found.Void && due.Role != "" && w.guardedHead != "" {
		if now := w.head(); now != "" && now != w.guardedHead {
			found.HeadMoved = &state.HeadMove{From: w.guardedHead, To: now}
		}
	}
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
	// In the user's own checkout the change may be theirs, so it must stay where they can see it.
	event := state.PutBack{SetAside: !w.state.InWorktree()}
	var outcome checkpoint.RestoreResult
	restoreErr, err := w.runStoreTask(false, func(ctx context.Context, store *checkpoint.Store) (err error) {
		outcome, err = store.Revert(ctx, voided, wanted, event.SetAside)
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
	if restoreErr != nil {
		event.Error = restoreErr.Error()
	}
	return w.journal.Append(event)
}

// discarded names the files whose changes went to a layer and no further: an auditor's in the workspace, its checks' output aside,
// and an executor's in the rest of a monorepo.
func (w *worker) discarded(ended state.EpisodeEnded, rules sandbox.Ruleset) (state.Names, error) {
	var upper, lower string
	if ended.Audit != nil {
		upper, lower = rules.WorkspaceLayer(), w.state.Workspace
	} else if ended.Role == episode.Executor {
		upper, lower = rules.OuterLayer()
	}
	if entries, _ := os.ReadDir(upper); len(entries) == 0 {
		return state.Names{}, nil
	}
	var changed []string
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) (err error) {
		changed, err = store.ChangedInLayer(ctx, upper, lower)
		return err
	})
	if ended.Audit != nil {
		changed = slices.DeleteFunc(changed, testchange.For(w.state).IsOutput)
	}
	return state.NamesOf(changed), err
}
