package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

// merge stores the tree that a run's work comes to on another tree. It leaves out what the checks write, as they will again.
func (w *worker) merge(work state.Work, onto string) (tree string, conflicts []string, _ error) {
	judge, donor := testchange.For(w.state), ""
	if work.Run != w.run.ID() {
		run, err := w.run.Home().Open(work.Run)
		if err != nil {
			return "", nil, fmt.Errorf("%w: %w", checkpoint.ErrLost, err)
		}
		donor = run.StorePath()
		_ = run.Close()
	}
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) (err error) {
		if donor != "" {
			if err := store.Import(ctx, donor, work, onto); err != nil {
				return err
			}
		}
		tree, conflicts, err = store.Merge(ctx, "merge", git.Merge{
			Base: work.From, Ours: onto, Theirs: work.To, Labels: state.MarkerLabels(), Only: func(name string) bool { return !judge.IsOutput(name) },
		})
		conflicts = append(conflicts, store.LockfileConflicts(ctx, work.Lockfiles)...)
		return err
	})
	return tree, conflicts, err
}

// writeMerge puts a merge in the workspace. Done again after a kill, it finishes what is left.
func (w *worker) writeMerge(tree string, work state.Work) error {
	present := w.state.Checkpoints.Current.Tree
	return w.inStore(func(ctx context.Context, store *checkpoint.Store) error {
		_, err := store.Revert(ctx, present, tree, false)
		return cmp.Or(err, store.TakeLockfiles(ctx, work.Lockfiles))
	})
}

func (w *worker) land(id string) error {
	tree, conflicts, err := w.merge(w.state.Tasks.OfRun(id).Work(), w.state.Checkpoints.Current.Tree)
	switch {
	case errors.Is(err, checkpoint.ErrLost):
		return w.journal.Append(state.TaskSetAside{Run: id, Parked: true, Why: err.Error()})
	case err != nil:
		return err
	case conflicts != nil:
		return w.journal.Append(core.SendBack(w.state, id, "it is in conflict with the branch, in "+state.NamesOf(conflicts).String()))
	}
	return w.journal.Append(state.LandingStarted{Run: id, Tree: tree})
}

func (w *worker) applyMerge(setUp bool) (err error) {
	if landing := *w.state.Tasks.Landing; setUp {
		err = w.setUpAgain()
	} else {
		err = w.writeMerge(landing.Tree, w.state.Tasks.OfRun(landing.Run).Work())
	}
	if stopped(err) {
		return nil
	} else if err != nil {
		return err
	}
	return w.journal.Append(state.Merged{SetUp: setUp})
}

// setUpAgain installs what merged work depends on. If that fails, the checks will say what it means.
func (w *worker) setUpAgain() error {
	shell, err := w.sandboxed(w.state.Settings.Shell, job.Setup)
	if err != nil {
		return err
	}
	var result state.CheckResult
	var shellErr error
	command := w.state.Settings.Setup
	err = w.runTask(func(c controls) { result, shellErr = shell(c, command, nil) })
	if err := errors.Join(err, shellErr); err != nil || result.Passed() {
		return err
	}
	return w.note("on these files, the setup command %s: %s", result.Verdict(), clip.Line(result.Output, 300))
}

// recordLanding also frees the child's clone, unless that has something which is on no branch.
func (w *worker) recordLanding(landed state.Landed) error {
	if err := w.journal.Append(landed); err != nil {
		return err
	}
	// If this fails, the clone goes when the run is removed.
	_ = w.withChild(landed.Run, func(child *runtree.Run) error {
		if seen, err := child.Observe(); err != nil || seen.Survey.Ignored.Outputs.Any() || seen.Checkpoints.SetAside.Count > 0 {
			return err
		}
		ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
		defer cancel()
		return child.DropWorkspace(ctx)
	})
	return nil
}
