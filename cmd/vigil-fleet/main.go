// Vigil-fleet spreads vigil's runs over many machines, with Temporal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/pflag"
)

const (
	defaultQueue = "vigil"
	overview     = `vigil-fleet spreads vigil's runs over many machines, with Temporal.

  vigil-fleet submit --store GIT_URL [flags] TASK   leave a run for the fleet; the flags are those of vigil run
  vigil-fleet worker --store GIT_URL [flags]        work on the fleet's runs, with this machine's config and logins
  vigil-fleet dev [flags]                           start Temporal's development server, a store and a worker
  vigil-fleet version                               print the version

Add --help to a command for its flags. To see and steer the runs: vigil serve --store GIT_URL
`
	submitHelp = `Usage: vigil-fleet submit --store GIT_URL [flags] TASK

Leaves a run of this repository in the store, for a worker to take.

      --store GIT_URL     the git remote that keeps the fleet's runs (required)
      --task-queue NAME   leave it for the workers of this queue (default "vigil")

It also takes the flags that vigil run --help lists, apart from those that rest on
this machine: --queue, --at, --after, --pr, --publish and --follow.
`
)

// usageError is bad usage: nothing was started.
type usageError string

func (e usageError) Error() string { return string(e) }

func main() {
	apiKey = os.Getenv(keyVariable)
	err := errors.Join(os.Unsetenv(keyVariable), dispatch(os.Args[1:]))
	if exit, ran := errors.AsType[submitError](err); ran {
		os.Exit(int(exit))
	} else if err == nil || errors.Is(err, pflag.ErrHelp) {
		return
	}
	fmt.Fprintln(os.Stderr, "vigil-fleet:", err)
	if _, usage := errors.AsType[usageError](err); usage {
		os.Exit(2)
	}
	os.Exit(1)
}

func dispatch(args []string) error {
	if len(args) == 0 {
		return usageError("give a command\n\n" + overview)
	}
	setUp := map[string]func(*pflag.FlagSet) func(context.Context) error{"worker": workerCommand, "dev": devCommand}[args[0]]
	switch {
	case args[0] == "submit":
		return submit(args[1:])
	case args[0] == "help" || args[0] == "--help" || args[0] == "-h":
		fmt.Print(overview)
		return nil
	case args[0] == "version" || args[0] == "--version":
		built, _ := debug.ReadBuildInfo() // Every build of a module has it.
		fmt.Println("vigil-fleet", built.Main.Version)
		return nil
	case setUp == nil:
		return usageError(fmt.Sprintf("there is no command %q\n\n%s", args[0], overview))
	}
	flags := pflag.NewFlagSet(args[0], pflag.ContinueOnError)
	flags.SortFlags, flags.Usage = false, func() { fmt.Printf("Usage: vigil-fleet %s [flags]\n\n%s", args[0], flags.FlagUsages()) }
	run := setUp(flags)
	if err := flags.Parse(args[1:]); errors.Is(err, pflag.ErrHelp) {
		return err
	} else if err != nil {
		return usageError(err.Error() + "; --help lists the flags")
	} else if flags.NArg() > 0 {
		return usageError(args[0] + " takes only flags")
	}
	// The first signal drains, and a second ends the program.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return run(ctx)
}

// submitError is vigil's exit code. It has said why.
type submitError int

func (e submitError) Error() string { return fmt.Sprint("exit ", int(e)) }

// submit needs only the store. A worker finds the run there, and starts its workflow.
func submit(args []string) error {
	if len(args) == 0 || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		fmt.Print(submitHelp)
		return nil
	}
	program, err := findVigil()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(context.Background(), program, append([]string{"run", "--task-queue", defaultQueue}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err = cmd.Run(); err != nil && cmd.ProcessState != nil {
		return submitError(cmd.ProcessState.ExitCode())
	}
	return err
}

// findVigil prefers the one beside this program, which is of the same version.
func findVigil() (string, error) {
	if self, err := os.Executable(); err == nil {
		if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), "vigil")); err == nil {
			return beside, nil
		}
	}
	program, err := exec.LookPath("vigil")
	if err != nil {
		return "", usageError("vigil is neither beside this program nor on PATH; install it")
	}
	return program, nil
}
