package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	// Force gives up unpublished work, and the user's own work that only the run still has. It never removes a live run.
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
	// awaitedBy maps a run's id to one that is queued after it.
	awaitedBy map[string]string
}

// NewRemover lists the runs. The caller calls Finish after the last removal.
func (o Operator) NewRemover(home *runtree.Home, request Removal) (Remover, error) {
	runs, err := home.List()
	awaitedBy := map[string]string{}
	for _, run := range runs {
		awaitedBy[run.Ticket.After] = run.ID
	}
	return Remover{Runs: runs, o: o, home: home, request: request, awaitedBy: awaitedBy}, err
}

var errDryRun = errors.New("dry run")

// Remove removes the run with exactly this id.
func (r Remover) Remove(ctx context.Context, id string) error {
	if queued, awaited := r.awaitedBy[id]; awaited {
		return invalidf("run %s is queued after run %s; start it with vigil resume %[1]s, or drop it with vigil stop %[1]s", queued, id)
	}
	if run, err := r.home.Open(id); err == nil {
		r.o.refreshFamily(ctx, run)
		_ = run.Close()
	}
	err := r.home.Remove(ctx, id, func(run *runtree.Run, s *state.State, unreadable error) error {
		err := cmp.Or(r.o.refuseFromInside(run), refuseChild(run))
		switch {
		case err != nil:
		case unreadable != nil && !r.request.Force:
			err = invalidf("run %s cannot be read, so it may hold unpublished work; --force removes it anyway", id)
		case unreadable != nil:
		case !view.Of(s, view.Processes{}).Status.Ended():
			// A run that is queued or at a gate is live even with no process.
			err = runtree.StillLive(s)
		case s.Review.Following && s.Proven() && !r.request.Force:
			err = invalidf("a server follows the pull request of run %s; end that with: vigil stop %[1]s", id)
		case !r.request.Before.IsZero() && s.UpdatedAt.After(r.request.Before):
			err = invalidf("run %s has just been used", id)
		case r.request.Force:
		case s.InWorktree():
			err = r.o.refuseDataLoss(ctx, run, s)
		default:
			err = r.o.refuseOnlyCopy(ctx, run, s)
		}
		if err == nil {
			err = r.removeChildren(ctx, run, s)
		}
		if err == nil && r.request.DryRun {
			return errDryRun
		} else if err == nil {
			err = r.o.deleteFromStore(ctx, run)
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
	case s.Store != nil && s.Store.Project != "":
		return invalidf("run %s has unpublished work, and this machine has no checkout to keep it in; publish it where it was started, or give it up on every machine with --force", id)
	case !git.OnBranch(ctx, s.Source, s.Head()):
		return invalidf("run %s has unpublished work that the branch %s lacks; take it with git merge %.12s, or give it up with --force", id, s.Source.Branch, s.Head())
	default:
		return invalidf("run %s has unpublished work; publish or merge it, or add --force, which keeps the branch %s", id, s.Source.Branch)
	}
	if err := refuseKeptEdits(s); err != nil {
		return err
	}
	if _, err := os.Stat(s.Workspace); s.Checkpoints.Count == 0 || errors.Is(err, fs.ErrNotExist) || s.Away() {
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
	for _, name := range s.Survey.Ignored.Outputs.First {
		if paths.Exists(filepath.Join(s.Workspace, name)) {
			return invalidf("run %s has outputs that are on no branch, such as %s; copy them out, and add --force", s.ID, filepath.Join(s.Workspace, name))
		}
	}
	if made := s.Survey.Ignored.Made; made.Any() && s.Status != state.Completed {
		return invalidf("run %s is not proven, and made ignored files that are on no branch: %s; copy what you need out of %s, and add --force", s.ID, made, s.Workspace)
	}
	present, err := store.Snapshot(ctx)
	if err == nil && present.Tree != s.Checkpoints.Current.Tree {
		return invalidf("run %s has files in %s that were changed after its last checkpoint; copy them out, and add --force", s.ID, s.Workspace)
	} else if err != nil {
		return err
	}
	repo, err := run.OpenBranch(git, s.Source)
	if err != nil {
		return err
	}
	if strays := repo.UnmergedRefs(ctx, s.Repository, s.Head()); len(strays) > 0 {
		return invalidf("run %s has commits that are only in its clone, %s, on: %s; fetch them from there, or give them up with --force",
			s.ID, s.Workspace, clip.Line(strings.Join(strays, ", "), 200))
	}
	return nil
}

func refuseKeptEdits(s *state.State) error {
	if edits := s.Branch.EditsKept; len(edits) > 0 {
		return invalidf("run %s holds edits that a restore kept, and no branch has; vigil restore %[1]s --checkpoint %d brings them back, and --force gives them up", s.ID, edits[0])
	}
	return nil
}

// refuseOnlyCopy refuses a run in the user's own directory that holds the only copy of something of theirs.
func (o Operator) refuseOnlyCopy(ctx context.Context, run *runtree.Run, s *state.State) error {
	const refusal = "run %s has the only copy of %s; %s, or give that up with --force"
	if err := refuseKeptEdits(s); err != nil {
		return err
	}
	for _, change := range s.Guard.Tampering {
		if undone := change.Undone; undone != nil && undone.Error == "" && !undone.SetAside {
			return invalidf(refusal, s.ID, "what was saved during an audit in "+state.NamesOf(change.Paths).String(), fmt.Sprintf("see it with vigil diff %s --checkpoint %d", s.ID, change.Kept.N))
		}
	}
	lost := s.Survey
	if !lost.Overwritten.Any() && !lost.Ignored.OnlyCopies.Any() && len(lost.LostRefs) == 0 && !s.UnseenWork() {
		return nil
	}
	git, err := o.Git()
	if err != nil {
		return err
	}
	store, err := checkpoint.Inspect(run.StoreOptions(git, s.Settings))
	if err != nil {
		return err
	}
	stillLost := func(names state.Names) bool {
		return names.Count > len(names.First) || slices.ContainsFunc(names.First, func(name string) bool { return !store.IsBack(ctx, s.Checkpoints.Found, name) })
	}
	switch {
	case s.UnseenWork():
		return invalidf("run %s was cut off before it could see what its last step did to your files; vigil resume %[1]s looks, and --force removes it all the same", s.ID)
	case stillLost(lost.Overwritten):
		return invalidf(refusal, s.ID, "your uncommitted work in "+lost.Overwritten.String(), "get it back with vigil restore "+s.ID+" --round 0")
	case stillLost(lost.Ignored.OnlyCopies):
		return invalidf(refusal, s.ID, "your ignored files "+lost.Ignored.OnlyCopies.String(), "get them back with vigil restore "+s.ID+" --ignored")
	}
	for _, ref := range lost.LostRefs {
		if !store.IsReferenced(ctx, ref.Commit) {
			return invalidf("run %s has commits of yours that nothing else leads to, and --force gives them up. %s", s.ID, view.LostRef(ref))
		}
	}
	return nil
}

// Finish frees the space that the removed runs took in stores which other runs still use.
func (r Remover) Finish(ctx context.Context) error {
	if r.request.DryRun {
		return nil
	}
	if err := r.home.RemoveUnusedMirrors(ctx); err != nil {
		return err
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
