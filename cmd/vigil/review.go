package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
)

func wholeNumber(target **int) func(string) error {
	return func(text string) error {
		n, err := strconv.Atoi(text)
		*target = &n
		if err != nil {
			return errors.New("give a whole number")
		}
		return nil
	}
}

func pointFlags(flags *pflag.FlagSet, round, checkpoint string) *operator.Point {
	var point operator.Point
	flags.Func("round", round, wholeNumber(&point.Round))
	flags.Func("checkpoint", checkpoint, wholeNumber(&point.Checkpoint))
	return &point
}

// asOperator makes a command out of one that acts on a run.
func (a *app) asOperator(do func(context.Context, operator.Operator, *runtree.Run) error) func([]string) error {
	return a.onRun(false, func(run *runtree.Run, _ []string) error {
		op, err := a.newOperator("")
		if err != nil {
			return err
		}
		return do(context.Background(), op, run)
	})
}

func diffCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	point := pointFlags(flags, "show only what round `N` changed", "compare the start with checkpoint `N`, not with the latest")
	stat := flags.Bool("stat", false, "list the files with their counts of lines, in place of the patch")
	return a.onRun(true, func(run *runtree.Run, paths []string) error {
		op, err := a.newOperator("")
		if err != nil {
			return err
		}
		forPerson, ctx, request := isTerminal(a.stdout), context.Background(), operator.Comparison{Point: *point, Paths: paths}
		if *stat {
			files, err := op.DiffStat(ctx, run, request)
			if err == nil {
				a.out.Stat(files)
			}
			return err
		}
		ignored, err := op.Diff(ctx, run, request, !forPerson, func(patch *bufio.Reader) error {
			if forPerson {
				return a.out.Patch(patch)
			}
			_, err := io.Copy(a.stdout, patch)
			return err
		})
		a.log.Items(view.Warning, "These became ignored, so the patch says nothing of them:", ignored)
		return err
	})
}

func restoreCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	point := pointFlags(flags, "go back to the end of round `N`; 0 is the start", "go back to checkpoint `N`")
	ignored := flags.Bool("ignored", false, "bring back your ignored files as the run found them; alone, it leaves the run's work and its proof as they are")
	return a.asOperator(func(ctx context.Context, op operator.Operator, run *runtree.Run) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		done, err := op.Restore(ctx, run, *point, *ignored)
		steps := done.Steps(run)
		// The error says how the workspace stands.
		if err != nil && (done.Record != nil || len(done.Ignored) == 0) {
			steps = steps[1:]
		}
		for _, step := range steps {
			a.out.Step(step)
		}
		if err == nil && done.Record != nil {
			a.out.Say(view.Strong, "To undo: vigil restore %s --checkpoint %d", run.ID(), done.Record.Kept.N)
		}
		return err
	})
}
