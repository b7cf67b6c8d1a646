package main

import (
	"context"
	"io"
	"time"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/runtree/report"
	"github.com/vigil/vigil/supervisor/operator"
)

// reported is one run's report, or a night's.
type reported interface {
	Show(screen report.Screen)
	Markdown() string
}

func reportCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	asJSON := flags.Bool("json", false, "print one JSON object, with every list whole")
	asMarkdown := flags.Bool("markdown", false, "print Markdown that is safe to paste into an issue or a chat")
	show := func(r reported, err error) error {
		switch {
		case err != nil:
		case *asJSON:
			err = a.printJSON(r)
		case *asMarkdown:
			_, err = io.WriteString(a.stdout, r.Markdown())
		default:
			r.Show(a.out)
		}
		return err
	}
	return func(args []string) error {
		if *asJSON && *asMarkdown {
			return usagef("give --json or --markdown, not both")
		}
		if len(args) > 1 {
			return usagef("give one run id, or none for all of last night's")
		}
		home, err := a.openHome()
		if err != nil {
			return err
		}
		defer home.Close()
		reporter := report.Reporter{Git: operator.Operator{Env: a.env}.Git, Env: a.env, Now: time.Now()}
		if len(args) == 0 {
			_, _ = a.listRuns(home) // The report reads them again.
			return show(reporter.Night(context.Background(), home))
		}
		id, err := findID(home, args[0])
		if err != nil {
			return err
		}
		if run, err := home.Open(id); err == nil {
			a.refresh(run)
			_ = run.Close()
		}
		return asUsage(show(reporter.ByID(context.Background(), home, id)))
	}
}
