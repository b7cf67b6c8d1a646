package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/vigil/vigil/cmd/vigil/internal/console"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/operator"
)

// Steps and the death of a process show only by polling. The end of a run is
// looked for more often, as its processes take an instant to go.
const (
	followPoll = 250 * time.Millisecond
	endingPoll = 5 * time.Millisecond
)

// catchSignals is called before a run starts, so that no Ctrl-C is missed. SIGHUP still ends this process alone.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	return signals
}

type follower struct {
	*app
	operator   operator.Operator
	run        *runtree.Run
	interrupts int
	// asked is the gate that typed lines are an answer to.
	asked *state.Gate
	// problems carries the errors of commands sent in the background.
	problems chan error
}

// follow shows the run until it is down, and turns how it ended into an exit code.
func (a *app) follow(run *runtree.Run, started operator.Started, o startOptions, signals <-chan os.Signal) error {
	if o.detach {
		a.out.Say(view.Plain, "%s", run.ID())
		a.log.Say(view.Plain, "To watch: vigil logs -f %s", run.ID())
		return nil
	}
	op, err := a.newOperator("")
	if err != nil {
		return err
	}
	f := &follower{app: a, operator: op, run: run, problems: make(chan error, 8)}
	narrator := console.NewNarrator(a.log, run)
	narrator.After = started.After
	seen, err := f.untilDown(narrator, o.noWait, signals)
	// Publishing may send the run back to work, to catch up with its pull request.
	for failed := false; err == nil && seen.Publish && seen.PublishDue() && !failed; {
		before := seen.Seq
		failed = op.PublishIfDue(context.Background(), run) != nil // The journal has the error.
		seen, err = f.untilDown(narrator, o.noWait, signals)
		failed = failed || seen.Seq == before
	}
	narrator.Close()
	if err != nil {
		return err
	}
	if seen.Status == state.Interrupted {
		if err := errors.Join(supervisor.CleanUp(context.Background(), run), op.EndChildren(context.Background(), run, state.Interrupt)); err != nil {
			return err
		}
	}
	a.log.Say(view.Plain, "")
	a.out.Status(seen)
	if !seen.Alive() {
		supervisor.AwaitNotices(run)
	}
	if seen.Publish && seen.PublishDue() {
		return exitCode(view.ExitFailed)
	} else if seen.ExitCode == view.ExitProven {
		return nil
	}
	return exitCode(seen.ExitCode)
}

func (f *follower) untilDown(narrator *console.Narrator, noWait bool, signals <-chan os.Signal) (runtree.Observation, error) {
	watch := f.run.WatchJournal(followPoll)
	defer watch.Close()
	var typed <-chan string
	if !noWait {
		typed = f.typedLines()
	}
	for {
		seen, err := narrator.CatchUp()
		if err != nil || isDown(seen) {
			return seen, err
		}
		if workerStaysAtGate := seen.Status == state.Waiting && !seen.NoWait; noWait && workerStaysAtGate {
			return seen, err
		}
		if typed != nil && seen.Gates.Open != nil && (f.asked == nil || f.asked.ID != seen.Gates.Open.ID) {
			f.log.Say(view.Strong, "%s", view.FormOf(seen.ID, seen.Gates.Open).Invitation())
		}
		f.asked = seen.Gates.Open
		narrator.ShowLive(seen)
		var soon <-chan time.Time
		if !seen.NeedsWorker() && seen.Status != state.Queued {
			soon = time.After(endingPoll)
		}
		select {
		case <-watch.C:
		case <-soon:
		case err := <-f.problems:
			f.log.Say(view.Bad, "%v", err)
		case received := <-signals:
			// A queued run has nothing to interrupt, and keeps its place.
			if seen.Status == state.Queued && received != os.Interrupt {
				return seen, nil
			}
			f.forwardSignal(received)
		case line := <-typed:
			f.answerTyped(strings.TrimSpace(line))
		}
	}
}

// isDown reports a run that has no process, and is not queued for one.
func isDown(seen runtree.Observation) bool { return !seen.Alive() && seen.Status != state.Queued }

func (f *follower) forwardSignal(received os.Signal) {
	verb := state.Interrupt
	if received == os.Interrupt {
		verb = state.Abort
		f.interrupts++
		if f.interrupts == 1 {
			verb = state.Stop
			f.log.Say(view.Warning, "Stopping. Ctrl-C again aborts.")
		}
	}
	f.inBackground(func() error {
		_, err := f.operator.End(context.Background(), f.run, verb, "")
		return err
	})
}

func (f *follower) inBackground(send func() error) {
	go func() {
		if err := send(); err != nil {
			f.problems <- err
		}
	}()
}

// typedLines is nil without a terminal. It reads all along, so that a key
// pressed at bedtime cannot answer a gate that opens at night.
func (a *app) typedLines() <-chan string {
	if !isTerminal(a.stdin) {
		return nil
	}
	readInBackgroundFails()
	lines := make(chan string)
	go func() {
		for scanner := bufio.NewScanner(a.stdin); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (f *follower) answerTyped(line string) {
	if gate := f.asked; gate != nil && line != "" {
		f.inBackground(func() error {
			_, err := f.operator.Answer(context.Background(), f.run, operator.Answer{Gate: gate.ID, Text: line, Typed: true})
			return err
		})
	}
}
