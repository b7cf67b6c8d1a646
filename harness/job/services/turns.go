package services

import (
	"cmp"
	"slices"
	"time"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/match"
)

const turnPoll = 200 * time.Millisecond

var portInUse = match.Regexp(`(?i)already in use|EADDRINUSE|already allocated|only one usage of each socket`)

// collided reports a service that is down because something else has its port.
func collided(status state.ServiceStatus) bool {
	return status.Problem == placeTaken || (status.Problem != "" && portInUse().MatchString(status.Output))
}

// EnsureUp is Service.EnsureUp for each. If one finds its port taken while other runs have services up, it waits for
// those to end, and tells waiting, which may be nil, of their ids. No port need be known for that.
func (g Group) EnsureUp(work int64, stop, abort <-chan struct{}, waiting func(runs []string)) ([]state.ServiceStatus, error) {
	if len(g) == 0 {
		return nil, nil
	}
	run := g[0].turns
	for {
		// One run at a time, or each could take the other's service for its own.
		var done func()
		if err := await(stop, func() (ok bool, err error) { done, err = run.BeginServices(); return done != nil, err }); err != nil {
			return nil, err
		}
		statuses, err := g.ensureEach(work, stop, abort)
		others := run.OthersWithServices()
		if err != nil || others == nil || !slices.ContainsFunc(statuses, collided) {
			done()
			return statuses, err
		}
		// A run that waits holds no port, so no two can wait for each other.
		err = g.End(abort)
		done()
		for _, service := range g {
			service.tried = false
		}
		if waiting != nil {
			waiting(others)
		}
		oneEnded := func() (bool, error) {
			now := run.OthersWithServices()
			return slices.ContainsFunc(others, func(id string) bool { return !slices.Contains(now, id) }), nil
		}
		if err := cmp.Or(err, await(stop, oneEnded)); err != nil {
			return nil, err
		}
	}
}

func await(stop <-chan struct{}, holds func() (bool, error)) error {
	for {
		if ok, err := holds(); ok || err != nil {
			return err
		}
		select {
		case <-stop:
			return checks.ErrStopped
		case <-time.After(turnPoll):
		}
	}
}
