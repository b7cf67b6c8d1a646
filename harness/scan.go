package harness

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/git/survey"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
)

// scan is a checkpoint that is about to be recorded, with all that changed since the last one.
type scan struct {
	state.Checkpointed
	changes []checkpoint.Change
	// refs is where the user's refs are, if they could be read.
	refs *state.Refs
	// switched is set if the files are another branch's. It is then recorded in the checkpoint's place.
	switched *state.Switched
}

func (s scan) record() state.Checkpointed {
	s.Changed = len(s.changes)
	for _, change := range s.changes[:min(len(s.changes), maxPaths)] {
		s.Paths = append(s.Paths, change.Path)
	}
	return s.Checkpointed
}

// unreadableError is a workspace or a store that could not be read, as opposed to a journal that could not be written.
type unreadableError struct{ error }

func (e unreadableError) Error() string { return "checkpoint the workspace: " + e.error.Error() }
func (e unreadableError) Unwrap() error { return e.error }

// inStore is runStoreTask for the parts of a scan. Only the first checkpoint protects nothing yet, and may be cancelled.
func (w *worker) inStore(use func(context.Context, *checkpoint.Store) error) error {
	storeErr, err := w.runStoreTask(w.state.Checkpoints.IsFirst(), use)
	if err == nil && storeErr != nil {
		return unreadableError{storeErr}
	}
	return err
}

func (w *worker) takeCheckpoint() error {
	found, err := w.scanWorkspace(afterOther)
	unreadable, isUnreadable := errors.AsType[unreadableError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return nil
	case isUnreadable && w.state.Guard.Audit != nil && w.requireWorkspace() == nil:
		return w.journal.Append(state.ScanFailed{Error: unreadable.Unwrap().Error()})
	case isUnreadable:
		return errors.Join(w.requireWorkspace(), err)
	case err != nil:
		return err
	case found.switched != nil:
		return w.journal.Append(*found.switched)
	}
	return w.journal.Append(found.record())
}

// occasion is what has run since the last checkpoint.
type occasion int

const (
	afterOther occasion = iota
	afterChecks
	afterBaseline
)

// scanWorkspace takes a checkpoint, with the protected paths put back and the survey brought up to date.
// It journals those two things, and leaves the checkpoint to the caller.
func (w *worker) scanWorkspace(after occasion) (scan, error) {
	stepUnseen := w.state.StepUnseen()
	found, err := w.snapshot()
	if err != nil {
		return found, err
	}
	if w.followBranch(&found); found.switched != nil {
		return found, nil
	}
	if w.guard(&found); found.Void {
		return found, nil
	}
	if err := w.adopt(&found); err != nil {
		return found, err
	}
	if err := w.keepUsersEdits(&found); err != nil {
		return found, err
	}
	if after == afterBaseline {
		if err := w.inStore(func(ctx context.Context, store *checkpoint.Store) error { return store.NoteWrittenByChecks(ctx) }); err != nil {
			return found, err
		}
	}
	if err := w.protect(&found, after); err != nil {
		return found, err
	}
	return found, w.survey(found, stepUnseen)
}

// snapshot captures the workspace, and keeps the tree if it is a new one.
func (w *worker) snapshot() (found scan, _ error) {
	s := w.state
	last, next, isGuarded, judge := s.Checkpoints.Current, s.Checkpoints.Count, s.Guard.Due != nil, testchange.For(s)
	isFirst := s.Checkpoints.IsFirst()
	wantsRefs := isFirst || !s.InWorktree()
	w.headFile = inspect.Head(s.Workspace)
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) error {
		snapshot, err := store.Snapshot(ctx)
		found = scan{Checkpointed: state.Checkpointed{Checkpoint: last, Skipped: snapshot.Skipped}}
		if err == nil && !isFirst {
			found.changes, err = store.Changes(ctx, last.Tree, snapshot.Tree)
		}
		// Whoever runs a check rewrites its reports, which is no reason to void anything.
		onlyOutput := len(found.changes) > 0 && !slices.ContainsFunc(found.changes, func(c checkpoint.Change) bool { return !judge.IsOutput(c.Path) })
		if err == nil && isGuarded && onlyOutput {
			if _, err = store.Revert(ctx, snapshot.Tree, last.Tree, false); err == nil {
				snapshot, err = store.Snapshot(ctx)
			}
			if err == nil {
				found.changes, err = store.Changes(ctx, last.Tree, snapshot.Tree)
			}
		}
		if err == nil && wantsRefs {
			refs, refsErr := store.UserRefs(ctx)
			if refsErr == nil {
				found.refs = &refs
			} else if isFirst {
				return refsErr
			}
		}
		if err != nil || snapshot.Tree == last.Tree {
			return err
		}
		found.Checkpoint = state.Checkpoint{N: next, Tree: snapshot.Tree}
		return store.Keep(ctx, w.run.ID(), next, snapshot.Tree)
	})
	if controls := inspect.Controls(s.Workspace); isFirst {
		found.OriginControls, found.Refs = controls, found.refs
	} else {
		found.Controls = inspect.Changed(s.Checkpoints.OriginControls, controls)
	}
	return found, err
}

