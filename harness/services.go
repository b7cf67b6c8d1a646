package harness

import (
	"errors"
	"os"
	"slices"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func (w *worker) ensureServices(purpose state.Purpose) error {
	if err := errors.Join(w.requireWorkspace(), w.prepareServices()); err != nil {
		return err
	}
	work := w.state.WorkVersion()
	return w.runStoppable(func(c controls) ([]state.Event, error) {
		ensured := state.ServicesEnsured{For: purpose}
		for _, service := range w.services {
			status, err := service.EnsureUp(work, c.stop, c.abort)
			if err != nil {
				return nil, err
			}
			ensured.Services = append(ensured.Services, status)
		}
		return []state.Event{ensured}, nil
	})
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
	aborted, abort := signal()
	if w.state.Commands.Aborting() {
		abort()
	}
	var err error
	for _, service := range slices.Backward(w.services) {
		err = errors.Join(err, service.End(aborted))
	}
	w.services = nil
	_ = w.run.RemoveServiceTemps() // The next worker tries again.
	return err
}
