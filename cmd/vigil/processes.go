package main

import (
	"errors"
	"os"

	"github.com/vigil/vigil/cmd/vigil/internal/demo"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/harness"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/notify"
	"github.com/vigil/vigil/supervisor/operator"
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
	if len(args) != 2 {
		return usagef("%s is for vigil's own use", name)
	}
	spawner, err := newSpawner()
	if err != nil {
		return err
	}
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
		}
		return err
	}
	if err := spawner.Supervise(ctx, run); err != nil || ctx.Err() != nil || run.Gone() {
		return err
	}
	return operator.Operator{Registry: registry, Env: a.env, Spawner: spawner}.PublishPatiently(ctx, run)
}
