package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

func (e *exam) runChecks(s settings.Settings) []Finding {
	if len(s.Checks)+len(s.Services) > 0 && e.workspace == "" {
		return about("check", "", found(Note, "none was run, and no service started, since there is no workspace"))
	}
	findings, endServices := e.startServices(s)
	defer endServices()
	for _, command := range s.Checks {
		result, err := e.runCheck(s, command)
		finding := found(Fine, "%s", result.Verdict())
		switch {
		case errors.Is(err, checks.ErrStopped):
			return findings
		case err != nil:
			finding = fromMessage(Problem, err.Error(), "correct that, and run vigil doctor --live again")
		case result.NotStarted != "":
			finding = found(Problem, "%s", result.Verdict()).fix("correct the command, or install what it needs")
		case result.TimedOut:
			finding = found(Warning, "%s", result.Verdict()).fix("raise check_timeout under [run], unless the task is to make it finish")
		case !result.Passed():
			finding = found(Note, "%s; a run completes only once it passes", result.Verdict())
		}
		findings = append(findings, about("check", e.masker.String(command), finding)...)
	}
	return findings
}

func (e *exam) runCheck(s settings.Settings, command string) (state.CheckResult, error) {
	job, err := e.job(s)
	if err != nil {
		return state.CheckResult{}, err
	}
	job.Command = command
	return checks.Run(job, nil)
}

// job is how a run would start a check or a service.
func (e *exam) job(s settings.Settings) (process.Job, error) {
	temp, err := os.MkdirTemp(e.work, "")
	if err != nil {
		return process.Job{}, err
	}
	job, err := e.site(s).Confined(temp)
	job.Marker, job.Stop = newMarker(), e.ctx.Done()
	return job, err
}

// startServices brings the services up as a run would. They stay until end is called.
func (e *exam) startServices(s settings.Settings) (findings []Finding, end func()) {
	var started []*services.Service
	for _, declared := range s.Services {
		service := &services.Service{Service: declared}
		started = append(started, service)
		status, err := e.startService(s, service)
		if errors.Is(err, checks.ErrStopped) {
			break
		}
		finding := found(Fine, "it started and is ready")
		if err != nil {
			finding = fromMessage(Problem, err.Error(), "correct that, and run vigil doctor --live again")
		} else if status.Problem != "" {
			said := strings.TrimSuffix(status.Problem+": "+clip.Middle(status.Output, 400), ": ")
			finding = found(Problem, "%s", strings.Join(strings.Fields(said), " ")).
				fix("correct it under [services.%s]; a run would wait for you at a gate", declared.Name)
		}
		findings = append(findings, about("service", declared.Name, finding)...)
	}
	return findings, func() {
		for _, service := range slices.Backward(started) {
			_ = service.End(e.ctx.Done()) // Its keeper ends it when this process does.
		}
	}
}

func (e *exam) startService(s settings.Settings, service *services.Service) (_ state.ServiceStatus, err error) {
	if service.Keeper, err = job.Keeper(); err != nil {
		return state.ServiceStatus{}, err
	}
	if service.Job, err = e.job(s); err != nil {
		return state.ServiceStatus{}, err
	}
	service.OpenLog = func() (*os.File, error) {
		return os.OpenFile(filepath.Join(e.work, service.Name+".log"), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	}
	return service.EnsureUp(0, e.ctx.Done(), e.ctx.Done())
}
