package harness

import (
	"errors"
	"os"
	"slices"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func (w *worker) tendServices(purpose state.Purpose) error {
	if err := errors.Join(w.requireWorkspace(), w.prepareServices()); err != nil {
		return err
	}
	work := w.state.WorkVersion()
	statuses := make([]state.ServiceStatus, len(w.services))
	var tendErr error
	err := w.attend(func(l leash) {
		for i := 0; i < len(statuses) && tendErr == nil; i++ {
			statuses[i], tendErr = w.services[i].EnsureUp(work, l.stop, l.abort)
		}
	})
	if errors.Is(tendErr, checks.ErrStopped) {
		return err
	}
	if err := errors.Join(err, tendErr); err != nil {
		return err
	}
	return w.journal.Append(state.ServicesEnsured{For: purpose, Services: statuses})
}

func (w *worker) prepareServices() error {
	if slices.EqualFunc(w.services, w.state.Settings.Services, func(up *services.Service, declared settings.Service) bool { return up.Service == declared }) {
		return nil
	}
	if err := w.endServices(); err != nil {
		return err
	}
	keeper, err := job.Keeper()
	if err := errors.Join(err, w.run.RemoveServiceTemps()); err != nil {
		return err
	}
	for i, declared := range w.state.Settings.Services {
		temp, err := w.run.ServiceTemp(i)
		if err != nil {
			return err
		}
		job, err := w.site().Confined(temp)
		if err != nil {
			return err
		}
		job.Marker = w.run.Marker()
		w.services = append(w.services, &services.Service{
			Service: declared, Job: job, Keeper: keeper,
			OpenLog: func() (*os.File, error) { return w.run.OpenServiceLog(declared.Name) },
		})
	}
	return nil
}

// endServices ends the last first, as it may rely on the others.
func (w *worker) endServices() error {
	if w.services == nil {
		return nil
	}
	hurry, hasten := signal()
	if halt := w.state.Commands.Halt; halt != nil && halt.Now {
		hasten()
	}
	var err error
	for _, service := range slices.Backward(w.services) {
		err = errors.Join(err, service.End(hurry))
	}
	w.services = nil
	_ = w.run.RemoveServiceTemps() // The next worker tries again.
	return err
}
