// Package checks runs the operator's check commands. A check ends with no
// process left, and one that never started is told apart from one that failed.
package checks

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/clip"
)

const grace = 2 * time.Second

// ErrStopped is a check ended from outside. It has no result.
var ErrStopped = errors.New("the check was stopped")

// Run runs a job as a check. Its output, up to a limit, goes to log, which may be nil.
func Run(job process.Job, log io.Writer) (state.CheckResult, error) {
	output := newOutput(log)
	job.Name, job.Grace, job.Stdout, job.Stderr = "vigil-check", grace, output, nil
	ran, err := job.Run()
	if ran.StartErr != nil {
		return state.CheckResult{Command: job.Command, ExitCode: -1, NotStarted: ran.StartErr.Error()}, err
	}
	result := state.CheckResult{
		Command: job.Command, ExitCode: ran.Code, Exception: exceptionOf(ran.Exit), TimedOut: ran.TimedOut, Took: ran.Took,
		Output: strings.ToValidUTF8(output.String(), "?"),
	}
	if !ran.TimedOut && job.Argv == nil {
		reason, program := ran.Command.NotStarted(ran.Code, result.Output)
		result.NotStarted, result.InWorkspace = reason, isInWorkspace(program, job.Dir)
		if result.InWorkspace && hasCRLFShebang(program, job.Dir) {
			result.NotStarted += "; it has Windows line endings, so save it with LF"
		}
	}
	if err == nil && ran.Stopped {
		err = ErrStopped
	}
	return result, err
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

func exceptionOf(exit proc.Exit) string {
	if code, crashed := strings.CutPrefix(exit.Signal, "exception "); crashed {
		return code
	}
	return ""
}

const (
	keepHead = 3 << 10
	keepTail = 6 << 10
	logLimit = 16 << 20
)

// newOutput keeps both ends of what a check prints, and copies it to log, which may be nil.
func newOutput(log io.Writer) *clip.Buffer {
	return &clip.Buffer{Head: keepHead, Tail: keepTail, Log: log, LogLimit: logLimit}
}
