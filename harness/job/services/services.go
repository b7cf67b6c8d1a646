// Package services keeps a run's services up. One that is reported up was
// started here and has just passed its readiness check, and none of its
// processes outlives this one.
package services

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	// grace is how long a service has to end once it is asked to.
	grace        = 5 * time.Second
	firstPause   = 20 * time.Millisecond
	longestPause = time.Second
)

// Service is one service, up or not.
type Service struct {
	settings.Service
	// Job is how its commands are run: as checks are, but for Timeout and Log.
	Job checks.Job
	// Keeper is the argv of a program that calls Main.
	Keeper []string
	// OpenLog opens the file of its output, for reading and appending.
	OpenLog func() (*os.File, error)

	tree    *proc.Tree
	log     *log
	printed io.WriteCloser
	// work is what it was last started on, if it has been tried.
	work  int64
	tried bool
}

// Tend brings the service up if it is not. Work numbers the state of the
// workspace: a service that was started on another is restarted, unless it asks
// not to be. Closing stop gives checks.ErrStopped.
func (s *Service) Tend(work int64, stop, abort <-chan struct{}) (state.ServiceStatus, error) {
	s.Job.Stop, s.Job.Abort = stop, abort
	cause, err := s.causeToStart(work)
	status := state.ServiceStatus{Name: s.Name, Started: cause}
	if cause == "" || err != nil {
		return status, err
	}
	wasUp := s.tree != nil
	if err := s.End(abort); err != nil {
		return status, err
	}
	if wasUp && cause == state.AfterFailure {
		status.Output = s.log.last()
	}
	s.work, s.tried = work, true
	problem, output, err := s.start()
	status.Problem, status.Output = problem, cmp.Or(output, status.Output)
	return status, err
}

// causeToStart is "" for a service that can be left running.
func (s *Service) causeToStart(work int64) (state.StartCause, error) {
	switch {
	case !s.tried:
		return state.FirstStart, nil
	case s.tree == nil || s.hasEnded():
		return state.AfterFailure, nil
	case s.work != work && !s.NoRestart:
		if result, err := s.probe(s.Timeout); err != nil || !result.Passed() {
			return state.AfterFailure, err
		}
		return state.AfterChange, nil
	}
	if problem, _, err := s.await(); problem == "" {
		return "", err
	}
	return state.AfterFailure, nil
}

func (s *Service) hasEnded() bool {
	select {
	case <-s.tree.Exited():
		return true
	default:
		return false
	}
}

func (s *Service) start() (problem, output string, err error) {
	// Otherwise a stranger on the same port, running other code, would pass for this service.
	if early, err := s.probe(s.Timeout); err != nil {
		return "", "", err
	} else if early.Passed() {
		return "its readiness check passes before it is started, so something else is in its place, or the check cannot fail", "", nil
	}
	command, err := shell.Prepare(s.Job.Shell, s.Job.Env, "vigil-service", s.Command)
	if err != nil {
		return fmt.Sprintf("it could not start: %v", err), "", nil
	}
	if s.log, err = openLog(s.OpenLog); err != nil {
		return "", "", err
	}
	s.printed = command.Plain(s.Job.Mask.Writer(s.log))
	argv := command.Argv
	if s.Job.Wrap != nil {
		argv = s.Job.Wrap(argv)
	}
	// The run's marker lets a sweep find it. Its own sets it apart from an agent's processes.
	runMarker, run, _ := strings.Cut(s.Job.Marker, "=")
	marker := "VIGIL_SERVICE_MARKER=" + run + "/" + s.Name
	s.tree, err = proc.Start(proc.Spec{
		Argv: slices.Concat(s.Keeper, []string{marker}, argv), Dir: s.Job.Workspace,
		Env:    proc.Environ(s.Job.Env, proc.TempVariables(s.Job.Temp), map[string]string{runMarker: run}),
		Stdout: s.printed, Stderr: s.printed, Marker: marker, Resident: true,
	})
	if err != nil {
		return "it could not start: " + err.Error(), "", s.log.file.Close()
	}
	problem, probed, err := s.await()
	if problem == "" || err != nil {
		return "", "", err
	}
	err = s.End(s.Job.Abort)
	if output = s.log.last(); probed != "" {
		output += "\nThe readiness check printed: " + clip.Middle(probed, keepTail/4)
	}
	return problem, strings.TrimSpace(output), err
}

// await repeats the readiness check until it passes, or there is a problem.
func (s *Service) await() (problem, output string, err error) {
	deadline := time.Now().Add(s.Timeout)
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		result, err := s.probe(max(time.Until(deadline), longestPause))
		if err != nil {
			return "", "", err
		}
		output = strings.TrimSpace(result.Output)
		switch {
		case s.hasEnded():
			return s.ending(), output, nil
		case result.Passed():
			return "", "", nil
		case result.NotStarted != "":
			return "its readiness check " + result.Verdict(), "", nil
		case time.Now().After(deadline):
			return fmt.Sprintf("it was not ready within %s", s.Timeout), output, nil
		}
		select {
		case <-time.After(pause):
		case <-s.Job.Stop:
			return "", "", checks.ErrStopped
		}
	}
}

func (s *Service) ending() string {
	exit, _ := s.tree.End(grace, s.Job.Abort) // End gives the error again.
	if exit == (proc.Exit{}) {
		return "its command returned and left no process, but must stay for as long as the service is up"
	}
	return "it ended (" + cmp.Or(exit.Signal, fmt.Sprint("exit ", exit.Code)) + ")"
}

func (s *Service) probe(timeout time.Duration) (state.CheckResult, error) {
	job := s.Job
	job.Command, job.Timeout = s.Ready, timeout
	return checks.Run(job)
}

// End ends all of the service's processes, with no grace once hurry is closed.
func (s *Service) End(hurry <-chan struct{}) error {
	if s.tree == nil {
		return nil
	}
	_, err := s.tree.End(grace, hurry)
	s.tree = nil
	return errors.Join(err, s.printed.Close(), s.log.file.Close())
}
