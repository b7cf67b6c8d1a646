package harness

import (
	"context"
	"errors"
	"fmt"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/survey"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// findBase takes the proven commit of the run that this one was queued to build on.
func (w *worker) findBase() error {
	id := w.state.Source.BaseRun
	var seen runtree.Observation
	earlier, err := w.run.Home().Open(id)
	if err == nil {
		seen, err = earlier.Observe()
		_ = earlier.Close()
	}
	if err == nil && !seen.Proven() {
		err = fmt.Errorf("it is %s", seen.Standing.Label)
	}
	if err != nil {
		return fmt.Errorf("this run builds on run %s, which is not proven (%w); resume once it is, or with --base REF", id, err)
	}
	return w.journal.Append(state.BaseMoved{NewBase: state.NewBase{Commit: seen.Head()}})
}

// takeUserCommits starts a move to the commits that the user has added to the branch, if they have.
func (w *worker) takeUserCommits(repo *branch.Repo) error {
	if base := repo.UserCommits(context.Background(), w.state.Branch); base != nil {
		return w.journal.Append(state.BaseMoved{NewBase: *base})
	}
	return nil
}

// leaveClone clears the way for a fresh one, on a new base.
func (w *worker) leaveClone() error {
	if !w.state.Checkpoints.Fresh {
		return nil
	}
	return w.giveUpClone()
}

// giveUpClone keeps the old one only where a person may have use for its ignored files.
func (w *worker) giveUpClone() error {
	store, err := w.openStore()
	if err != nil {
		return err
	}
	w.store, w.surveyor, w.searched = nil, survey.Surveyor{}, ""
	if err := errors.Join(w.endServices(), store.ForgetWorkspace(), w.site().Dirs.RemoveLayers()); err != nil || w.state.Parent != nil || w.state.InFleet() {
		return err
	}
	kept, err := w.run.RetireClone(w.state.Checkpoints.Count)
	if err != nil || kept == "" {
		return err
	}
	return w.note("the earlier clone, with its ignored files, is now %s", kept)
}

// carry merges the work into the fresh clone, with markers where it conflicts.
func (w *worker) carry() error {
	s := w.state
	if !s.Branch.Carrying {
		if err := w.journal.Append(state.CarryStarted{Onto: s.Checkpoints.Current.Tree}); err != nil {
			return err
		}
	}
	work, upstream := *s.Branch.Rebase.Work, s.Branch.Rebase.Upstream
	tree, conflicts, err := w.merge(work, s.Branch.CarriedOnto)
	if err == nil {
		err = w.writeMerge(tree, work)
	}
	if err == nil && s.Settings.Setup != "" {
		err = w.setUpAgain()
	}
	var origin string
	if err == nil && upstream != "" {
		origin, err = w.originAt(upstream)
	}
	// Another base may have been asked for meanwhile.
	if stopped(err) || s.Checkpoints.Fresh {
		return nil
	} else if err != nil {
		return err
	}
	return w.recordAftermath(false, func(left state.Aftermath) state.Event {
		return state.Carried{Conflicts: state.NamesOf(conflicts), Origin: origin, Aftermath: state.Aftermath{After: left.After}}
	})
}

// originAt stores the tree that the run would have begun with had it had what a later commit brings.
func (w *worker) originAt(commit string) (tree string, _ error) {
	repo, err := w.openBranch()
	if err != nil {
		return "", err
	}
	origin, gitDir, since := w.state.Checkpoints.Origin.Tree, w.state.Source.GitDir, w.state.Source.Base
	if w.state.Branch.Joins != nil {
		since = commit + "^" // The first parent of vigil's merge is the branch as it was.
	}
	err = w.inStore(func(ctx context.Context, store *checkpoint.Store) (err error) {
		changes := repo.Changes(ctx, since, commit)
		if err = store.Import(ctx, gitDir, changes, origin); err == nil {
			tree, _, err = store.Merge(ctx, "origin-"+commit, git.Merge{Base: changes.From, Ours: origin, Theirs: changes.To})
		}
		return err
	})
	return tree, err
}
