package core

import (
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	// hearsayLife is how long another run's word is taken. An allowance may be raised
	// at any time, and finding out costs one refused call, which renews the word.
	hearsayLife = time.Hour
	// liftPoll is how often a run that waits on a shared limit looks whether it still stands.
	liftPoll = 30 * time.Second
)

// heed is the hold that another run's limit puts on a choice, if any.
func heed(s *state.State, w World, role episode.Role, choice settings.Choice) (state.Hold, bool) {
	at := slices.IndexFunc(w.Limits, func(limit state.SharedLimit) bool {
		// Finding out about overage would be paid for.
		fresh := limit.Overage || w.Now.Sub(limit.Found) < hearsayLife
		return bears(s, limit, choice) && limit.Run != s.ID &&
			fresh && limit.Until.After(w.Now) && limit.Found.After(s.Providers.Overridden) &&
			(!limit.Overage || !s.Settings.Retry.AllowOverage) && !backsUp(s.Settings.Roles[role], choice, limit.Model)
	})
	if at < 0 {
		return state.Hold{}, false
	}
	limit, policy := w.Limits[at], s.Settings.Retry
	// The run's own attempts still count, or runs that take turns to fail would never lose patience.
	hold := lastRetry(s, state.Hold{Agent: choice.Agent, Model: choice.Model})
	if hold.Attempt == 0 {
		hold.Since = w.Now
	}
	hold.From, hold.Failure, hold.Until = limit.Run, limit.Failure, limit.Until
	hold.Exhausted = policy.MaxAttempts == 0 || limit.Until.Sub(w.Now) > max(policy.MaxResetWait, policy.Cap)
	return hold, true
}

// lifted finds a hold that rests on a limit which has since been disproved.
func lifted(s *state.State, w World) (state.LimitLifted, bool) {
	for _, hold := range s.Providers.Holds {
		choice := settings.Choice{Agent: hold.Agent, Model: hold.Model}
		if w.mayLift(hold) && hold.Until.After(w.Now) && !slices.ContainsFunc(w.Limits, func(limit state.SharedLimit) bool { return bears(s, limit, choice) }) {
			return state.LimitLifted{Agent: hold.Agent, Model: hold.Model}, true
		}
	}
	return state.LimitLifted{}, false
}

// nextLook is when to see whether one of the holds has lifted, or zero if none can.
func nextLook(holds []state.Hold, w World) time.Time {
	if !slices.ContainsFunc(holds, w.mayLift) {
		return time.Time{}
	}
	return w.Now.Add(liftPoll)
}

func (w World) mayLift(hold state.Hold) bool {
	return hold.Liftable() && (hold.From != "" || w.Sharing)
}

func bears(s *state.State, limit state.SharedLimit, choice settings.Choice) bool {
	return limit.Account == s.Account(choice.Agent) && providerOf(limit.Model) == providerOf(choice.Model)
}

// providerOf is empty unless the model is named as provider/model, as it is by a CLI that serves several.
func providerOf(model string) string { return model[:strings.Index(model, "/")+1] }

// backsUp reports a choice that the operator listed for when another model of its agent is out.
func backsUp(role settings.Role, choice settings.Choice, model string) bool {
	choices := role.Choices()
	return choice.Model != model && slices.ContainsFunc(choices[:max(slices.Index(choices, choice), 0)], func(earlier settings.Choice) bool {
		return earlier.Agent == choice.Agent && earlier.Model == model
	})
}