// adopt takes what is the user's own to be so: all that is there at the start, and what changed while the run was idle.
func (w *worker) adopt(found *scan) error {
	s := w.state
	isFirst, idle, created, limit := s.Checkpoints.IsFirst(), s.Checkpoints.Idle, s.CreatedAt, s.Settings.Ignored.KeepBytes
	// A service runs the agents' code even then, and a restore that was cut off leaves the run's own changes.
	editsAreUsers := idle != nil && !isFirst && w.services == nil && s.Branch.Restored == nil && len(found.changes) > 0
	given, inPlace, spec := s.Checkpoints.Found, !s.InWorktree(), s.Spec
	if idle != nil && !isFirst && found.refs != nil {
		if refs := withLost(*found.refs, s.Survey.LostRefs); !reflect.DeepEqual(refs, s.Checkpoints.Refs) {
			found.NewRefs = &refs
		}
	}
	if w.knowsFileSecrets && idle == nil && !isFirst {
		return nil
	}
	var secrets []string
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) (err error) {
		switch {
		case isFirst:
			if err = store.KeepIgnored(ctx, state.Period{}, limit); err == nil && inPlace {
				store.KeepCommits(ctx, *found.refs, limit)
			}
		case !store.HasInventory():
			err = store.KeepIgnored(ctx, state.Period{To: created}, limit)
		}
		if err == nil && idle != nil && !isFirst {
			err = store.KeepIgnored(ctx, *idle, limit)
		}
		if err == nil && editsAreUsers {
			found.Found, err = store.Overlay(ctx, "found", given, found.Tree, among(found.changes))
		}
		secrets = job.FileSecrets(spec, store)
		return err
	})
	if err == nil {
		w.fileSecrets, w.knowsFileSecrets = append(secrets, w.fileSecrets...), true
		w.maskSecrets()
	}
	return err
}

// keepUsersEdits carries a person's changes over to the tree that a revert goes to. The fold does that by itself while no work is pending.
func (w *worker) keepUsersEdits(found *scan) error {
	s := w.state
	var edits []checkpoint.Change
	switch until := s.Checkpoints.StepUntil; {
	case s.OnlyPeopleWrote() && s.Diverged():
		edits = found.changes
	case s.StepUnseen() && !until.IsZero():
		edits = slices.DeleteFunc(slices.Clone(found.changes), func(c checkpoint.Change) bool {
			return !changedAfter(s.Workspace, []checkpoint.Change{c}, until.Add(agentLag))
		})
	}
	if len(edits) == 0 {
		return nil
	}
	merge := git.Merge{Base: s.Checkpoints.Current.Tree, Ours: s.Accepted.Base.Tree, Theirs: found.Tree, Only: among(edits)}
	return w.inStore(func(ctx context.Context, store *checkpoint.Store) (err error) {
		var entangled []string
		found.Base, entangled, err = store.Merge(ctx, "base", merge)
		found.Entangled = state.NamesOf(entangled)
		return err
	})
}

// withLost is the refs as they are now, with those that the run has lost as they were.
func withLost(now state.Refs, lost []state.LostRef) state.Refs {
	if len(lost) > 0 && now.Refs == nil {
		now.Refs = map[string]string{}
	}
	for _, ref := range lost {
		if ref.Name != "refs/stash" {
			now.Refs[ref.Name] = ref.Commit
		} else if !slices.Contains(now.Stashes, ref.Commit) {
			now.Stashes = append(now.Stashes, ref.Commit)
		}
	}
	return now
}

func among(changes []checkpoint.Change) func(name string) bool {
	names := map[string]bool{}
	for _, change := range changes {
		names[change.Path] = true
	}
	return func(name string) bool { return names[name] }
}

// survey journals what no diff shows, if that has changed. Only a step can have changed the dependencies, which are slow to search.
func (w *worker) survey(found scan, afterStep bool) error {
	s := w.state
	request := survey.For(s)
	request.Found, request.Now = cmp.Or(found.Found, request.Found, found.Tree), found.Tree
	if s.Checkpoints.Fresh {
		request.Found = found.Tree
	}
	if refs := cmp.Or(found.NewRefs, found.Refs); refs != nil && request.Refs != nil {
		request.Refs = refs
	}
	if afterStep {
		request.DependenciesSince = cmp.Or(s.Checks.BaselineAt, s.Checkpoints.OriginAt)
	}
	findSecrets, err := w.secretSearch(found.Tree)
	if err != nil {
		return err
	}
	var surveyed state.Survey
	var aside []state.Displaced
	err = w.inStore(func(ctx context.Context, store *checkpoint.Store) (err error) {
		if surveyed, err = w.surveyor.Take(ctx, store, request); err == nil && findSecrets != nil {
			var holders []string
			holders, err = findSecrets(ctx, store)
			surveyed.Secrets = state.NamesOf(holders)
		}
		if err == nil {
			aside, err = store.ListSetAside()
		}
		return err
	})
	if err != nil {
		return err
	}
	w.searched = found.Tree
	if err := w.journal.NoteSetAside(aside); err != nil {
		return err
	}
	return w.journal.NoteSurvey(surveyed)
}
