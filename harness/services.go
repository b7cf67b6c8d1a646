package harness

import (
	"errors"
	"slices"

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
		statuses, err := w.services.EnsureUp(work, c.stop, c.abort)
		if err != nil {
			return nil, err
		}
		return []state.Event{state.ServicesEnsured{For: purpose, Services: statuses}}, nil
	})
}

func (w *worker) prepareServices() (err error) {
	if slices.EqualFunc(w.services, w.state.Settings.Services, func(up *services.Service, declared settings.Service) bool { return up.Service == declared }) {
		return nil
	}
	if err = w.endServices(); err == nil {
		w.services, err = services.NewGroup(w.site(), w.run)
	}
	return err
}

func (w *worker) endServices() error {
	if w.services == nil {
		return nil
	}
	aborted, abort := signal()
	if w.state.Commands.Aborting() {
		abort()
	}
	err := w.services.End(aborted)
	w.services = nil
	_ = w.run.RemoveServiceTemps() // The next worker tries again.
	return err
}
