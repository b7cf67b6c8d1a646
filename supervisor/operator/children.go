package operator

import (
	"context"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// A child's id is its parent's, a task's, and perhaps a number.
const (
	maxTaskID   = 24
	maxParentID = 64 - len("..99") - maxTaskID
)

// refuseChildren refuses settings that call for child runs where there can be none.
func refuseChildren(spec state.Spec) error {
	switch {
	case !spec.Settings.HasChildren() && spec.Opening == nil:
	case !spec.InWorktree():
		return invalidf("run %s works in your checkout, and %s needs a run with a branch of its own; start a new one", spec.ID, worktreeOption(spec.Settings, NewRun{}))
	case len(spec.ID) > maxParentID:
		return invalidf("the id %s leaves no room for those of its tasks; use up to %d characters", spec.ID, maxParentID)
	}
	return nil
}

// refuseChild is for what only a whole run can be asked.
func refuseChild(run *runtree.Run) error {
	if parent := run.Spec().Parent; parent != nil {
		return invalidf("run %s is a task of run %s; give that id, which acts on all of its tasks", run.ID(), parent.Run)
	}
	return nil
}

// EndChildren ends those of a run that went down without doing so, and counts what they have spent since.
func (o Operator) EndChildren(ctx context.Context, run *runtree.Run, verb state.Verb) error {
	seen, err := run.Observe()
	if err != nil || seen.Alive() || len(seen.Tasks.List) == 0 {
		return err
	}
	return o.whileDown(ctx, run, func(journal *runtree.Writer) error {
		if err := o.Spawner.EndChildren(ctx, run, verb); err != nil || !journal.State().Status.Ended() {
			return err
		}
		return run.EachChild(func(child *runtree.Run) error {
			task := journal.State().Tasks.OfRun(child.ID())
			if task == nil || task.Status != state.TaskRunning {
				return nil
			}
			seen, err := child.Observe()
			if err != nil {
				return err
			}
			// The rest is for the worker to see, when it goes on.
			event := state.TaskSeen{Run: task.Run, Child: task.Child}
			event.Spent = seen.AllSpent()
			return journal.Append(event)
		})
	})
}

// removeChildren refuses while one holds work that has not landed, unless that is to be given up.
func (r Remover) removeChildren(ctx context.Context, run *runtree.Run, s *state.State) error {
	var ids []string
	err := run.EachChild(func(child *runtree.Run) error {
		ids = append(ids, child.ID())
		seen, err := child.Observe()
		switch task := s.Tasks.OfRun(child.ID()); {
		case seen.Alive():
			return runtree.StillLive(seen.State)
		case r.request.Force, task != nil && (task.Status == state.TaskLanded || task.Status == state.TaskDropped):
		case err != nil || seen.Checkpoints.Changed() || seen.UnseenWork() || seen.Branch.Rebase != nil:
			return invalidf("run %s has a task whose work has not landed; vigil diff %s shows it, and --force gives it up", run.ID(), child.ID())
		}
		return nil
	})
	for _, id := range ids {
		if err == nil && !r.request.DryRun {
			err = r.home.Remove(ctx, id, func(child *runtree.Run, _ *state.State, _ error) error { return r.o.deleteFromStore(ctx, child) })
		}
	}
	return err
}
