package main

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/runtree/view"
)

func policyCommand(a *app, flags *pflag.FlagSet) func([]string) error {
	var o startOptions
	language := flags.String("dialect", "", "the shell's `LANGUAGE`: posix, powershell or cmd (default: powershell on Windows, and posix elsewhere)")
	mode := flags.String("mode", "", "decide for `MODE`: read-only, workspace-write or full-access (default: as configured)")
	workspace := flags.String("workspace", "", "decide for the workspace `DIR` (default: the current directory)")
	flags.StringVar(&o.configFile, "config", "", configUsage)
	asJSON := flags.Bool("json", false, "print one JSON object")
	return func(args []string) error {
		if len(args) < 2 || args[0] != "check" {
			return usagef("policy needs check and a command, as in: vigil policy check -- git push")
		}
		dialect := cmp.Or(policy.Dialect(strings.ToLower(*language)), usualDialect(runtime.GOOS))
		if !slices.Contains([]policy.Dialect{policy.Posix, policy.PowerShell, policy.Cmd}, dialect) {
			return usagef("%q is not a dialect; use posix, powershell or cmd", *language)
		}
		o.overrides = o.overrides.With(config.ModeKey, *mode)
		context, err := a.policyContext(o, *workspace)
		if err != nil {
			return err
		}
		text := args[1]
		if len(args) > 2 {
			text = policy.Quote(args[1:], dialect)
		}
		verdict := context.Command(text, dialect)
		if *asJSON {
			return a.printJSON(struct {
				policy.Verdict
				Dialect policy.Dialect `json:"dialect"`
			}{verdict, dialect})
		}
		a.out.Say(view.Plain, "%s (%s), read as %s\n%s", verdict.Decision, verdict.Reason, dialect, verdict.Detail)
		return nil
	}
}

// usualDialect is the language of the system's terminal, and of most agents on it.
func usualDialect(system string) policy.Dialect {
	if system == "windows" {
		return policy.PowerShell
	}
	return policy.Posix
}

func (a *app) policyContext(o startOptions, dir string) (policy.Context, error) {
	workspace, err := paths.Resolve(dir)
	if info, statErr := os.Stat(workspace); err != nil || statErr != nil || !info.IsDir() {
		return policy.Context{}, usagef("the workspace %s is not a directory; name one with --workspace", cmp.Or(workspace, dir))
	}
	s, warnings, err := config.LoadPolicy(a.configInput(o, workspace))
	if err != nil {
		return policy.Context{}, usageError{err}
	}
	a.warn(warnings)
	return policy.Context{Mode: s.Mode, Policy: s.Policy, Workspace: workspace, Env: a.env, Private: a.privateDirs()}, nil
}

// privateDirs does not create the state directory. While that is unused, all of it counts as private.
func (a *app) privateDirs() []string {
	state, err := config.StateDir(a.env)
	if err != nil {
		return nil
	}
	if entries, _ := os.ReadDir(state); len(entries) > 0 {
		if home, err := a.openHome(); err == nil {
			defer home.Close()
			return home.Private()
		}
	}
	return []string{state}
}
