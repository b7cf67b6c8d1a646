// Package services keeps a run's services up. One that is reported up was
// started here and has just passed its readiness check, and none of its
// processes outlives this one.
package services

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/when"
	"github.com/vigil/vigil/runtree"
)

const (
	// grace is how long a service has to end once it is asked to.
	grace        = 5 * time.Second
	firstPause   = 20 * time.Millisecond
	longestPause = time.Second
)

const placeTaken = "its readiness check passes before it is started, so something else is in its place, or the check cannot fail"

// New prepares a site's service, given its place in the settings, and does not start it. The caller sets its log and its job's marker.
func New(site job.Site, i int) (_ *Service, err error) {
	s, temp := &Service{Service: site.Settings.Services[i]}, site.Dirs.ServiceTemp(i)
	var errs [4]error
	var probe process.Job
	errs[0] = os.MkdirAll(temp, 0o700)
	s.Keeper, errs[1] = site.Keeper()
	s.Job, errs[2] = site.Confined(temp, job.Aside("service-"+s.Name))
	probe, errs[3] = site.Confined(temp, job.Aside("ready-"+s.Name))
	s.ProbeSandbox = probe.Sandbox
	return s, cmp.Or(errs[:]...)
}

// Service is one service, up or not.
type Service struct {
	settings.Service
	// Job has the service's directory, environment and sandbox. Its readiness check has ProbeSandbox instead.
	Job          process.Job
	ProbeSandbox process.Sandbox
	// Keeper is the argv of a program that calls Main.
	Keeper []string
	// OpenLog opens the file of its output, for reading and appending.
	OpenLog func() (*os.File, error)

	// turns is the run that takes turns with others, for a service in a Group.
	turns   *runtree.Run
	running *process.Running
	log     *log
	// work is what it was last started on, if it has been tried.
	work  int64
	tried bool
}

// EnsureUp brings the service up if it is not. Work is the version of the
// workspace: a service that was started on another version is restarted, unless it
// has NoRestart. Closing stop gives checks.ErrStopped.
func (s *Service) EnsureUp(work int64, stop, abort <-chan struct{}) (state.ServiceStatus, error) {
	s.Job.Stop, s.Job.Abort = stop, abort
	cause, err := s.causeToStart(work)
	status := state.ServiceStatus{Name: s.Name, Started: cause}
	if cause == "" || err != nil {
		return status, err
	}
	wasUp := s.running != nil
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
	case s.running == nil || s.hasEnded():
		return state.AfterFailure, nil
	case s.work != work && !s.NoRestart:
		if result, err := s.probe(s.Timeout); err != nil || !result.Passed() {
			return state.AfterFailure, err
		}
		return state.AfterChange, nil
	}
	if problem, _, err := s.awaitReady(); problem == "" {
		return "", err
	}
	return state.AfterFailure, nil
}

func (s *Service) hasEnded() bool {
	select {
	case <-s.running.Exited():
		return true
	default:
		return false
	}
}

func (s *Service) start() (problem, output string, err error) {
	// Otherwise another server on the same port, running other code, would pass for this service.
	early, err := s.probe(s.Timeout)
	// The check may go by a file that the last start left in its temporary directory.
	if err == nil && early.Passed() && s.Job.Temp != "" {
		if err = errors.Join(emptyDir(s.Job.Temp), nofollow.RemoveTree(paths.ShortTemp(s.Job.Temp))); err == nil {
			early, err = s.probe(s.Timeout)
		}
	}
	if err != nil {
		return "", "", err
	} else if early.Passed() {
		return placeTaken, "", nil
	}
	if s.log, err = openLog(s.OpenLog); err != nil {
		return "", "", err
	}
	// The run's marker lets a sweep find it. Its own sets it apart from an agent's processes.
	runMarker, run, _ := strings.Cut(s.Job.Marker, "=")
	job := s.Job
	job.Command, job.Name, job.Keeper, job.Stdout = s.Command, "vigil-service", s.Keeper, s.log
	job.Marker, job.ExtraEnv = "VIGIL_SERVICE_MARKER="+run+"/"+s.Name, map[string]string{runMarker: run}
	if s.running, err = job.Start(); err != nil {
		return "it could not start: " + err.Error(), "", s.log.file.Close()
	}
	problem, probed, err := s.awaitReady()
	if problem == "" || err != nil {
		return "", "", err
	}
	err = s.End(s.Job.Abort)
	output = s.log.last()
	if probed != "" {
		output += "\nThe readiness check printed: " + clip.Middle(probed, keepTail/4)
	}
	return problem, strings.TrimSpace(output), err
}

func emptyDir(path string) error {
	dir, err := nofollow.OpenRoot(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.List(".")
	for _, name := range names {
		err = errors.Join(err, dir.RemoveAll(name))
	}
	return err
}

// awaitReady repeats the readiness check until it passes, or there is a problem.
func (s *Service) awaitReady() (problem, output string, err error) {
	deadline := time.Now().Add(s.Timeout)
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		result, err := s.probe(max(time.Until(deadline), longestPause))
		if err != nil {
			return "", "", err
		}
		output = strings.TrimSpace(result.Output)
		switch {
		case s.hasEnded():
			return s.describeEnd(), output, nil
		case result.Passed():
			return "", "", nil
		case result.NotStarted != "":
			return "its readiness check " + result.Verdict(), "", nil
		case time.Now().After(deadline):
			return fmt.Sprintf("it was not ready within %s", when.Duration(s.Timeout)), output, nil
		}
		select {
		case <-time.After(pause):
		case <-s.Job.Stop:
			return "", "", checks.ErrStopped
		}
	}
}

func (s *Service) describeEnd() string {
	exit, _ := s.running.End(grace, s.Job.Abort) // End gives the error again.
	if exit == (proc.Exit{}) {
		return "its command returned and left no process, but must stay for as long as the service is up"
	}
	return "it ended (" + cmp.Or(exit.Signal, fmt.Sprint("exit ", exit.Code)) + ")"
}

func (s *Service) probe(timeout time.Duration) (state.CheckResult, error) {
	job := s.Job
	job.Command, job.Timeout, job.Sandbox = s.Ready, timeout, s.ProbeSandbox
	return checks.Run(job, nil)
}

// End ends all of the service's processes, with no grace once abort is closed.
func (s *Service) End(abort <-chan struct{}) error {
	if s.running == nil {
		return nil
	}
	_, err := s.running.End(grace, abort)
	s.running = nil
	return errors.Join(err, s.log.file.Close())
}

// Main is the keeper: the root of one service's processes. It takes a marker and an argv, and returns the exit code.
func Main(args []string) int {
	ownMounts := len(args) > 0 && args[0] == process.KeeperMounts
	if ownMounts {
		args = args[1:]
	}
	if len(args) < 2 {
		fmt.Fprintln(os.Stderr, "vigil: only a worker starts this command")
		return 2
	}
	// It must be the last of the service's processes to go. These are caught, as ignoring them would be inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGPIPE)
	_ = proc.Adopt() // Where that cannot be done, the marker serves.
	exit, err := proc.Keep(proc.Spec{Argv: args[1:], Marker: args[0], OwnMounts: ownMounts}, grace, os.Stdin, os.Stdout)
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "vigil:", err)
		return 1
	case exit.Signal != "":
		fmt.Fprintln(os.Stderr, "vigil: the service got", exit.Signal)
		return 1
	}
	return exit.Code
}
