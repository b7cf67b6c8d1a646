package main

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/cmd/vigil/internal/console"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/inert"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor/operator"
)

func statusCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	asJSON := flags.Bool("json", false, "print one JSON object")
	return a.onRun(false, func(run *runtree.Run, _ []string) error {
		seen, err := run.Observe()
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(seen.Detail())
		}
		a.out.Status(seen)
		if seen.Status == state.Queued || seen.Review.Following {
			a.warnOfQueue(run.Home(), []view.Summary{seen.Summary()})
		}
		return nil
	})
}

func listCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	asJSON := flags.Bool("json", false, "print a JSON array")
	all := flags.Bool("all", false, "list archived runs too; the JSON always has them")
	return func(args []string) error {
		if len(args) > 0 {
			return usagef("list takes no arguments; for one run, use: vigil status %s", args[0])
		}
		home, err := a.openHome()
		if err != nil {
			return err
		}
		defer home.Close()
		runs, err := a.listRuns(home)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return a.printJSON(runs)
		case len(runs) == 0:
			a.out.Say(view.Plain, "No runs yet. To see one: vigil demo")
		default:
			shown := slices.DeleteFunc(slices.Clone(runs), func(run view.Summary) bool { return run.Group == view.GroupArchived && !*all })
			if a.out.List(shown); len(shown) < len(runs) {
				a.out.Say(view.Faint, "And %s; --all shows them.", view.Count(len(runs)-len(shown), "archived run"))
			}
			a.warnOfQueue(home, runs)
		}
		return nil
	}
}

// warnOfQueue says what is in the way of those of the runs that are queued.
func (a *app) warnOfQueue(home *runtree.Home, runs []view.Summary) {
	a.warn(operator.Operator{Registry: registry, Env: a.env}.QueueWarnings(home, runs))
}

func logsCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	follow := flags.BoolP("follow", "f", false, "go on until the run ends; Ctrl-C leaves it running")
	verbose := flags.BoolP("verbose", "v", false, "add what the agents said and what their tools returned")
	return a.onRun(false, func(run *runtree.Run, _ []string) error {
		narrator := console.NewNarrator(a.out, run)
		narrator.Verbose = *verbose
		defer narrator.Close()
		watch := run.WatchJournal(followPoll)
		defer watch.Close()
		for {
			seen, err := narrator.CatchUp()
			if err != nil {
				return err
			}
			if *follow && seen.NeedsWorker() && !seen.Alive() && (seen.Away() || seen.InFleet()) {
				time.Sleep(seen.Settings.StoreInterval())
				a.refresh(run)
				continue
			} else if !*follow || isDown(seen) {
				a.out.Say(view.Plain, "")
				a.out.Status(seen)
				return nil
			}
			narrator.ShowLive(seen)
			<-watch.C
		}
	})
}

func (a *app) printJSON(value any) error {
	var document strings.Builder
	encoder := json.NewEncoder(&document)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(a.stdout, inert.JSON(document.String()))
	return err
}
