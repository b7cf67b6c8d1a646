package harness

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

// wakeInterval is how often a waiting worker looks at the wall clock. Timers
// stand still while the machine sleeps, so no single long one can be trusted.
const wakeInterval = 2 * time.Second

func wallClock() time.Time { return time.Now().Round(0) }

// sleepUntil returns when the wall clock reaches until, if that is set, or on a signal.
func sleepUntil(until time.Time, now func() time.Time, wake, terminate <-chan struct{}) {
	for until.IsZero() || now().Before(until) {
		select {
		case <-alarm(until, now()):
		case <-wake:
			return
		case <-terminate:
			return
		}
	}
}

// alarm fires at the given time, or after wakeInterval if that is sooner. It is nil for a zero time.
func alarm(at, now time.Time) <-chan time.Time {
	if at.IsZero() {
		return nil
	}
	return time.After(min(at.Sub(now), wakeInterval))
}

// beatInterval is well within the time after which a supervisor takes its worker for hung.
const beatInterval = time.Minute

// deletionGrace lets a deletion finish, so that nobody takes half a run for an interrupted one.
const deletionGrace = time.Second

// takeCommands journals what the operator has sent, a termination signal included.
func (w *worker) takeCommands() error {
	if err := w.journal.Intact(); err != nil {
		time.Sleep(deletionGrace)
		return err
	}
	if time.Since(w.lastBeat) > beatInterval {
		w.lastBeat = time.Now()
		w.run.Beat()
	}
	select {
	case <-w.terminate:
		w.terminate = nil
		if err := w.journal.Append(w.state.Consider(state.Command{ID: rand.Text(), Verb: state.Interrupt})); err != nil {
			return err
		}
	default:
	}
	applied, err := w.journal.ApplyInbox()
	if applied > 0 {
		w.checkDrift()
	}
	if err != nil {
		return err
	}
	return w.keepStoreCurrent(false)
}

// replyGrace lets the reply that crossed a budget arrive: it is already paid for.
const replyGrace = 2 * time.Second

// controls is how the worker and a long task signal each other.
type controls struct {
	// ctx is cancelled when the operator stops the run.
	ctx context.Context
	// stop is closed then too, and when a budget is spent. abort is closed to end at once.
	stop, abort <-chan struct{}
	// stopUnpaid is stop for work that costs no money: of the budgets, only time running out closes it.
	stopUnpaid <-chan struct{}
	// spent reports the running episode's usage so far.
	spent func(episode.Usage)
}

func signal() (<-chan struct{}, func()) {
	c := make(chan struct{})
	return c, sync.OnceFunc(func() { close(c) })
}

// runStoppable runs a task that a stop may cut short, and journals the records that it returns.
// A task that was cut short records nothing, and so stays due.
func (w *worker) runStoppable(task func(controls) ([]state.Event, error)) error {
	var events []state.Event
	var taskErr error
	err := w.runTask(func(c controls) { events, taskErr = task(c) })
	if err != nil || stopped(taskErr) {
		return err
	}
	for _, event := range events {
		if err := w.journal.Append(event); err != nil {
			return err
		}
	}
	return taskErr
}

func stopped(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, checks.ErrStopped)
}

// runTask runs a task while the worker goes on taking commands and watching the budget.
// The task must not touch the state, which those commands change.
func (w *worker) runTask(task func(controls)) error {
	ctx, halt := context.WithCancel(context.Background())
	defer halt()
	stopping, stop := signal()
	aborted, abort := signal()
	stoppingUnpaid, stopUnpaid := signal()
	beganInTime := !core.OutOfTime(w.state, wallClock())
	done, finish := signal()
	var usage atomic.Pointer[episode.Usage]
	usage.Store(&episode.Usage{})
	spending := make(chan struct{}, 1)
	go func() {
		defer finish()
		task(controls{ctx: ctx, stop: stopping, abort: aborted, stopUnpaid: stoppingUnpaid, spent: func(total episode.Usage) {
			usage.Store(&total)
			select {
			case spending <- struct{}{}:
			default:
			}
		}})
	}()

	abandon := func(err error) error {
		if isLost(err) {
			abort()
			halt()
		}
		stop()
		stopUnpaid()
		<-done
		return err
	}
	var overspent <-chan time.Time
	for {
		approvalDue, err := w.advanceApprovals()
		if err == nil {
			err = w.keepStoreCurrent(false)
		}
		if err != nil {
			return abandon(err)
		}
		now := wallClock()
		var deadline <-chan time.Time
		switch {
		case w.state.Commands.Halt != nil:
			// Abort comes first, or the task could begin a graceful stop.
			if w.state.Commands.Halt.Now {
				abort()
			}
			halt()
			stop()
			stopUnpaid()
		case core.OutOfTime(w.state, now):
			stop()
			if beganInTime {
				stopUnpaid()
			}
		case core.Overspent(w.state, now, episode.Usage{}) && w.state.Tasks.Landing == nil:
			stop()
			deadline = alarm(core.Deadline(w.state, now), now)
		default:
			deadline = alarm(core.Deadline(w.state, now), now)
			if overspent == nil && w.state.Episodes.Open != nil && w.overspent(*usage.Load()) {
				overspent = time.After(replyGrace)
			}
		}
		select {
		case <-done:
			return w.takeReports()
		case event := <-w.reports:
			if err := w.takeReport(event); err != nil {
				return abandon(err)
			}
			continue
		case <-spending:
			continue
		case <-overspent:
			overspent = nil
			if w.overspent(*usage.Load()) {
				stop()
			}
		case call := <-w.approvals.incoming:
			if err := w.takeCall(call); err != nil {
				return abandon(err)
			}
		case <-alarm(approvalDue, now):
		case <-deadline:
		case <-w.inbox.C:
		case <-w.terminate:
		case <-w.lostRun():
		}
		if err := w.takeCommands(); err != nil {
			return abandon(err)
		}
	}
}
