package runner

import (
	"fmt"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/sys/proc"
)

type reason int

const (
	exited reason = iota
	// interrupted is Stop, Abort, or output that could not be stored.
	interrupted
	timedOut
	// givenUp is a decoder that will not wait for the CLI's own retries.
	givenUp
)

// ending is why an episode came to its end.
type ending struct {
	why   reason
	grace time.Duration
	limit expiry
	// wasDone means that the stream was done before vigil sent any signal.
	wasDone bool
	// hadComplained means that there was something on standard error by then.
	hadComplained bool
}

// watch waits until the CLI exits or has to be ended.
func (t tuning) watch(job Job, running *process.Running, out *capture) ending {
	dog := newWatchdog(job.Watchdog, job.Timeout, t.exitWait, job.Adapter.Traits())
	ticker := time.NewTicker(dog.tick)
	defer ticker.Stop()
	var end ending
	for last := time.Now(); end.why == exited && !closed(running.Exited()); {
		select {
		case <-running.Exited():
		case <-job.Stop:
			end = ending{why: interrupted, grace: t.stopGrace}
		case <-job.Abort:
			end = ending{why: interrupted}
		case <-out.hookNotLoaded:
			end = ending{why: interrupted}
		case <-out.failed:
			end = ending{why: interrupted, grace: t.leftoverGrace}
		case <-out.transcript.gaveUp:
			end = ending{why: givenUp, grace: t.leftoverGrace}
		case <-ticker.C:
			now := time.Now()
			if job.Paused != nil && job.Paused() {
				last = now
			}
			if limit := dog.advance(now.Sub(last), out.observe()); limit.words != "" {
				end = ending{why: timedOut, grace: t.stopGrace, limit: limit, hadComplained: out.complained.Load()}
			}
			last = now
		}
	}
	if closed(running.Exited()) {
		return ending{why: exited, grace: t.leftoverGrace}
	}
	if out.transcript.done.Load() {
		end.grace = t.leftoverGrace
	}
	return end
}

// resultOf is called once all output has been read.
func resultOf(tr *transcript, end ending, status proc.Exit, stderr string) Result {
	exit := adapters.Exit{Code: status.Code, Signal: status.Signal, Stderr: stderr, At: time.Now()}
	done := tr.decoder.Done()
	killedWhenDone := done && status.Signal != ""
	if end.why != exited || killedWhenDone {
		exit.Code, exit.Signal, exit.Unknown = -1, "", true
	}
	if end.why == timedOut && !end.hadComplained {
		exit.Stderr = "" // Words such as a shell's "Terminated" are vigil's own doing.
	}
	outcome := tr.decoder.Outcome(exit)
	switch {
	case done && (end.why == exited || end.wasDone || outcome.Failure == nil):
		// A failure that a CLI reports as it is being ended is vigil's doing, and
		// does not get here. An answer that it finishes in that time is paid for.
	case end.why == interrupted:
		return tr.cutResult(outcome)
	case end.why == timedOut && end.limit.idle && outcome.Failure != nil && outcome.Failure.Kind.Transient():
		// The CLI had said what it was waiting for.
	case end.why == timedOut:
		outcome.Answer = ""
		outcome.Failure = &episode.Failure{Kind: episode.Timeout, Message: end.limit.words}
		if end.limit.idle && !tr.modelSpoke {
			outcome.Failure.Cause = episode.Silent
		}
	case status.Signal != "":
		outcome.Answer = ""
		outcome.Failure = &episode.Failure{Kind: episode.Other, Cause: episode.Killed, Message: killedMessage(exit)}
	}
	return tr.result(outcome)
}

func killedMessage(exit adapters.Exit) string {
	message := fmt.Sprintf("the agent was killed by %s, which vigil did not send", exit.Signal)
	if words := oneLine(exit.Stderr); words != "" {
		message += ": " + words
	}
	return message
}
