package core

import (
	"fmt"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	// An unreadable reply gets one repair.
	maxUnreadable = 2
	// An agent that is killed more often than this in one turn is no longer started again at once.
	maxKills = 5
	// An agent that has failed this often in a row at a cost is tried again only when the operator says so.
	maxPaidFailures = 8
	// A stored login that is refused gets this many retries, as its token service may be what failed.
	loginRetries = 3
)

// turn gets one reply from one role, which may take several episodes. It deals with
// the last attempt, and then runs whichever agent is free, or waits for one.
func turn(s *state.State, w World, run RunEpisode) Action {
	role := run.Role
	if s.Episodes.Attempts.Failure != nil && (!worthRepeating(s.Episodes.Attempts) || paidTooOften(s, role)) {
		return Record{afterFailure(s, w, role)}
	}
	if s.Episodes.Attempts.Unreadable >= maxUnreadable {
		return Record{state.GaveUp{Role: role, Reason: fmt.Sprintf("the %s's reply could not be read: %s", role, s.Episodes.Attempts.Flaw)}}
	}
	if lift, ok := lifted(s, w); ok {
		return Record{lift}
	}
	choices := affordable(s, w, lineup(s, role))
	if len(choices) == 0 {
		return dailyEnd(s, w)
	}
	choice, holds := choose(s, choices, role, w.Now)
	if holds != nil {
		return waitFor(s, w, role, holds)
	}
	if hold, limited := sharedHold(s, w, role, choice); limited {
		return Record{state.LimitAdopted{Hold: hold}}
	}
	if s.Providers.Wait != nil {
		return Record{state.WaitEnded{}}
	}
	run.Choice = choice
	return run
}

// worthRepeating reports a failure that a second try at once may well cure.
func worthRepeating(c state.Attempts) bool {
	switch {
	case c.Failure.Kind == episode.ContextOverflow:
		return c.Overflows == 1
	case c.Failure.Cause == episode.Killed:
		return c.Kills <= maxKills
	}
	return false
}

// afterFailure holds the agent, whatever went wrong, unless the episode has left something for the round to go on with.
func afterFailure(s *state.State, w World, role episode.Role) state.Event {
	failure, choice := *s.Episodes.Attempts.Failure, s.Episodes.Attempts.Choice
	if failure.AtTimeLimit() || (role == episode.Executor && wentAsFarAsItCan(s, w)) {
		return state.GaveUp{Role: role, Reason: fmt.Sprintf("the %s failed (%s): %s", role, failure.Kind, failure.Message)}
	}
	like := state.Hold{Agent: choice.Agent, Model: choice.Model}
	if !failure.Kind.OfAccount() {
		like.Role = role
	}
	policy := s.Settings.Retry
	switch {
	case failure.Kind == episode.Authentication && s.Settings.Agents[choice.Agent].Payer == settings.Subscription:
		policy.MaxAttempts = min(policy.MaxAttempts, loginRetries)
	case failure.Kind == episode.ContextOverflow, failure.Kind.OfAccount() && !failure.Kind.Transient():
		// No short wait cures these.
		policy.MaxAttempts = 0
	}
	hold := planRetry(policy, lastRetry(s, like), failure, w)
	if paidTooOften(s, role) {
		hold.Role, hold.Until, hold.Exhausted = role, time.Time{}, true
	}
	return state.Held{Hold: hold}
}

func paidTooOften(s *state.State, role episode.Role) bool {
	return s.Providers.PaidFailures(s.Episodes.Attempts.Choice, role) >= maxPaidFailures
}

// wentAsFarAsItCan reports an executor that another try would not help: its step outgrew
// its context, or it changed files and then ended with nothing to say.
func wentAsFarAsItCan(s *state.State, w World) bool {
	tried := s.Episodes.Attempts
	switch {
	case tried.Failure.Kind == episode.ContextOverflow:
		return tried.Disturbed && !anotherIsFree(s, episode.Executor, tried.Choice, w.Now)
	case tried.Failure.Cause == episode.EmptyAnswer:
		// Where a model was paid, one empty reply may be its provider's.
		meant := tried.Empties > 1 || s.Providers.PaidFailures(tried.Choice, episode.Executor) == 0
		return meant && s.Checkpoints.Current.Tree != s.Round.From.Tree
	}
	return false
}

// lastRetry is the hold that earlier failures left, or a blank one.
func lastRetry(s *state.State, like state.Hold) state.Hold {
	for _, hold := range s.Providers.Holds {
		if hold.Agent == like.Agent && hold.Model == like.Model && hold.Role == like.Role {
			return hold
		}
	}
	return like
}

func activeHold(s *state.State, choice settings.Choice, role episode.Role, now time.Time) *state.Hold {
	for i, hold := range s.Providers.Holds {
		if hold.Covers(choice, role) && (hold.Until.IsZero() || hold.Until.After(now)) {
			return &s.Providers.Holds[i]
		}
	}
	return nil
}

// anotherIsFree looks only further down the list, so that agents which all fail cannot take turns forever.
func anotherIsFree(s *state.State, role episode.Role, failed settings.Choice, now time.Time) bool {
	passed := false
	for _, choice := range lineup(s, role) {
		if passed && activeHold(s, choice, role, now) == nil {
			return true
		}
		passed = passed || choice == failed
	}
	return false
}

// choose picks the first agent that is free, or else returns the holds to wait on.
// A short wait for a better agent beats a fallback.
func choose(s *state.State, choices []settings.Choice, role episode.Role, now time.Time) (settings.Choice, []state.Hold) {
	var holds []state.Hold
	for _, choice := range choices {
		hold := activeHold(s, choice, role, now)
		if hold == nil {
			return choice, nil
		}
		holds = append(holds, *hold)
		if !hold.Exhausted && hold.Until.Sub(hold.Since) <= s.Settings.Retry.FallbackAfter {
			break
		}
	}
	return settings.Choice{}, holds
}

func waitFor(s *state.State, w World, role episode.Role, holds []state.Hold) Action {
	soonest, retrying := holds[0], false
	for _, hold := range holds {
		retrying = retrying || !hold.Exhausted
		if !hold.Until.IsZero() && (soonest.Until.IsZero() || hold.Until.Before(soonest.Until)) {
			soonest = hold
		}
	}
	switch {
	case !retrying:
		return providerGate(s, role, holds, soonest)
	case s.Providers.Wait == nil || !s.Providers.Wait.Until.Equal(soonest.Until):
		return Record{state.WaitStarted{Hold: soonest}}
	}
	return Sleep{Until: earliest(earliest(soonest.Until, Deadline(s, w.Now)), nextPoll(holds, w))}
}
