package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

const (
	ackTimeout  = 30 * time.Second
	controlPoll = 20 * time.Millisecond
)

// RefusedError is a command that made no sense for the run as it stood.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// Start gives a run a supervisor, and returns once that has taken over. The
// caller holds the run's start lock.
func (sp Spawner) Start(run *runtree.Run) error {
	if run.Spec().Store != nil {
		return sp.startStored(run)
	}
	return sp.launch(run)
}

func (sp Spawner) launch(run *runtree.Run) error {
	sp.Notify(run)
	child, err := spawn(sp.Supervisor, run)
	if err != nil {
		return err
	}
	for {
		if live, err := run.Liveness(); err != nil || live.Supervisor.Held {
			return err
		}
		select {
		case <-time.After(time.Millisecond):
		case <-child.Exited():
			if exit := child.Exit(); exit.Code != 0 {
				return fmt.Errorf("the supervisor ended with %s; see %s", describe(exit), run.LogPath())
			}
			return nil
		}
	}
}

// Continue delivers an answer or a resume, and starts the run if it is down.
// With freshEnvironment, a worker that is only waiting is replaced by one that
// has this process's environment, such as a corrected key.
func (sp Spawner) Continue(ctx context.Context, run *runtree.Run, command state.Command, freshEnvironment bool) error {
	reader := run.NewReader()
	start, err := run.LockStart(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = start.Release() }()
	seen, err := reader.Observe(nil)
	if err != nil {
		return err
	}
	if reason := seen.Consider(command).Refused; reason != "" && seen.Store == nil {
		return &RefusedError{Reason: reason}
	}
	if err := run.ClaimWorkspace(ctx); err != nil {
		return err
	}
	if freshEnvironment && !seen.InFleet() && seen.Episodes.Open == nil && (seen.Status == state.Waiting || seen.Status == state.Retrying) {
		if err := kill(seen.Supervisor, seen.Worker); err != nil {
			return err
		}
	}
	if seen.Store != nil {
		return cmp.Or(start.Release(), sp.sendStored(ctx, run, command, true))
	}
	seen, err = deliver(ctx, run, reader, command, func() error { return cleanUp(reader) })
	if err != nil || seen.Supervisor.Held || !seen.NeedsWorker() {
		return err
	}
	return sp.Start(run)
}

// Send delivers a command that needs no worker, and waits until it is in the
// journal. For one that ends the run it also waits for the end, by force if need be.
func (sp Spawner) Send(ctx context.Context, run *runtree.Run, command state.Command) error {
	if run.Spec().Store != nil {
		return sp.sendStored(ctx, run, command, false)
	}
	_, err := deliver(ctx, run, run.NewReader(), command, func() error { return CleanUp(ctx, run) })
	return err
}

// CleanUp ends what the processes of a run that is down left running, and applies its pending commands. It starts nothing.
func CleanUp(ctx context.Context, run *runtree.Run) error {
	start, err := run.LockStart(ctx)
	if err != nil {
		return err
	}
	return errors.Join(cleanUp(run.NewReader()), start.Release())
}

func cleanUp(reader *runtree.Reader) error {
	run := reader.Run()
	if live, err := run.Liveness(); err != nil || live.Attended() {
		return err
	}
	return withJournal(reader, func(journal *runtree.Writer) error {
		if journal.State().HeldElsewhere() {
			return nil
		} else if !journal.State().Status.Ended() {
			if err := run.Sweep(); err != nil {
				return err
			}
		}
		// A stop that a crash kept from taking effect comes before any later command.
		if err := applyHalt(journal); err != nil {
			return err
		}
		if _, err := journal.ApplyInbox(); err != nil {
			return err
		}
		return applyHalt(journal)
	})
}

func applyHalt(journal *runtree.Writer) error {
	if halt := journal.State().Commands.Halt; halt != nil {
		return journal.Append(state.Ended{Status: halt.Status, Reason: halt.Reason})
	}
	return nil
}

// deliver sends a command and waits for its effect. It calls whenDown if the run has no process to apply it.
func deliver(ctx context.Context, run *runtree.Run, reader *runtree.Reader, command state.Command, whenDown func() error) (runtree.Observation, error) {
	// A run that cannot be read gets no command, or one reported as failed would apply after a repair.
	before, err := reader.Observe(nil)
	if err != nil {
		return before, err
	}
	force := forceFor(command, before.Gates.Open)
	watch := run.WatchJournal(controlPoll)
	defer watch.Close()
	id, err := run.Send(command)
	if err != nil {
		return runtree.Observation{}, err
	}
	for began := time.Now(); ; {
		seen, err := reader.Observe(nil)
		if err != nil {
			return seen, err
		}
		refusal, acknowledged := seen.Commands.Receipts[id]
		exiting := seen.Attended() && !seen.NeedsWorker()
		ending := force != nil && (seen.Commands.Halt != nil || exiting)
		switch {
		case refusal != "":
			return seen, &RefusedError{Reason: refusal}
		case acknowledged && !ending:
			return seen, nil
		case !seen.Attended():
			err = whenDown()
		case force != nil && !cleaningUp(seen.Liveness):
			err = force.apply(seen, acknowledged, time.Since(began))
		case time.Since(began) > ackTimeout:
			err = fmt.Errorf("the worker has not answered; the command is saved, and applies when it does (vigil abort %s ends it)", run.ID())
		}
		if err != nil {
			return seen, err
		}
		select {
		case <-watch.C:
		case <-ctx.Done():
			return seen, ctx.Err()
		}
	}
}
