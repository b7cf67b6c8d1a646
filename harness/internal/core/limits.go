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
	// sharedLimitTTL is how long we trust a rate limit that another run reported. An account's
	// allowance may be raised at any time, and finding out costs only one refused request.
	sharedLimitTTL = time.Hour
	// liftPoll is how often a run that waits for a shared limit checks whether it was lifted.
	liftPoll = 30 * time.Second
)

// sharedHold is the hold that another run's rate limit puts on a choice, if any.
func sharedHold(s *state.State, w World, role episode.Role, choice settings.Choice) (state.Hold, bool) {
	at := slices.IndexFunc(w.Limits, func(limit state.SharedLimit) bool {
		// A report of overage does not expire, as testing it would cost money.
		trusted := limit.Run != s.ID && (limit.Overage || w.Now.Sub(limit.Found) < sharedLimitTTL)
		inForce := limit.Until.After(w.Now) && limit.Found.After(s.Providers.Overridden)
		exempt := (limit.Overage && s.Settings.Retry.AllowOverage) || isFallbackFor(s.Settings.Roles[role], choice, limit.Model)
		return trusted && inForce && !exempt && appliesTo(s, limit, choice)
	})
	if at < 0 {
		return state.Hold{}, false
	}
	limit, policy := w.Limits[at], s.Settings.Retry
	// The run's own attempts still count, or runs that take turns to fail would never use up their retries.
	hold := lastRetry(s, state.Hold{Agent: choice.Agent, Model: choice.Model})
	if hold.Attempt == 0 {
		hold.Since = w.Now
	}
	hold.From, hold.Failure, hold.Until = limit.Run, limit.Failure, limit.Until
	hold.Exhausted = policy.MaxAttempts == 0 || limit.Until.Sub(w.Now) > max(policy.MaxResetWait, policy.Cap)
	return hold, true
}

// lifted finds a hold whose shared limit has since been removed.
func lifted(s *state.State, w World) (state.LimitLifted, bool) {
	for _, hold := range s.Providers.Holds {
		choice := settings.Choice{Agent: hold.Agent, Model: hold.Model}
		if w.mayLift(hold) && hold.Until.After(w.Now) && !slices.ContainsFunc(w.Limits, func(limit state.SharedLimit) bool { return appliesTo(s, limit, choice) }) {
			return state.LimitLifted{Agent: hold.Agent, Model: hold.Model}, true
		}
	}
	return state.LimitLifted{}, false
}

// nextPoll is when to check whether one of the holds has lifted, or zero if none can.
func nextPoll(holds []state.Hold, w World) time.Time {
	if !slices.ContainsFunc(holds, w.mayLift) {
		return time.Time{}
	}
	return w.Now.Add(liftPoll)
}

func (w World) mayLift(hold state.Hold) bool {
	return hold.Liftable() && (hold.From != "" || w.Sharing)
}

func appliesTo(s *state.State, limit state.SharedLimit, choice settings.Choice) bool {
	return limit.Account == s.Account(choice.Agent) && providerOf(limit.Model) == providerOf(choice.Model)
}

// providerOf is empty unless the model is named as provider/model, as it is by a CLI that serves several.
func providerOf(model string) string { return model[:strings.Index(model, "/")+1] }

// isFallbackFor reports whether the operator listed a choice to take over from another model of the same agent.
func isFallbackFor(role settings.Role, choice settings.Choice, model string) bool {
	choices := role.Choices()
	return choice.Model != model && slices.ContainsFunc(choices[:max(slices.Index(choices, choice), 0)], func(earlier settings.Choice) bool {
		return earlier.Agent == choice.Agent && earlier.Model == model
	})
}
