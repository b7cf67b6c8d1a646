package services

import (
	"errors"
	"os"
	"slices"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// Group is all of a run's services, in the order in which they start.
type Group []*Service

// NewGroup prepares a site's services, and starts none.
func NewGroup(site job.Site, run *runtree.Run) (group Group, _ error) {
	if len(site.Settings.Services) == 0 {
		return nil, nil
	}
	if err := site.Dirs.RemoveServiceTemps(); err != nil {
		return nil, err
	}
	for i, declared := range site.Settings.Services {
		service, err := New(site, i)
		if err != nil {
			return nil, err
		}
		service.Job.Marker, service.turns = run.Marker(), run
		service.OpenLog = func() (*os.File, error) { return run.OpenServiceLog(declared.Name) }
		group = append(group, service)
	}
	return group, nil
}

func (g Group) ensureEach(work int64, stop, abort <-chan struct{}) (statuses []state.ServiceStatus, _ error) {
	for _, service := range g {
		status, err := service.EnsureUp(work, stop, abort)
		if err != nil {
			return nil, err
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

// Down names the first service that is not running, or is empty.
func (g Group) Down() string {
	for _, service := range g {
		if service.running == nil || service.hasEnded() {
			return service.Name
		}
	}
	return ""
}

// End ends the last first, as it may rely on the others.
func (g Group) End(abort <-chan struct{}) (err error) {
	for _, service := range slices.Backward(g) {
		err = errors.Join(err, service.End(abort))
	}
	if len(g) > 0 {
		g[0].turns.ReleaseServices()
	}
	return err
}
