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
	// An agent that is killed more often than this in one turn is not started again.
	maxKills = 5
	// An agent that fails this many turns in a row counts as broken.
	maxFailedTurns = 3
)

// turn gets one reply from one role, which may take several episodes. It deals with
// the last attempt, and then runs whichever agent is free, or waits for one.
func turn(s *state.State, w World, run RunEpisode) Action {
	role := run.Role
	if s.Episodes.Attempts.Failure != nil && !worthRepeating(s.Episodes.Attempts) {
		return Record{afterFailure(s, w, role)}
	}
	if s.Episodes.Attempts.Unreadable >= maxUnreadable {
		return Record{state.GaveUp{Role: role, Reason: fmt.Sprintf("the %s's reply could not be read: %s", role, s.Episodes.Attempts.Flaw)}}
	}
	if lift, ok := lifted(s, w); ok {
		return Record{lift}
	}
	choice, holds := choose(s, role, w.Now)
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
	case c.Failure.Cause == episode.EmptyAnswer:
		return c.Unreadable == 1
	}
	return false
}

func afterFailure(s *state.State, w World, role episode.Role) state.Event {
	failure, choice := *s.Episodes.Attempts.Failure, s.Episodes.Attempts.Choice
	hold := state.Hold{Agent: choice.Agent, Model: choice.Model, Failure: failure, Exhausted: true}
	gaveUp := state.GaveUp{Role: role, Reason: fmt.Sprintf("the %s failed (%s): %s", role, failure.Kind, failure.Message)}
	switch failure.Kind {
	case episode.RateLimit, episode.Network:
		return state.Held{Hold: planRetry(s.Settings.Retry, lastRetry(s, hold), failure, w)}
	case episode.Authentication, episode.Quota, episode.ModelUnavailable:
		if failure.ResetAt.After(w.Now) {
			hold.Until = failure.ResetAt
		}
		return state.Held{Hold: hold}
	case episode.Timeout:
		return gaveUp
	}
	// Any other failure may come from this role's prompt, so other roles can still use the agent.
	hold.Role = role
	switch {
	case anotherIsFree(s, role, choice, w.Now):
		hold.Until = w.Now.Add(s.Settings.Retry.Cap)
	case failure.Kind == episode.ContextOverflow && role != episode.Executor:
		// The next round's prompt would be no smaller.
	case s.Providers.GiveUps[role]+1 < maxFailedTurns:
		return gaveUp
	}
	return state.Held{Hold: hold}
}

// lastRetry is the hold that earlier transient failures left, or a blank one.
func lastRetry(s *state.State, like state.Hold) state.Hold {
	for _, hold := range s.Providers.Holds {
		if hold.Agent == like.Agent && hold.Model == like.Model && hold.Role == "" && hold.Failure.Kind.Transient() {
			return hold
		}
	}
	return state.Hold{Agent: like.Agent, Model: like.Model}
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
func choose(s *state.State, role episode.Role, now time.Time) (settings.Choice, []state.Hold) {
	var holds []state.Hold
	for _, choice := range lineup(s, role) {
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
