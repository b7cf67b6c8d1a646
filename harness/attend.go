package harness

import (
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vigil/vigil/harness/internal/core"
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

// alarm rings at a time, or sooner for another look at the clock. It is nil for no time.
func alarm(at, now time.Time) <-chan time.Time {
	if at.IsZero() {
		return nil
	}
	return time.After(min(at.Sub(now), wakeInterval))
}

// deletionGrace lets a deletion finish, so that nobody takes half a run for an interrupted one.
const deletionGrace = time.Second

// takeCommands journals what the operator has sent, a termination signal included.
func (w *worker) takeCommands() error {
	if err := w.journal.Intact(); err != nil {
		time.Sleep(deletionGrace)
		return err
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
	return err
}

// replyGrace lets the reply that crossed a budget arrive: it is already paid for.
const replyGrace = 2 * time.Second

// leash is how the worker reins in something that runs for long.
type leash struct {
	// halted is closed by the operator; stop also by a spent budget; abort to end at once.
	halted, stop, abort <-chan struct{}
	// spent reports the running episode's usage so far.
	spent func(episode.Usage)
}

func signal() (<-chan struct{}, func()) {
	c := make(chan struct{})
	return c, sync.OnceFunc(func() { close(c) })
}

// attend runs a task while it goes on taking commands and watching the budget.
// The task must not touch the state, which those commands change.
func (w *worker) attend(task func(leash)) error {
	halted, halt := signal()
	stopped, stop := signal()
	aborted, abort := signal()
	done, finish := signal()
	var usage atomic.Pointer[episode.Usage]
	usage.Store(&episode.Usage{})
	spending := make(chan struct{}, 1)
	go func() {
		defer finish()
		task(leash{halted: halted, stop: stopped, abort: aborted, spent: func(total episode.Usage) {
			if total.Estimated {
				total.CostUSD = nil // A guess must not end the run; a CLI that makes one enforces the cap itself.
			}
			usage.Store(&total)
			select {
			case spending <- struct{}{}:
			default:
			}
		}})
	}()

	abandon := func(err error) error {
		stop()
		<-done
		return err
	}
	var overspent <-chan time.Time
	for {
		approvalDue, err := w.tendApprovals()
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
		case core.Overspent(w.state, now, episode.Usage{}):
			stop()
		default:
			deadline = alarm(core.Deadline(w.state, now), now)
			if overspent == nil && core.Overspent(w.state, now, *usage.Load()) {
				overspent = time.After(replyGrace)
			}
		}
		select {
		case <-done:
			return nil
		case <-spending:
			continue
		case <-overspent:
			if overspent = nil; core.Overspent(w.state, wallClock(), *usage.Load()) {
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
		}
		if err := w.takeCommands(); err != nil {
			return abandon(err)
		}
	}
}
