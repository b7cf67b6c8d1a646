package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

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
			_ = service.End(e.Stop) // Its keeper ends it when this process does.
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
	return service.EnsureUp(0, e.Stop, e.Stop)
}
