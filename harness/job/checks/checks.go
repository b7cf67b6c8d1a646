// Package checks runs the operator's check commands. A check ends with no
// process left, and one that never started is told apart from one that failed.
package checks

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/mask"
)

const grace = 2 * time.Second

// Job is one check to run.
type Job struct {
	Command, Workspace, Temp string
	Env                      map[string]string
	Marker                   string
	Shell                    settings.Shell
	// Argv, if set, is run in place of Command, with no shell.
	Argv []string
	// Timeout is zero for no limit.
	Timeout time.Duration
	// Log gets the output, up to a limit.
	Log io.Writer
	// Wrap, if set, puts a launcher in front of the argv, and Mask filters the output.
	Wrap func(argv []string) []string
	Mask *mask.Masker
	// Started is optional.
	Started     func(proc.Identity)
	Stop, Abort <-chan struct{}
}

// ErrStopped is a check ended from outside. It has no result.
var ErrStopped = errors.New("the check was stopped")

// Run runs a check to its end.
func Run(job Job) (state.CheckResult, error) {
	notStarted := func(err error) (state.CheckResult, error) {
		return state.CheckResult{Command: job.Command, ExitCode: -1, NotStarted: err.Error()}, nil
	}
	command, err := job.prepare()
	if err != nil {
		return notStarted(err)
	}
	argv := command.Argv
	if job.Wrap != nil {
		argv = job.Wrap(argv)
	}
	output := newOutput(job.Log)
	printed := command.Plain(job.Mask.Writer(output))
	began := time.Now()
	tree, err := proc.Start(proc.Spec{
		Argv: argv, Dir: job.Workspace, Env: proc.Environ(job.Env, proc.TempVariables(job.Temp)),
		Stdout: printed, Stderr: printed, Marker: job.Marker,
	})
	if err != nil {
		return notStarted(err)
	}
	if job.Started != nil {
		job.Started(tree.Root())
	}

	result := state.CheckResult{Command: job.Command}
	var timeout <-chan time.Time
	if job.Timeout > 0 {
		timeout = time.After(job.Timeout)
	}
	var stopped error
	select {
	case <-tree.Exited():
	case <-timeout:
		result.TimedOut = true
	case <-job.Stop:
		stopped = ErrStopped
	}
	result.Took = time.Since(began)
	exit, err := tree.End(grace, job.Abort)
	err = errors.Join(err, printed.Close())
	result.ExitCode, result.Exception, result.Output = exit.Code, exceptionOf(exit), strings.ToValidUTF8(output.String(), "?")
	if !result.TimedOut && job.Argv == nil {
		complaint, program := command.Complaint(result.ExitCode, result.Output)
		result.NotStarted, result.InWorkspace = complaint, isInWorkspace(program, job.Workspace)
		if result.InWorkspace && hasCRLFShebang(program, job.Workspace) {
			result.NotStarted += "; it has Windows line endings, so save it with LF"
		}
	}
	if err != nil {
		return result, err
	}
	return result, stopped
}

func (job Job) prepare() (shell.Command, error) {
	if job.Argv != nil {
		return shell.Command{Argv: job.Argv}, nil
	}
	return shell.Prepare(job.Shell, job.Env, "vigil-check", job.Command)
}

// isInWorkspace reports whether a program is given by a path that leads into the workspace.
func isInWorkspace(program, workspace string) bool {
	return program != filepath.Base(program) && program != "" && (!filepath.IsAbs(program) || paths.Within(program, workspace))
}

// hasCRLFShebang finds a script whose interpreter's name would end in a carriage return.
func hasCRLFShebang(program, workspace string) bool {
	dir, err := nofollow.OpenRoot(workspace)
	if err != nil {
		return false
	}
	defer dir.Close()
	text, _ := dir.ReadFile(filepath.ToSlash(filepath.Clean(strings.TrimPrefix(program, workspace+"/"))), 1<<20)
	first, _, _ := strings.Cut(string(text), "\n")
	return strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "\r")
}
