package harness

import (
	"errors"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func (w *worker) ensureServices(purpose state.Purpose) error {
	if err := errors.Join(w.requireWorkspace(), w.prepareServices(w.site())); err != nil {
		return err
	}
	work := w.state.WorkVersion()
	return w.runStoppable(func(c controls) ([]state.Event, error) {
		statuses, err := w.services.EnsureUp(work, c.stop, c.abort, w.reportTurn)
		if err != nil {
			return nil, err
		}
		return []state.Event{state.ServicesEnsured{For: purpose, Services: statuses}}, nil
	})
}

// reportTurn is called by a task that waits for other runs' services.
func (w *worker) reportTurn(runs []string) {
	w.report(state.Noted{Text: "a service's port is taken, so the run waits for its turn after " + strings.Join(runs, ", ") + "; a service on $VIGIL_PORT need not wait"})
}

func (w *worker) prepareServices(site job.Site) (err error) {
	if slices.EqualFunc(w.services, w.state.Settings.Services, func(up *services.Service, declared settings.Service) bool { return up.Service == declared }) {
		return nil
	}
	if err = w.endServices(); err == nil {
		w.services, err = services.NewGroup(site, w.run)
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
	if w.journal.Intact() == nil {
		_ = w.site().Dirs.RemoveServiceTemps() // The next worker tries again.
	}
	return err
}
