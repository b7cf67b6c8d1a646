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
	keeper, err := job.Keeper()
	if err := errors.Join(err, run.RemoveServiceTemps()); err != nil {
		return nil, err
	}
	for i, declared := range site.Settings.Services {
		temp, err := run.ServiceTemp(i)
		if err != nil {
			return nil, err
		}
		job, err := site.Confined(temp)
		if err != nil {
			return nil, err
		}
		job.Marker = run.Marker()
		group = append(group, &Service{
			Service: declared, Job: job, Keeper: keeper,
			OpenLog: func() (*os.File, error) { return run.OpenServiceLog(declared.Name) },
		})
	}
	return group, nil
}

// EnsureUp is Service.EnsureUp for each.
func (g Group) EnsureUp(work int64, stop, abort <-chan struct{}) (statuses []state.ServiceStatus, _ error) {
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
	return err
}
