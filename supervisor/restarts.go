package supervisor

import (
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

const (
	maxCrashes = 8
	firstDelay = 50 * time.Millisecond
	// A worker that waited this long at a gate or for a provider is not in a loop.
	forgetAfter = time.Hour
)

// restarts is the restart policy. Crashes add up only while the run gets nowhere.
type restarts struct {
	count int
	last  time.Time
}

func (r *restarts) after(crash time.Time, progress bool) (delay time.Duration, giveUp bool) {
	if progress || crash.Sub(r.last) > forgetAfter {
		r.count = 0
	}
	r.count, r.last = r.count+1, crash
	return firstDelay << (r.count - 1), r.count >= maxCrashes
}

// isProgress reports work that will not have to be done again.
func isProgress(event state.Event) bool {
	switch event := event.(type) {
	case state.EpisodeEnded:
		return !event.Cut
	case state.Checked:
		return true
	default:
		return false
	}
}
