package doctor

import (
	"errors"
	"os"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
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
	job.Marker, job.Stop = newMarker(), e.Stop
	return job, err
}
