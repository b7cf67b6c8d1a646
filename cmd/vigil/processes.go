package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/vigil/vigil/cmd/vigil/internal/demo"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/harness"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/fleet"
	"github.com/vigil/vigil/supervisor/notify"
)

// The commands by which vigil starts itself. They are not for people.
const (
	superviseName = "_supervise"
	workName      = "_work"
	notifyName    = "_notify"
	agentName     = "_scripted-agent"
)

func newSpawner() (supervisor.Spawner, error) {
	return supervisor.Spawner{Supervisor: []string{superviseName}, Worker: []string{workName}, Notifier: []string{notifyName}}, proc.HoldOwnProgram()
}

func (a *app) runOwnProcess(name string, args []string) error {
	if name == agentName {
		return exitCode(fakecli.Main(args, a.stdin, a.stdout, os.Stderr))
	}
	if name == demo.BenchmarkCommand {
		return demo.Benchmark(a.stdout)
	}
	ctx, stop, err := proc.NotifyEnd()
	if err != nil {
		return err
	}
	defer stop()
	if name == bridgeName {
		return exitCode(bridge(ctx, args, a.stdin, a.stdout, os.Stderr))
	}
	if name == fleet.ShiftCommand || name == fleet.CallsCommand {
		return a.forFleet(ctx, name, args)
	}
	if len(args) != 2 {
		return usagef("%s is for vigil's own use", name)
	}
	op, err := a.newOperator("")
	if err != nil {
		return err
	}
	spawner := op.Spawner
	// Where orphans cannot be adopted, the run's marker finds them.
	if err := proc.Adopt(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	home, err := runtree.OpenHome(args[0])
	if err != nil {
		return err
	}
	defer home.Close()
	run, err := home.Open(args[1])
	if err != nil {
		return err
	}
	defer run.Close()
	if name == notifyName {
		return notify.Follow(ctx, run, a.env, os.Stderr)
	}
	if name == workName {
		err := harness.Work(ctx, run, harness.Options{Registry: registry, Env: a.env, Children: spawner})
		if errors.Is(err, runtree.ErrDamaged) || errors.Is(err, runtree.ErrGone) {
			a.log.Say(view.Plain, "vigil: %v", err)
			return exitCode(supervisor.ExitUnreadable)
		} else if errors.Is(err, harness.ErrAway) {
			return exitCode(supervisor.ExitAway)
		}
		return err
	}
	if err := spawner.Supervise(ctx, run); err != nil || ctx.Err() != nil || run.Gone() {
		return err
	}
	// A supervisor that gave up on its worker has written the run's end itself.
	return errors.Join(spawner.Settle(ctx, run), op.PublishPatiently(ctx, run))
}

// forFleet does what vigil-fleet asks of this machine, given a store and a task queue, and prints the result as JSON.
func (a *app) forFleet(ctx context.Context, name string, args []string) error {
	op, home, err := a.openOperatorAndHome()
	if err != nil {
		return err
	}
	defer home.Close()
	if name == fleet.ShiftCommand && len(args) == 3 {
		end, err := op.Shift(ctx, home, args[0], args[1], args[2])
		return cmp.Or(err, a.printJSON(end))
	} else if name == fleet.ShiftCommand || len(args) != 2 {
		return usagef("%s is for vigil-fleet's use", name)
	}
	store, err := op.OpenStore(home, args[0])
	if err != nil {
		return err
	}
	calls, err := store.Calls(ctx, args[1], "")
	return cmp.Or(err, a.printJSON(calls))
}
