package main

import (
	"bufio"
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/vigil/vigil/internal/console"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/operator"
)

// Steps and the death of a process show only by polling. The end of a run is
// looked for more often, as its processes take an instant to go.
const (
	followPoll = 250 * time.Millisecond
	endingPoll = 5 * time.Millisecond
)

// catchSignals comes before a run starts, so that no Ctrl-C finds it unwatched.
// A hang-up is left to end this process alone.
func catchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	return signals
}

type follower struct {
	*app
	run        *runtree.Run
	interrupts int
	// asked is the gate that typed lines are an answer to.
	asked *runtree.Gate
	// problems carries the errors of commands sent in the background.
	problems chan error
}

// follow shows the run from its launch until it comes to rest, and turns how it ended into an exit code.
func (a *app) follow(run *runtree.Run, launch operator.Launch, o launchOptions, signals <-chan os.Signal) error {
	if o.detach {
		a.out.Say(console.Plain, "%s", run.ID())
		a.log.Say(console.Plain, "To watch: vigil logs -f %s", run.ID())
		return nil
	}
	f := &follower{app: a, run: run, problems: make(chan error, 8)}
	narrator := console.NewNarrator(a.log, run)
	if narrator.After = launch.After; launch.Reader != nil {
		narrator.TakeOver(launch.Reader, launch.Offset)
	}
	view, err := f.untilRest(narrator, o.noWait, signals)
	narrator.Close()
	if err != nil {
		return err
	}
	if view.Status == runtree.Interrupted {
		if err := supervisor.Settle(context.Background(), run); err != nil {
			return err
		}
	}
	a.log.Say(console.Plain, "")
	a.out.Status(view)
	if !view.Alive() {
		supervisor.AwaitNotices(run)
	}
	switch view.Status {
	case runtree.Completed:
		return nil
	case runtree.Failed:
		return exitCode(exitFailed)
	}
	return exitCode(exitUnproven)
}

func (f *follower) untilRest(narrator *console.Narrator, noWait bool, signals <-chan os.Signal) (runtree.View, error) {
	watch := f.run.WatchJournal(followPoll)
	defer watch.Close()
	var typed <-chan string
	if !noWait {
		typed = f.typedLines()
	}
	for {
		view, err := narrator.CatchUp()
		if err != nil || !view.Alive() && view.Status != runtree.Queued || noWait && view.Status == runtree.Waiting && !view.NoWait {
			return view, err
		}
		if typed != nil && view.Gate != nil && (f.asked == nil || f.asked.ID != view.Gate.ID) {
			f.log.Say(console.Strong, "%s", invitation(view.Gate))
		}
		f.asked = view.Gate
		narrator.ShowLive(view)
		var soon <-chan time.Time
		if !view.NeedsWorker() && view.Status != runtree.Queued {
			soon = time.After(endingPoll)
		}
		select {
		case <-watch.C:
		case <-soon:
		case err := <-f.problems:
			f.log.Say(console.Bad, "%v", err)
		case received := <-signals:
			// A queued run has nothing to interrupt, and keeps its place.
			if view.Status == runtree.Queued && received != os.Interrupt {
				return view, nil
			}
			f.passOn(received)
		case line := <-typed:
			f.answerTyped(strings.TrimSpace(line))
		}
	}
}

func (f *follower) passOn(received os.Signal) {
	verb := runtree.Interrupt
	if received == os.Interrupt {
		verb = runtree.Abort
		if f.interrupts++; f.interrupts == 1 {
			verb = runtree.Stop
			f.log.Say(console.Warning, "Stopping. Ctrl-C again aborts.")
		}
	}
	f.inBackground(func() error { return supervisor.Send(context.Background(), f.run, runtree.Command{Verb: verb}) })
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

func invitation(gate *runtree.Gate) string {
	switch gate.Kind {
	case runtree.QuestionGate:
		return "Or type your answer here. Ctrl-C stops the run."
	case runtree.ToolGate:
		return "Or type here: y to let it run, n to refuse it, or what to do instead."
	case runtree.ConfirmGate:
		return "Or type here: y to complete, n to stop, or what else to do."
	}
	return "Or type here: y to go on, n to stop, or an instruction to go on with."
}

func (f *follower) answerTyped(line string) {
	gate := f.asked
	if gate == nil || line == "" {
		return
	}
	command := readConsent(gate, runtree.Command{Gate: gate.ID, Text: line})
	switch {
	case command.Text == "":
	case gate.Kind == runtree.ToolGate:
		command.Deny = true
	case gate.Kind == runtree.ConfirmGate:
		f.inBackground(func() error {
			return supervisor.Send(context.Background(), f.run, runtree.Command{Verb: runtree.Tell, Text: line})
		})
		return
	}
	f.inBackground(func() error {
		view, err := f.run.Observe()
		if err == nil {
			_, err = f.answer(view, command)
		}
		return err
	})
}
