package harness

import (
	"slices"
	"time"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/state"
)

// record journals a decision, and lets other runs know if it is a provider's limit with an end.
func (w *worker) record(event state.Event) error {
	if landed, ok := event.(state.Landed); ok {
		return w.recordLanding(landed)
	}
	held, ok := event.(state.Held)
	if !ok || !held.Shareable() {
		return w.journal.Append(event)
	}
	held.Failure.Message = w.masker.String(held.Failure.Message)
	// Sharing comes first, as a hold with no shared limit reads as lifted. If it fails, the others find out for themselves.
	err := w.run.Home().ShareLimit(state.SharedLimit{
		Account: w.state.Account(held.Agent), Fingerprint: w.fingerprint(held.Agent), Model: held.Model, Run: w.state.ID,
		Found: wallClock().UTC(), Until: held.Until, Failure: held.Failure, Overage: w.state.Providers.Overage != nil,
	})
	w.unshared = w.unshared || err != nil
	return w.journal.Append(held)
}

// liftLimits removes the shared limit on the open episode's model, if the provider has just answered it.
func (w *worker) liftLimits(ended state.EpisodeEnded) {
	if ended.Cut || ended.Failure != nil || ended.Overage != nil {
		return
	}
	open := w.state.Episodes.Open
	for _, limit := range w.limits(wallClock()) {
		if limit.Account == w.state.Account(open.Agent) && limit.Model == open.Model && limit.Found.Before(open.At) {
			_ = w.run.Home().LiftLimit(limit) // It ends by itself.
		}
	}
}

// limits lists the shared limits on this run's logins and keys, and deletes all that have ended.
func (w *worker) limits(now time.Time) []state.SharedLimit {
	home := w.run.Home()
	return slices.DeleteFunc(home.SharedLimits(), func(limit state.SharedLimit) bool {
		if !limit.Until.After(now) {
			_ = home.LiftLimit(limit) // The next call tries again.
			return true
		}
		return limit.Fingerprint != w.fingerprint(limit.Agent)
	})
}

func (w *worker) fingerprint(agent string) string {
	return agentenv.Fingerprint(w.Env, w.state.Settings.Env, w.state.Settings.Agents[agent])
}
