// Vigil keeps coding-agent CLIs working on one task until it is proven done.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/vigil/vigil/cmd/vigil/internal/console"
	"github.com/vigil/vigil/cmd/vigil/internal/demo"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/fleet"
	"github.com/vigil/vigil/supervisor/operator"
)

// app is the process's surroundings. Results go to out, and progress to log.
type app struct {
	env      map[string]string
	stdin    io.Reader
	stdout   io.Writer
	out, log *console.Screen
	root     *cobra.Command
}

func main() { os.Exit(run(hideArguments(os.Args[1:]))) }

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
		a.log.Say(view.Plain, "%s", overview(a.newRoot()))
		return exitCode(exitUsage)
	}
	// vigil's own processes start often, so they skip building the commands.
	switch name, rest := args[0], args[1:]; name {
	case superviseName, workName, notifyName, agentName, bridgeName, demo.BenchmarkCommand, fleet.ShiftCommand, fleet.CallsCommand:
		return a.runOwnProcess(name, rest)
	case job.SandboxCommand:
		return exitCode(sandbox.Main(rest))
	case job.KeepCommand:
		return exitCode(services.Main(rest))
	case job.HookCommand:
		return exitCode(relay.Main(rest, a.stdin, a.stdout, os.Stderr))
	case "--version":
		args = append([]string{"version"}, rest...)
	case "-h", "--help":
		args = append([]string{"help"}, rest...)
	}
	root := a.newRoot()
	root.SetArgs(args)
	return root.Execute()
}

// exitUsage is bad usage or configuration. Package view has the codes that a run can end with.
const exitUsage = 2

// exitCode ends the program with nothing more to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// usageError is bad usage or configuration: nothing was started.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// asUsage marks the refusals after which nothing has started or changed.
func asUsage(err error) error {
	_, busy := errors.AsType[*runtree.BusyError](err)
	_, refused := errors.AsType[*supervisor.RefusedError](err)
	_, invalid := errors.AsType[operator.InvalidError](err)
	_, live := errors.AsType[*runtree.LiveError](err)
	if busy || live || refused || invalid || errors.Is(err, runtree.ErrNotFound) {
		return usageError{err}
	}
	return err
}
