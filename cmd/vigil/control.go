package main

import (
	"cmp"
	"context"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
)

func stopCommand(a *app, _ *pflag.FlagSet) func([]string) error  { return a.endCommand(state.Stop) }
func abortCommand(a *app, _ *pflag.FlagSet) func([]string) error { return a.endCommand(state.Abort) }

func (a *app) endCommand(verb state.Verb) func([]string) error {
	return a.asOperator(func(ctx context.Context, op operator.Operator, run *runtree.Run) error {
		before, _ := run.Observe() // Ending it reports the error.
		if before.State != nil && before.HeldElsewhere() {
			a.log.Say(view.Faint, "Waiting for machine %s, which has the run.", before.Machine())
		}
		sent, err := op.End(ctx, run, verb, "")
		if err != nil {
			return err
		}
		seen, err := run.Observe()
		switch {
		case err != nil:
		case sent && before.State != nil && before.Status == state.Completed:
			a.out.Say(view.Plain, "Run %s is %s. Nothing more is published or followed up until you publish it again.", seen.ID, seen.Standing.Label)
		case sent && seen.Parent != nil:
			a.out.Say(view.Plain, "Run %s is %s, and its work is kept. Run %s parks the task, and its manager decides what becomes of it.", seen.ID, seen.Standing.Label, seen.Parent.Run)
		case sent:
			a.out.Say(view.Plain, "Run %s is %s, and its work is kept. To go on: vigil resume %[1]s", seen.ID, seen.Standing.Label)
		default:
			a.out.Say(view.Plain, "Run %s has ended already: it is %s.", seen.ID, seen.Standing.Label)
		}
		return err
	})
}

func archiveCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	undo := flags.Bool("undo", false, "bring the run back")
	return a.asOperator(func(ctx context.Context, op operator.Operator, run *runtree.Run) error {
		err := op.Archive(ctx, run, !*undo)
		if err == nil {
			a.out.Say(view.Plain, "Run %s is %s.", run.ID(), map[bool]string{false: "archived, and all of it is kept", true: "listed again"}[*undo])
		}
		return err
	})
}

func tellCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	withdraw := flags.Bool("withdraw", false, "take back the earlier instruction that has these words")
	return a.withText("instruction", func(op operator.Operator, run *runtree.Run, text string) error {
		if *withdraw {
			err := op.Withdraw(context.Background(), run, text, "")
			if err == nil {
				a.out.Say(view.Plain, "Withdrawn. No role of run %s sees it from the next episode on.", run.ID())
			}
			return err
		}
		if err := op.Tell(context.Background(), run, text, ""); err != nil {
			return err
		}
		seen, err := run.Observe()
		switch {
		case err != nil:
			return err
		case seen.AtToolGate():
			a.out.Say(view.Plain, "Recorded. Run %s still waits at its tool gate: vigil answer %s --gate %s", seen.ID, seen.ID, seen.Gates.Open.ID)
		case seen.Gates.Open != nil:
			a.out.Say(view.Plain, "Recorded. Run %s still waits at its %s gate: vigil answer %s", seen.ID, seen.Gates.Open.Kind, seen.ID)
		case seen.Status.Ended() && seen.Parent != nil:
			a.out.Say(view.Plain, "Recorded, but this task is %s. To reach its manager: vigil tell %s TEXT", seen.Standing.Label, seen.Parent.Run)
		case seen.Status.Ended():
			a.out.Say(view.Plain, "Recorded. Run %s is %s, so it applies on: vigil resume %s", seen.ID, seen.Standing.Label, seen.ID)
		default:
			a.out.Say(view.Plain, "Recorded. Every role of run %s sees it from the next episode on.", seen.ID)
		}
		return nil
	})
}

func answerCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	gate := flags.String("gate", "", "answer only if gate `G` is the one that is open; a tool gate needs this")
	deny := flags.Bool("deny", false, "say no, which refuses a tool call and at any other gate stops the run")
	always := flags.Bool("always", false, "approve this very tool call for the rest of the run")
	again := flags.Bool("again", false, "only try a check that could not start once more")
	return a.withText("answer", func(op operator.Operator, run *runtree.Run, text string) error {
		switch effect, err := op.Answer(context.Background(), run, operator.Answer{Gate: *gate, Deny: *deny, Always: *always, Again: *again, Text: text}); {
		case err != nil:
			return err
		case effect == operator.Passed:
			a.out.Say(view.Plain, "Answered. To watch: vigil logs -f %s", run.ID())
		case effect == operator.CallRefused:
			a.out.Say(view.Plain, "Denied. Run %s goes on without that call.", run.ID())
		default:
			a.out.Say(view.Plain, "Denied. Run %s is stopped, and its work is kept.", run.ID())
		}
		return nil
	})
}

// withText makes a command out of one that sends a run some text.
func (a *app) withText(what string, do func(operator.Operator, *runtree.Run, string) error) func([]string) error {
	return a.onRun(true, func(run *runtree.Run, words []string) error {
		text, err := a.readText(what, words)
		op, opErr := a.newOperator("")
		if err := cmp.Or(err, opErr); err != nil {
			return err
		}
		return do(op, run, text)
	})
}
