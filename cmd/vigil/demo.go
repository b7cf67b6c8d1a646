package main

import (
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/cmd/vigil/internal/demo"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

const offerTimeout = 20 * time.Second

func demoCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	metric := flags.Bool("metric", false, "show a run that improves a number")
	parallel := flags.Bool("parallel", false, "show a backlog that is split, and lands on one branch")
	return func([]string) error {
		if *metric && *parallel {
			return usagef("give --parallel or --metric, not both")
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		show := demo.Rename()
		if *metric {
			show = demo.Chase(self)
		} else if *parallel {
			show = demo.Backlog()
		}
		stage, err := show.Prepare([]string{self, agentName}, registry[0].Traits().Name)
		if err == nil && *parallel {
			err = stage.Commit(a.env)
		}
		if err != nil {
			return err
		}
		state, err := config.StateDir(a.env)
		if err != nil {
			state = stage.State
		}
		// Neither the account's settings nor its keys have any part in the demo.
		a.env = agentenv.System(a.env)
		a.env["HOME"], a.env["VIGIL_HOME"] = stage.Home, state
		os.Clearenv()
		for name, value := range a.env {
			if err := os.Setenv(name, value); err != nil {
				return err
			}
		}

		a.log.Say(view.Warning, "This is a demo. The agent is scripted: no model is called and nothing is billed.\n"+
			"The processes, file edits, checks and checkpoints are real. %s\n", show.Preface)
		a.log.Say(view.Plain, "Task: %s\n", show.Task)
		id := "demo-" + runtree.NewID(time.Now())
		options := runOptions{id: id, workspace: stage.Workspace, startOptions: startOptions{configFile: stage.Config, noWait: true}}
		if err := a.startRun(options, show.Task); err != nil {
			return asUsage(err)
		}
		a.out.Say(view.Warning, "\n%s", show.Epilogue)
		a.out.Say(view.Plain, "To look back: vigil logs -v %s\nWith a real agent, in your project: %s", id, show.Example)
		return a.offerDashboard(id)
	}
}

// offerDashboard takes silence for a no, so that the demo ends even on a terminal that nobody is at.
func (a *app) offerDashboard(id string) error {
	a.out.Say(view.Plain, "To see it in the dashboard: vigil serve")
	if !a.interactive() {
		return nil
	}
	// The run's handler is still in place, and would swallow a Ctrl-C.
	signals := catchSignals()
	a.out.Say(view.Strong, "Serve it now? [y/N]")
	select {
	case line := <-a.typedLines():
		if !isYes(line) {
			return nil
		}
	case <-signals:
		return nil
	case <-time.After(offerTimeout):
		return nil
	}
	op, home, err := a.openOperatorAndHome()
	if err != nil {
		return err
	}
	defer home.Close()
	page, err := a.listen(op, home, config.Serve{Listen: anyLocalPort})
	if err != nil {
		return err
	}
	defer a.serveOneRun(page, id)()
	a.log.Say(view.Plain, "It stays up until Ctrl-C.")
	<-signals
	return nil
}
