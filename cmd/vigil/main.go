// Vigil keeps coding-agent CLIs working on one task until it is proven done.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/cmd/vigil/internal/console"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree/view"
)

// app is the process's surroundings. Results go to out, and progress to log.
type app struct {
	env      map[string]string
	stdin    io.Reader
	stdout   io.Writer
	out, log *console.Screen
}

type command struct {
	name, arguments, summary string
	// setUp declares the flags, and returns what to do once they are parsed.
	setUp func(a *app, flags *pflag.FlagSet) func(args []string) error
}

var commands = []command{
	{"run", "[flags] TASK | @FILE | -", "start a run and follow it", runCommand},
	{"resume", "ID [flags] [FOLLOW-UP]", "go on with a run, or give a finished one more to do", resumeCommand},
	{"report", "[ID] [--json | --markdown]", "show what a run came to, or all of last night's", reportCommand},
	{"status", "ID [--json]", "show where a run stands", statusCommand},
	{"list", "[--json]", "list runs, newest first", listCommand},
	{"logs", "ID [-f] [-v]", "show what a run has done", logsCommand},
	{"tell", "ID TEXT", "give an instruction that every role sees from now on", tellCommand},
	{"answer", "ID [--gate G] [--deny] [TEXT]", "answer the gate that a run is waiting at", answerCommand},
	{"stop", "ID", "end a run gracefully, keeping its work", stopCommand},
	{"abort", "ID", "end a run at once, keeping its work", abortCommand},
	{"diff", "ID [--round N]", "show what a run has changed, as a patch", diffCommand},
	{"restore", "ID --round N", "take a run's workspace back to an earlier round; this can be undone", restoreCommand},
	{"publish", "ID [--pr] [flags]", "push a run's work as a branch, and open a pull request", publishCommand},
	{"rm", "ID [--force]", "delete a run, with its clone and checkpoints", rmCommand},
	{"prune", "--older-than DURATION [flags]", "delete old runs", pruneCommand},
	{"policy", "check [flags] -- COMMAND", "show whether an agent could run a command, without running it", policyCommand},
	{"doctor", "[--json] [--live]", "find what would stop a run on this machine, and how to fix it", doctorCommand},
	{"serve", "[flags]", "serve the dashboard, and look after every run", serveCommand},
	{"init", "[--user]", "write a commented config file", initCommand},
	{"demo", "", "watch a whole run with a scripted agent; needs no account", demoCommand},
	{"completion", "bash|zsh|fish", "print a script that completes commands, flags, run ids and agents", completionCommand},
	{"version", "", "print the version", versionCommand},
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	env := proc.Variables(os.Environ())
	a := &app{env: env, stdin: os.Stdin, stdout: os.Stdout, out: console.NewScreen(os.Stdout, env), log: console.NewScreen(os.Stderr, env)}
	err := a.dispatch(args)
	if err == nil && nofollow.IsDiskFull(a.out.Err()) {
		err = a.out.Err()
	}
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	if errors.Is(err, nofollow.ErrUnsafe) {
		err = fmt.Errorf("%w; vigil uses only plain files and directories there, so put the real one back", err)
	}
	a.log.Say(view.Plain, "vigil: %v", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	return view.ExitFailed
}

func (a *app) dispatch(args []string) error {
	if len(args) == 0 {
		a.log.Say(view.Plain, "%s", overview())
		return exitCode(exitUsage)
	}
	name, args := args[0], args[1:]
	switch name {
	case superviseName, workName, notifyName, agentName:
		return a.runOwnProcess(name, args)
	case job.SandboxCommand:
		return exitCode(sandbox.Main(args))
	case job.KeepCommand:
		return exitCode(services.Main(args))
	case job.HookCommand:
		return exitCode(relay.Main(args, a.stdin, a.stdout, os.Stderr))
	case completeName:
		return a.complete(args)
	case "--version":
		name = "version"
	case "help", "-h", "--help":
		if len(args) == 0 {
			a.out.Say(view.Plain, "%s", overview())
			return nil
		}
		name, args = args[0], []string{"--help"}
	}
	if c, ok := findCommand(name); ok {
		return a.execute(c, args)
	}
	return unknownCommand(name)
}

func (a *app) execute(c command, args []string) error {
	flags, do := c.declare(a)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		a.out.Say(view.Plain, "%s", c.help(flags))
		return nil
	case nearestFlag(flags, err) != "":
		return usagef("%w; did you mean --%s?", err, nearestFlag(flags, err))
	case err != nil:
		return usagef("%w; see vigil %s --help (text that starts with a dash goes after --)", err, c.name)
	case c.arguments == "" && flags.NArg() > 0:
		return usagef("%s takes no arguments", c.name)
	}
	if err := pastedFlag(flags); err != nil {
		return err
	}
	return do(flags.Args())
}
