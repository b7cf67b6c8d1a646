package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
)

const forceUsage = "remove unpublished work too, and the only copy of your own; a live run is never removed"

// withRemover gives use every run, and a way to remove one and say so.
func (a *app) withRemover(request operator.Removal, use func(home *runtree.Home, runs []view.Summary, remove func(id string) error) error) error {
	op, home, err := a.openOperatorAndHome()
	if err != nil {
		return err
	}
	defer home.Close()
	remover, err := op.NewRemover(home, request)
	if err != nil {
		return err
	}
	err = use(home, remover.Runs, func(id string) error {
		if err := remover.Remove(context.Background(), id); err != nil {
			return asUsage(err)
		}
		if slices.ContainsFunc(remover.Runs, func(run view.Summary) bool { return run.ID == id && run.Stored }) {
			id += ", here and in its store"
		}
		if request.DryRun {
			a.out.Say(view.Plain, "Would remove run %s.", id)
		} else {
			a.out.Say(view.Plain, "Removed run %s.", id)
		}
		return nil
	})
	return errors.Join(err, remover.Finish(context.Background()))
}

func rmCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	force := flags.Bool("force", false, forceUsage)
	return func(args []string) error {
		if len(args) == 0 {
			return usagef("give the ids of the runs; vigil list shows them, and vigil prune removes the old ones")
		}
		return a.withRemover(operator.Removal{Force: *force}, func(home *runtree.Home, _ []view.Summary, remove func(string) error) error {
			// Every id is looked up first, so that a slip removes nothing, and a short one cannot come to mean another run.
			var ids []string
			for _, arg := range args {
				id, err := findID(home, arg)
				if err != nil {
					return err
				} else if !slices.Contains(ids, id) {
					ids = append(ids, id)
				}
			}
			var refusals []error
			for _, id := range ids {
				refusals = append(refusals, remove(id))
			}
			return errors.Join(refusals...)
		})
	}
}

func pruneCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var request operator.Removal
	olderThan := flags.String("older-than", "", "remove the runs that have done nothing for `DURATION`, such as 30d")
	flags.BoolVar(&request.Force, "force", false, forceUsage)
	flags.BoolVar(&request.DryRun, "dry-run", false, "say what would be removed, and remove nothing")
	return func(args []string) error {
		age, err := config.Age(*olderThan)
		if err != nil || len(args) > 0 {
			return usagef("say how old a run must be, with a unit, as in: vigil prune --older-than 30d")
		}
		request.Before = time.Now().Add(-age)
		return a.withRemover(request, func(_ *runtree.Home, runs []view.Summary, remove func(string) error) error {
			var failures []error
			old := 0
			for _, run := range runs {
				if run.Status == state.Damaged {
					a.out.Say(view.Warning, "Kept: run %s is damaged, so its age is unknown; remove it with: vigil rm %s --force", run.ID, run.ID)
				} else if run.UpdatedAt.Before(request.Before) {
					old++
					err := remove(run.ID)
					if _, refused := errors.AsType[usageError](err); refused {
						a.out.Say(view.Warning, "Kept: %v", err)
					} else {
						failures = append(failures, err)
					}
				}
			}
			if old == 0 {
				a.out.Say(view.Plain, "No run is that old.")
			}
			return errors.Join(failures...)
		})
	}
}
