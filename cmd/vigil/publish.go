package main

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
)

func publishCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var request operator.Publishing
	flags.BoolVar(&request.PullRequest, "pr", false, "also open a pull request, through gh")
	flags.BoolVar(&request.Draft, "draft", false, "open the pull request as a draft")
	flags.BoolVar(&request.Follow, "follow", false, "leave the pull request with vigil serve, which deals with its CI and its reviews")
	flags.StringVar(&request.Branch, "branch", "", "push to the branch `NAME`, in place of vigil/ID")
	flags.BoolVar(&request.Force, "force", false, "publish the best checkpoint of a run that is not proven; a push is never forced")
	flags.Func("checkpoint", "with --force, publish checkpoint `N` in place of the run's best", wholeNumber(&request.Checkpoint))
	yes := flags.BoolP("yes", "y", false, "do not ask first, even on a terminal")
	dryRun := flags.Bool("dry-run", false, "show the plan, and do nothing")
	return a.asOperator(func(ctx context.Context, op operator.Operator, run *runtree.Run) error {
		request.Checking = func() {
			a.log.Say(view.Plain, "The commit does not have just the files that were proven, so the checks run on it first.")
		}
		if flags.Changed("branch") && request.Branch == "" {
			return usagef("--branch needs a name, and is empty")
		}
		for {
			if again, err := a.publish(ctx, op, run, request, *dryRun, *yes); err != nil || !again {
				return err
			}
		}
	})
}

// publish asks to be called again once a run has caught up with its pull request.
func (a *app) publish(ctx context.Context, op operator.Operator, run *runtree.Run, request operator.Publishing, dryRun, yes bool) (again bool, _ error) {
	planning, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	plan, err := op.PlanPublication(planning, run, request)
	stop()
	before, readErr := run.Observe()
	if err := cmp.Or(err, readErr); err != nil {
		return false, err
	}
	if a.warn(plan.Warnings); plan.Idle() {
		a.out.Say(view.Plain, "Nothing to do. %s", view.Published(before.State))
		return false, nil
	}
	for _, step := range plan.Steps() {
		a.out.Step(step)
	}
	if dryRun {
		return false, nil
	} else if !yes && a.interactive() && !a.confirm("Go ahead? Type y or n.") {
		return false, usagef("nothing was published")
	} else if err := op.Publish(ctx, run, plan); err != nil {
		return false, err
	} else if plan.CatchUp != nil {
		// Nothing is read from the terminal meanwhile, as the next plan is to be confirmed there.
		defer signal.Reset(os.Interrupt, syscall.SIGTERM)
		return true, a.follow(run, operator.Started{After: before.Seq}, startOptions{noWait: true}, catchSignals())
	}
	seen, err := run.Observe()
	if err == nil {
		a.out.Say(view.Good, "%s", view.Published(seen.State))
	}
	if err == nil && plan.Follow {
		a.out.Say(view.Plain, "%s To end that: vigil stop %s", view.Following(seen.State), seen.ID)
	}
	return false, err
}

func (a *app) confirm(question string) bool {
	a.out.Say(view.Strong, "%s", question)
	line, _ := bufio.NewReader(a.stdin).ReadString('\n')
	return isYes(line)
}

func isYes(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	return line == "y" || line == "yes"
}
