// Package process is the one way to start a job: an agent CLI, a check, setup, a
// service, a hook, a screenshot tool, a notify command or a probe. It puts together
// the shell, the environment, the sandbox, the masking and the time limit, and a
// job that has been ended leaves no process.
//
// It applies the sandbox that it is given. Package job decides what that allows.
package process

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/mask"
)

// Job is one thing to run. Only Command or Argv is required.
type Job struct {
	// Command is run by Shell, whose own error messages begin with Name.
	Command, Name string
	Shell         settings.Shell
	// Argv, if set, is run in place of Command, with no shell.
	Argv []string

	// Dir is the working directory, and Temp the job's TMPDIR.
	Dir, Temp string
	// Env is the whole environment, but for ExtraEnv, which overrides it. Nothing is inherited.
	Env, ExtraEnv map[string]string
	Sandbox       Sandbox
	// Marker is the "NAME=value" that the job's processes are known by.
	Marker string
	// Keeper makes the job a resident one, which stays while others come and go.
	// It is the argv of a program that calls proc.Keep, outside the sandbox.
	Keeper []string

	Stdin string
	// Stdout gets the standard error too, unless Stderr is set.
	Stdout, Stderr io.Writer
	// Mask hides secrets in both.
	Mask *mask.Masker

	// Started is told of the job's first process.
	Started func(proc.Identity)
	// Timeout is zero for no limit.
	Timeout time.Duration
	// Closing Stop ends the job: its processes are asked to end, and are killed
	// after Grace, or as soon as Abort is closed.
	Stop, Abort <-chan struct{}
	Grace       time.Duration
}

// Sandbox is how a job is confined. Any part may be missing, and the zero Sandbox confines nothing.
type Sandbox struct {
	// Wrap puts the sandbox's launcher in front of an argv.
	Wrap func(argv []string) []string
	// OwnMounts is as in proc.Spec.
	OwnMounts bool
	// Variables override the job's Env and its TMPDIR, but not its ExtraEnv.
	Variables map[string]string
	// Prepare is called before the start, and Finish when no process is left.
	Prepare, Finish func() error
}

// KeeperMounts is a keeper's first argument if it is to start its command with OwnMounts.
const KeeperMounts = "--own-mounts"

// Result is how a job ended.
type Result struct {
	// StartErr is why the job could not be started. The other fields are then zero.
	StartErr error
	proc.Exit
	TimedOut, Stopped bool
	// Took does not count the time spent ending what the job left running.
	Took time.Duration
	// Command can read the shell's own errors in the output. It is zero for an Argv.
	Command shell.Command
}

// Run runs the job to its end. The error is a process that could not be ended, or a writer's.
func (j Job) Run() (Result, error) {
	running, err := j.Start()
	if err != nil {
		return Result{StartErr: err}, nil //nolint:nilerr // Not starting is a result, and no fault of vigil's.
	}
	result := running.Wait()
	result.Exit, err = running.End(j.Grace, j.Abort)
	return result, err
}

// Running is a job that has started. It must be ended with End.
type Running struct {
	*proc.Tree
	job     Job
	command shell.Command
	began   time.Time
	flush   func() error
}

// Start is for a caller that has its own way to wait. Others use Run.
func (j Job) Start() (_ *Running, err error) {
	r, argv := &Running{job: j, began: time.Now()}, j.Argv
	if argv == nil {
		if r.command, err = shell.Prepare(j.Shell, j.Env, cmp.Or(j.Name, "vigil"), j.Command); err != nil {
			return nil, err
		}
		argv = r.command.Argv
	}
	if j.Sandbox.Prepare != nil {
		if err := j.Sandbox.Prepare(); err != nil {
			return nil, err
		}
	}
	if j.Sandbox.Wrap != nil {
		argv = j.Sandbox.Wrap(argv)
	}
	if j.Keeper != nil {
		if argv = slices.Concat([]string{j.Marker}, argv); j.Sandbox.OwnMounts {
			argv = slices.Insert(argv, 0, KeeperMounts)
		}
		argv = slices.Concat(j.Keeper, argv)
	}
	var temp map[string]string
	if j.Temp != "" {
		temp = proc.TempVariables(j.Temp)
	}

	// Only the stream that carries the shell's errors needs to be made plain text.
	stdout := j.Mask.Writer(cmp.Or(j.Stdout, io.Discard))
	stderr := r.command.Plain(j.Mask.Writer(cmp.Or(j.Stderr, j.Stdout, io.Discard)))
	if j.Stderr == nil {
		stdout = stderr
	}
	r.flush = sync.OnceValue(func() error { return errors.Join(stdout.Close(), stderr.Close()) })

	r.Tree, err = proc.Start(proc.Spec{
		Argv: argv, Dir: j.Dir, Env: proc.Environ(j.Env, temp, j.Sandbox.Variables, j.ExtraEnv), Marker: j.Marker,
		Resident: j.Keeper != nil, OwnMounts: j.Sandbox.OwnMounts && j.Keeper == nil,
		Stdin: j.Stdin, Stdout: stdout, Stderr: stderr,
	})
	if err != nil {
		return nil, err
	}
	if j.Started != nil {
		j.Started(r.Root())
	}
	return r, nil
}

// Wait returns when the job's first process exits, its time is up or it is
// stopped. The Result lacks the Exit, which End gives.
func (r *Running) Wait() Result {
	var timeout <-chan time.Time
	if r.job.Timeout > 0 {
		timeout = time.After(r.job.Timeout)
	}
	result := Result{Command: r.command}
	select {
	case <-r.Exited():
	case <-timeout:
		result.TimedOut = true
	case <-r.job.Stop:
		result.Stopped = true
	}
	result.Took = time.Since(r.began)
	return result
}

// End ends what is left of the job, as proc.Tree.End does, and delivers the last of its output.
func (r *Running) End(grace time.Duration, abort <-chan struct{}) (proc.Exit, error) {
	exit, err := r.Tree.End(grace, abort)
	if err == nil && r.job.Sandbox.Finish != nil {
		err = r.job.Sandbox.Finish()
	}
	return exit, errors.Join(err, r.flush())
}
