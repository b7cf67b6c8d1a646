package main

import (
	"errors"
	"maps"
	"os"

	"github.com/vigil/vigil/dashboard"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/operator"
)

// newOperator comes before any process is started, so it is where the
// dashboard's token is taken out of what they inherit.
func (a *app) newOperator(configFile string) (operator.Operator, error) {
	env := maps.Clone(a.env)
	delete(env, dashboard.TokenVariable)
	spawner, err := newSpawner()
	return operator.Operator{Registry: registry, Env: env, Spawner: spawner, ConfigFile: configFile}, errors.Join(err, os.Unsetenv(dashboard.TokenVariable))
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
