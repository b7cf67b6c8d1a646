package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/cmd/vigil/internal/doctor"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree/view"
)

func doctorCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	asJSON := flags.Bool("json", false, "print one JSON object")
	live := flags.Bool("live", false, "also send one tiny prompt per role and fallback, which is paid for, run the checks, and send a test notification")
	checks := flags.StringArray("check", nil, "run `COMMAND` as a run would; if it fails, run it in your own environment too, and find what differs (repeatable)")
	workspace := flags.String("workspace", "", "examine the project in `DIR` (default: the current directory)")
	configFile := flags.String("config", "", configUsage)
	return func(args []string) error {
		if len(args) > 0 {
			return usagef("doctor takes no arguments; name a project with --workspace")
		}
		if slices.ContainsFunc(*checks, func(check string) bool { return strings.TrimSpace(check) == "" }) {
			return usagef("--check is empty; give it a command")
		}
		op, err := a.newOperator(*configFile)
		if err != nil {
			return err
		}
		if err := proc.Adopt(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		if *live && !*asJSON {
			a.log.Say(view.Faint, "Prompting each role and running the checks, which can take a few minutes.")
		}
		report := doctor.Examine(ctx, doctor.Input{Operator: op, Dir: *workspace, Live: *live, Checks: *checks})
		if ctx.Err() != nil {
			return errors.New("the examination was interrupted")
		}
		if !*asJSON {
			report.Show(a.out)
		} else if err := a.printJSON(report); err != nil {
			return err
		}
		if !report.OK {
			return exitCode(view.ExitFailed)
		}
		return nil
	}
}
