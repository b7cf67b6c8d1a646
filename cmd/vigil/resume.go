package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor/operator"
)

func resumeCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var o startOptions
	rounds := flags.Int("rounds", 0, "allow at most `N` more rounds, whatever the limit was")
	flags.BoolVar(&o.overrides.RereadServices, "reread-services", false, "replace the run's services by those that the config files now declare")
	o.register(flags, false)
	flags.Lookup("check").Usage = "replace the run's checks by this shell command (repeatable)"
	return a.onRun(true, func(run *runtree.Run, words []string) error {
		followUp, err := a.readText("follow-up", words)
		if err != nil {
			return err
		}
		op, err := a.newOperator(o.configFile)
		if err != nil {
			return err
		}
		request := operator.Resumption{FollowUp: followUp, NoWait: o.noWait, Overrides: o.overrides}
		if flags.Changed("rounds") {
			request.Rounds = rounds
		}
		signals := catchSignals()
		started, err := op.Resume(context.Background(), run, request)
		if err != nil {
			return err
		}
		a.announce(run, started)
		return a.follow(run, started, o, signals)
	})
}
