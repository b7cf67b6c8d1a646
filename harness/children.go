package harness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// Supervisor is how a worker starts and steers child runs.
type Supervisor interface {
	Start(run *runtree.Run) error
	Revive(ctx context.Context, run *runtree.Run) error
	Continue(ctx context.Context, run *runtree.Run, command state.Command, freshEnvironment bool) error
	Send(ctx context.Context, run *runtree.Run, command state.Command) error
	EndChildren(ctx context.Context, parent *runtree.Run, verb state.Verb) error
	OpenStore(run *runtree.Run) (*runtree.RunStore, error)
}

// startTask may be done twice, as a child applies a command with the same id only once.
func (w *worker) startTask(id string) error {
	if err := w.shareWithChildren(id); err != nil {
		return err
	}
	s, home := w.state, w.run.Home()
	task, spec := *s.Tasks.OfRun(id), core.ChildSpec(s, id, wallClock())
	spec.Repository = home.ClonePath(id)
	spec.Workspace = filepath.Join(spec.Repository, spec.Source.Prefix)
	// No command is taken meanwhile, or the record would cover an instruction that the child has not had.
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	child, start, err := home.Reserve(ctx, spec)
	if err == nil {
		err = errors.Join(w.Children.Start(child), start.Release(), child.Close())
	} else if errors.Is(err, runtree.ErrExists) {
		err = w.withChild(id, func(child *runtree.Run) error { return w.continueChild(ctx, child, task, spec) })
	}
	// A child that a kill took just then is looked after like any that has lost its processes.
	if seen, readErr := w.children.observe(w.run, id, nil); err != nil && (readErr != nil || !seen.NeedsWorker()) {
		return w.journal.Append(state.TaskSetAside{Run: id, Parked: true, Why: "its run could not be started: " + failureReason(err)})
	}
	w.children.forget(id)
	return w.journal.Append(state.TaskStarted{Run: id})
}

func (w *worker) withChild(id string, use func(*runtree.Run) error) error {
	child, err := openChild(w.run, id)
	if err != nil {
		return err
	}
	return errors.Join(use(child), child.Close())
}

func openChild(parent *runtree.Run, id string) (*runtree.Run, error) {
	child, err := parent.Home().Open(id)
	if err == nil && !child.IsChildOf(parent) {
		return nil, errors.Join(fmt.Errorf("another run has the id %s", id), child.Close())
	}
	return child, err
}

// continueChild brings a child up to date. Spec is what it would be if it began now.
func (w *worker) continueChild(ctx context.Context, child *runtree.Run, task state.Task, spec state.Spec) error {
	if task.Answer != nil {
		// It is refused if the gate has closed meanwhile, and shown again if it has not.
		_ = w.Children.Continue(ctx, child, *task.Answer, false)
	}
	said := spec.Parent.Instructions
	for n := max(task.Told, len(child.Spec().Parent.Instructions)); n < len(said); n++ {
		command := state.Command{ID: fmt.Sprint("instruction-", n), Verb: state.Tell, Text: said[n].ForChild()}
		if said[n].Withdraws {
			command.Verb = state.Withdraw
			_ = w.Children.Send(ctx, child, command) // A child that never had it refuses.
		} else if err := w.Children.Send(ctx, child, command); err != nil {
			return err
		}
	}
	if task.Status == state.TaskRunning && task.Revised == w.state.Commands.Revisions {
		return nil
	}
	seen, err := child.Observe()
	if err != nil {
		return err
	}
	command := state.Command{ID: fmt.Sprint("start-", task.Starts, "-", w.state.Commands.Revisions), Verb: state.Resume, ByParent: true, NoWait: spec.NoWait, Settings: &spec.Settings}
	// The checks that its own manager has added stay.
	for _, check := range seen.Settings.ManagerChecks {
		if !slices.Contains(spec.Settings.Checks, check) && !slices.Contains(child.Spec().Settings.Checks, check) {
			spec.Settings.Checks, spec.Settings.ManagerChecks = append(slices.Clip(spec.Settings.Checks), check), append(slices.Clip(spec.Settings.ManagerChecks), check)
		}
	}
	if task.SentBack {
		command.Base = &state.NewBase{Commit: spec.Source.Base, Why: task.Why}
	} else if task.Replanned && seen.Source.Base != spec.Source.Base {
		command.Base = &state.NewBase{Commit: spec.Source.Base}
	}
	// An earlier try may have got through, and the child been halted since.
	if _, applied := seen.Commands.Receipts[command.ID]; applied {
		command.ID, command.Base = "", nil
	}
	return w.Children.Continue(ctx, child, command, true)
}

func (w *worker) parkTask(id, why string) error {
	var stopErr error
	err := w.runTask(func(controls) {
		stopErr = w.withChild(id, func(child *runtree.Run) error {
			return w.Children.Send(context.Background(), child, state.Command{Verb: state.Stop, ByParent: true})
		})
	})
	if stopErr != nil {
		why += " (" + stopErr.Error() + ")"
	}
	if err != nil {
		return err
	} else if _, err := w.lookAtChild(id, true); err != nil {
		return err
	}
	return w.journal.Append(state.TaskSetAside{Run: id, Parked: true, Why: why})
}

func (w *worker) haltTasks(verb state.Verb) error {
	if err := w.journal.Append(state.TasksHalted{}); err != nil {
		return err
	} else if err := w.endChildren(verb); err != nil {
		return err
	}
	_, err := w.lookAtChildren()
	return err
}

// endChildren waits until none has a process.
func (w *worker) endChildren(verb state.Verb) error {
	if len(w.state.Tasks.List) == 0 {
		return nil
	}
	var endErr error
	err := w.runTask(func(c controls) {
		ended := make(chan error, 1)
		go func() { ended <- w.Children.EndChildren(context.Background(), w.run, verb) }()
		select {
		case endErr = <-ended:
		case <-c.abort:
			endErr = errors.Join(w.Children.EndChildren(context.Background(), w.run, state.Abort), <-ended)
		}
	})
	return errors.Join(err, endErr)
}
