package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/vigil/vigil/dashboard"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
)

// newOperator comes before any process is started, so it is where the
// dashboard's token is taken out of what they inherit.
func (a *app) newOperator(configFile string) (operator.Operator, error) {
	env := maps.Clone(a.env)
	delete(env, dashboard.TokenVariable)
	spawner, err := newSpawner()
	op := operator.Operator{Registry: registry, Env: env, Spawner: spawner, ConfigFile: configFile}
	op.Spawner.Machine = op
	return op, errors.Join(err, os.Unsetenv(dashboard.TokenVariable))
}

func (a *app) openHome() (*runtree.Home, error) {
	dir, err := config.StateDir(a.env)
	if err != nil {
		return nil, usageError{err}
	}
	home, err := runtree.OpenHome(dir)
	if err != nil {
		return nil, usagef("%w; set VIGIL_HOME to a directory that you can write", err)
	}
	return home, nil
}

// openOperatorAndHome is for a command that has nothing to refuse before the state directory is made. The caller closes it.
func (a *app) openOperatorAndHome() (operator.Operator, *runtree.Home, error) {
	op, err := a.newOperator("")
	if err != nil {
		return op, nil, err
	}
	home, err := a.openHome()
	return op, home, err
}

// onRun makes a command out of one that takes a run, and then text if it says so.
func (a *app) onRun(takesText bool, do func(run *runtree.Run, words []string) error) func([]string) error {
	return func(args []string) error {
		if len(args) == 0 {
			return usagef("which run? Give its id; vigil list shows them")
		} else if len(args) > 1 && !takesText {
			return usagef("give one run id, and nothing after it")
		}
		home, err := a.openHome()
		if err != nil {
			return err
		}
		defer home.Close()
		id, err := findID(home, args[0])
		if err != nil {
			return err
		}
		run, err := home.Open(id)
		if err != nil {
			return asUsage(err)
		}
		defer run.Close()
		a.refresh(run)
		return asUsage(do(run, args[1:]))
	}
}

func findID(home *runtree.Home, prefix string) (string, error) {
	id, err := home.FindID(prefix)
	if errors.Is(err, runtree.ErrNotFound) || errors.Is(err, runtree.ErrAmbiguous) {
		return "", usagef("%w; vigil list shows the ids", err)
	}
	return id, err
}

// refresh brings a stored run up to date. What is known here is still worth showing if that fails.
func (a *app) refresh(run *runtree.Run) {
	if run.Spec().Store == nil {
		return
	}
	op, err := a.newOperator("")
	if err == nil {
		err = op.Refresh(context.Background(), run)
	}
	a.warnOfStale(err)
}

func (a *app) warnOfStale(err error) {
	if err != nil {
		a.warn([]string{"this may be out of date, as " + err.Error()})
	}
}

// listRuns first asks their stores about those that may have gone on elsewhere.
func (a *app) listRuns(home *runtree.Home) ([]view.Summary, error) {
	runs, err := home.List()
	if err != nil || !slices.ContainsFunc(runs, func(run view.Summary) bool { return run.Stored }) {
		return runs, err
	}
	op, err := a.newOperator("")
	if err != nil {
		return nil, err
	}
	refreshed, err := op.RefreshAll(context.Background(), home, runs)
	if a.warnOfStale(err); !refreshed {
		return runs, nil
	}
	return home.List()
}
