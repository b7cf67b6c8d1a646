package main

import (
	"cmp"
	"context"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/internal/console"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/operator"
)

func stopCommand(a *app, _ *pflag.FlagSet) func([]string) error  { return a.ender(runtree.Stop) }
func abortCommand(a *app, _ *pflag.FlagSet) func([]string) error { return a.ender(runtree.Abort) }

func (a *app) ender(verb runtree.Verb) func([]string) error {
	return a.onRun(false, func(run *runtree.Run, _ []string) error {
		view, err := run.Observe()
		if err != nil {
			return err
		}
		if operator.AtRest(view) {
			a.out.Say(console.Plain, "Run %s has ended already: it is %s.", view.ID, view.Status)
			return nil
		}
		if err := supervisor.Send(context.Background(), run, runtree.Command{Verb: verb}); err != nil {
			return err
		}
		if view, err = run.Observe(); err == nil {
			a.out.Say(console.Plain, "Run %s is %s, and its work is kept. To go on: vigil resume %s", view.ID, view.Status, view.ID)
		}
		return err
	})
}

func tellCommand(a *app, _ *pflag.FlagSet) func([]string) error {
	return a.onRun(true, func(run *runtree.Run, words []string) error {
		text, err := a.readText("instruction", words)
		if err != nil {
			return err
		}
		op, err := a.newOperator("")
		if err != nil {
			return err
		}
		if err := op.Tell(context.Background(), run, runtree.Command{Text: text}); err != nil {
			return err
		}
		view, err := run.Observe()
		switch {
		case err != nil:
			return err
		case view.AtToolGate():
			a.out.Say(console.Plain, "Recorded. Run %s still waits at its tool gate: vigil answer %s --gate %s", view.ID, view.ID, view.Gate.ID)
		case view.Gate != nil:
			a.out.Say(console.Plain, "Recorded. Run %s still waits at its %s gate: vigil answer %s", view.ID, view.Gate.Kind, view.ID)
		case view.Status.Ended():
			a.out.Say(console.Plain, "Recorded. Run %s is %s, so it applies on: vigil resume %s", view.ID, view.Status, view.ID)
		default:
			a.out.Say(console.Plain, "Recorded. Every role of run %s sees it from the next episode on.", view.ID)
		}
		return nil
	})
}

func answerCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	gate := flags.String("gate", "", "answer only if gate `G` is the one that is open; a tool gate needs this")
	deny := flags.Bool("deny", false, "say no, which refuses a tool call and at any other gate stops the run")
	return a.onRun(true, func(run *runtree.Run, words []string) error {
		text, err := a.readText("answer", words)
		if err != nil {
			return err
		}
		view, err := run.Observe()
		if err != nil {
			return err
		}
		command := runtree.Command{Gate: *gate, Deny: *deny, Text: text}
		if open := view.Gate; open != nil && cmp.Or(*gate, open.ID) == open.ID {
			command = readConsent(open, command)
			if err := vetConsent(run.ID(), open, command); err != nil {
				return err
			}
		}
		kind, err := a.answer(view, command)
		switch {
		case err != nil:
			return err
		case !command.Deny:
			a.out.Say(console.Plain, "Answered. To watch: vigil logs -f %s", run.ID())
		case kind == runtree.ToolGate:
			a.out.Say(console.Plain, "Denied. Run %s goes on without that call.", run.ID())
		default:
			a.out.Say(console.Plain, "Denied. Run %s is stopped, and its work is kept.", run.ID())
		}
		return nil
	})
}

func (a *app) answer(view runtree.View, command runtree.Command) (runtree.GateKind, error) {
	op, err := a.newOperator("")
	if err != nil {
		return "", err
	}
	return op.Answer(context.Background(), view, command)
}
