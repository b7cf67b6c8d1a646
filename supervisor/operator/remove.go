package operator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Removal says how to remove a run.
type Removal struct {
	// Force gives up unpublished work. It never removes a live run.
	Force bool
	// DryRun only says whether the run would be removed.
	DryRun bool
	// Before, if set, keeps a run that has done anything since.
	Before time.Time
}

// Remover deletes all that vigil keeps of runs. The user's checkout, and the runs' branches there, stay as they are.
type Remover struct {
	// Runs is every run, as of when the Remover was made.
	Runs []view.Summary

	o       Operator
	home    *runtree.Home
	request Removal
}

// NewRemover lists the runs. The caller calls Finish after the last removal.
func (o Operator) NewRemover(home *runtree.Home, request Removal) (Remover, error) {
	runs, err := home.List()
	return Remover{Runs: runs, o: o, home: home, request: request}, err
}

var errDryRun = errors.New("dry run")

// Remove removes the run with exactly this id.
func (r Remover) Remove(ctx context.Context, id string) error {
	if err := refuseAwaited(r.Runs, id); err != nil {
		return err
	}
	err := r.home.Remove(ctx, id, func(run *runtree.Run, s *state.State, unreadable error) error {
		err := r.o.refuseFromInside(run)
		switch {
		case err != nil:
		case unreadable != nil && !r.request.Force:
			err = invalidf("run %s cannot be read, so it may hold unpublished work; --force removes it anyway", id)
		case unreadable != nil:
		case !view.Of(s, view.Processes{}).Status.Ended():
			// A run that is queued or at a gate is live even with no process.
			err = &runtree.LiveError{Run: id, Status: s.Status}
		case !r.request.Before.IsZero() && s.UpdatedAt.After(r.request.Before):
			err = invalidf("run %s has just been used", id)
		case s.InWorktree() && !r.request.Force:
			err = r.o.refuseDataLoss(ctx, run, s)
		}
		if err == nil && r.request.DryRun {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		return nil
	}
	return err
}

// refuseDataLoss refuses a worktree run that holds work which the user has not taken.
func (o Operator) refuseDataLoss(ctx context.Context, run *runtree.Run, s *state.State) error {
	git, err := o.branchGit()
	switch id := s.ID; {
	case err != nil:
		return err
	case s.Uncommitted():
		return invalidf("run %s has unpublished work that is on no branch; vigil diff %s shows it, and --force gives it up", id, id)
	case !s.Unpublished() || git.MergedOrPushed(ctx, s.Source, s.Head()):
	case !git.OnBranch(ctx, s.Source, s.Head()):
		return invalidf("run %s has unpublished work that the branch %s lacks; take it with git merge %.12s, or give it up with --force", id, s.Source.Branch, s.Head())
	default:
		return invalidf("run %s has unpublished work; publish or merge it, or add --force, which keeps the branch %s", id, s.Source.Branch)
	}
	if edits := s.Branch.EditsKept; len(edits) > 0 {
		return invalidf("run %s holds edits that a restore kept, and no branch has; vigil restore %[1]s --checkpoint %d brings them back, and --force gives them up", s.ID, edits[0])
	}
	if _, err := os.Stat(s.Workspace); s.Checkpoints.Count == 0 || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	store, err := openStore(git.Path, run, s)
	if err != nil {
		return err
	}
	for _, moved := range s.Checkpoints.SetAside.Moved {
		if path := filepath.Join(s.Workspace, moved.Now); paths.Exists(path) {
			return invalidf("run %s has files that were set aside, such as %s; copy them out, and add --force", s.ID, path)
		}
	}
	present, err := store.Snapshot(ctx)
	if err == nil && present.Tree != s.Checkpoints.Current.Tree {
		return invalidf("run %s has files in %s that were changed after its last checkpoint; copy them out, and add --force", s.ID, s.Workspace)
	} else if err != nil {
		return err
	}
	repo, err := run.OpenBranch(git)
	if err != nil {
		return err
	}
	if strays := repo.UnmergedRefs(ctx, s.Workspace, s.Head()); len(strays) > 0 {
		return invalidf("run %s has commits that are only in its clone, %s, on: %s; fetch them from there, or give them up with --force",
			s.ID, s.Workspace, clip.Line(strings.Join(strays, ", "), 200))
	}
	return nil
}

// Finish frees the space that the removed runs took in stores which other runs still use.
func (r Remover) Finish(ctx context.Context) error {
	if r.request.DryRun {
		return nil
	}
	return r.home.Shrink(ctx, func(store string) error {
		git, err := r.o.Git()
		if err == nil {
			err = checkpoint.Shrink(ctx, git, store)
		}
		if err != nil {
			return fmt.Errorf("the checkpoints in %s still take their space: %w", store, err)
		}
		return nil
	})
}
