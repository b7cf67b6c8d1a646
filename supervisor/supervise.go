// Package supervisor keeps one worker running for a run, and carries the
// operator's commands to it. A supervisor is disposable: all it knows is in the
// run tree, and a worker outlives it.
package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
)

// Spawner knows how to start vigil's own processes. Each list is arguments to this very
// version of the program, and gets the state directory and the run's id appended.
type Spawner struct {
	Supervisor, Worker, Notifier []string
	Machine                      Machine
}

// ExitUnreadable is the exit code of a worker whose run is damaged or gone, so that a restart would not help.
const ExitUnreadable = 65

// adoptedPoll is how often the lock of a worker that is not our child is looked at.
const adoptedPoll = 200 * time.Millisecond

// Supervise is the supervisor process. It returns when the run has no more
// work or is gone, or at once if the run has a supervisor. Cancelling ctx interrupts the run.
func (sp Spawner) Supervise(ctx context.Context, run *runtree.Run) error {
	lock, err := run.LockSupervisor()
	if errors.Is(err, nofollow.ErrLocked) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = lock.Release() }()
	defer sp.keepNotifier(run)()
	if err := adoptWorker(ctx, run); err != nil {
		return err
	}

	reader := run.NewReader()
	var crashes restarts
	for ctx.Err() == nil && !run.Gone() {
		exit, err := sp.runWorker(ctx, run)
		if err != nil {
			return sp.fail(run, "cannot start a worker: "+err.Error())
		}
		if run.Gone() || exit.Code == ExitUnreadable || exit.Code == ExitAway {
			break
		}
		progress := false
		seen, unreadable := reader.Observe(func(r state.Record) { progress = progress || isProgress(r.Event) })
		// Exit 0 alone proves nothing: Windows may give it to a process that was killed.
		if exit.Code == 0 && unreadable == nil && !seen.NeedsWorker() {
			return nil
		}
		if err := run.Sweep(); err != nil {
			return sp.fail(run, err.Error())
		}
		if unreadable != nil {
			return unreadable
		}
		delay, giveUp := crashes.after(time.Now(), progress)
		if giveUp {
			return sp.fail(run, fmt.Sprintf("the worker crashed %d times without progress, last with %s; see %s", maxCrashes, describe(exit), run.LogPath()))
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return run.Sweep()
}

// adoptWorker adopts a worker that lost its supervisor, by waiting for it to end.
func adoptWorker(ctx context.Context, run *runtree.Run) error {
	terminate := ctx.Done()
	for watched := false; ; {
		live, err := run.Liveness()
		if err != nil || !live.Worker.Held {
			return err
		}
		if !watched && live.Worker.Process.PID != 0 && !cleaningUp(live) {
			watched = true
			defer killIfStuck(run, live.Worker.Process)()
		}
		select {
		case <-time.After(adoptedPoll):
		case <-terminate:
			terminate = nil
			_ = live.Worker.Process.Terminate()
		}
	}
}

func (sp Spawner) runWorker(ctx context.Context, run *runtree.Run) (proc.Exit, error) {
	worker, err := spawn(sp.Worker, run)
	if err != nil {
		return proc.Exit{}, err
	}
	defer killIfStuck(run, worker.Identity())()
	defer context.AfterFunc(ctx, func() { _ = worker.Identity().Terminate() })()
	return worker.Exit(), nil
}

func spawn(args []string, run *runtree.Run) (*proc.Child, error) {
	self, err := proc.OwnProgram(run.Home().Programs())
	if err != nil {
		return nil, err
	}
	log, err := run.OpenLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// Not in the run's directory, which Windows could then not delete.
	return proc.Spawn(slices.Concat([]string{self}, args, []string{run.Home().Path(), run.ID()}), run.Home().Path(), log)
}

func (sp Spawner) fail(run *runtree.Run, reason string) error {
	return withJournal(run.NewReader(), func(journal *runtree.Writer) error {
		if !journal.State().NeedsWorker() {
			return nil
		}
		return errors.Join(sp.EndChildren(context.Background(), run, state.Interrupt), journal.Fail(reason))
	})
}

func withJournal(reader *runtree.Reader, use func(*runtree.Writer) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), ackTimeout)
	defer cancel()
	journal, err := reader.OpenWriter(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(journal), journal.Close())
}

func describe(exit proc.Exit) string { return cmp.Or(exit.Signal, fmt.Sprint("exit ", exit.Code)) }

const (
	maxCrashes = 8
	firstDelay = 50 * time.Millisecond
	// A worker that waited this long at a gate or for a provider is not in a loop.
	forgetAfter = time.Hour
)

// restarts is the restart policy. Crashes add up only while the run gets nowhere.
type restarts struct {
	count int
	last  time.Time
}

func (r *restarts) after(crash time.Time, progress bool) (delay time.Duration, giveUp bool) {
	if progress || crash.Sub(r.last) > forgetAfter {
		r.count = 0
	}
	r.count, r.last = r.count+1, crash
	return firstDelay << (r.count - 1), r.count >= maxCrashes
}

// isProgress reports work that will not have to be done again.
func isProgress(event state.Event) bool {
	switch event := event.(type) {
	case state.EpisodeEnded:
		return !event.Cut
	case state.Checked, state.Landed, state.TaskStarted:
		return true
	case state.TaskSeen:
		return event.Said != nil
	default:
		return false
	}
}
