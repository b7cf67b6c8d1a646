package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vigil/vigil/runtree/view"
)

const (
	helpWidth         = 110
	maxUngroupedFlags = 12
)

// flagGroups divide the flags of a command that has too many to read as one list. The rest come last.
var flagGroups = []struct{ title, names string }{
	{"The flags that matter first", "rounds check parallel worktree agent model until max-cost detach"},
	{"Where and when", "workspace base setup reread-services queue at after id no-wait dashboard mode config"},
	{"The proof", "review-plan final-check hidden-check hidden-files protect junit known-failures include-ignored"},
	{"A number to improve", "minimize maximize target"},
	{"Pull requests", "issue pr publish follow"},
	{"Other machines", "store task-queue"},
	{"Effort and other limits", "effort escalate-to attempts max-rounds max-tokens max-duration"},
}

func (a *app) showHelp(c *cobra.Command) {
	if c.GroupID == "" {
		a.out.Say(view.Plain, "%s", overview(c.Root()))
	} else {
		a.out.Say(view.Plain, "vigil %s: %s\n\n%s", c.Name(), c.Short, usage(c))
	}
}

func overview(root *cobra.Command) string {
	lines := []string{"vigil keeps coding agents working on a task until it is proven done.", "", "Usage: vigil COMMAND [flags]", "",
		`  vigil run --check "go test ./..." "fix the failing tests"`, "  vigil report"}
	for _, group := range root.Groups() {
		lines = append(lines, "", group.Title+":")
		for _, c := range root.Commands() {
			if c.GroupID == group.ID {
				lines = append(lines, fmt.Sprintf("  %-11s %s", c.Name(), c.Short))
			}
		}
	}
	return strings.Join(append(lines, "", "An ID may be any unique prefix. vigil COMMAND --help gives examples and the flags."), "\n")
}

func flagNames(c *cobra.Command) (names []string) {
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "help" {
			names = append(names, flag.Name)
		}
	})
	return names
}

func usage(c *cobra.Command) string {
	lines := []string{"Usage: vigil " + c.Use, "", "Examples:"}
	for _, e := range examples[c.Name()] {
		lines = append(lines, "  # "+e.purpose, "  "+e.line)
	}
	rest := flagNames(c)
	list := func(title string, names []string) {
		var part pflag.FlagSet
		for _, name := range names {
			if at := slices.Index(rest, name); at >= 0 {
				part.AddFlag(bare(*c.Flags().Lookup(name)))
				rest = slices.Delete(rest, at, at+1)
			}
		}
		if part.HasFlags() {
			lines = append(lines, "", title+":", strings.TrimRight(part.FlagUsagesWrapped(helpWidth), "\n"))
		}
	}
	lastTitle := "Flags"
	if len(rest) > maxUngroupedFlags {
		for _, group := range flagGroups {
			list(group.title, strings.Fields(group.names))
		}
		lastTitle = "Fine tuning"
	}
	list(lastTitle, slices.Clone(rest))
	return strings.Join(lines, "\n")
}

// bare keeps pflag from showing a switch as --name[=true|false].
func bare(flag pflag.Flag) *pflag.Flag {
	if flag.Value.Type() == "bool" {
		flag.Value, flag.NoOptDefVal, flag.DefValue = bareSwitch{flag.Value}, "", ""
	}
	return &flag
}

type bareSwitch struct{ pflag.Value }

func (bareSwitch) Type() string   { return "" }
func (bareSwitch) String() string { return "" }
