package core

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// Overspent reports whether a limit has been reached, counting what the running
// episode has used so far.
func Overspent(s *state.State, now time.Time, running episode.Usage) bool {
	return len(s.Overruns(now, running)) > 0
}

// OutOfTime reports whether a limit on time has been reached.
func OutOfTime(s *state.State, now time.Time) bool {
	return slices.ContainsFunc(s.Overruns(now, episode.Usage{}), func(o state.Overrun) bool {
		return o.Limit == state.DurationLimit || o.Limit == state.UntilLimit
	})
}

// budgetEnd ends a run that has reached a limit. It is nil for any other.
func budgetEnd(s *state.State, now time.Time) Action {
	if reached := s.Overruns(now, episode.Usage{}); len(reached) > 0 {
		return End{Status: state.Incomplete, Limit: reached[0].Limit, Reason: reached[0].Reason}
	}
	return nil
}

// CostLeft is what an agent with this payer may still spend; zero is no limit.
func CostLeft(s *state.State, w World, payer settings.Payer) float64 {
	left := math.Inf(1)
	if s.Settings.Budget.Caps(payer) {
		left = s.Settings.Budget.Cap() - s.CappedCost() - s.Reserve().USD
	}
	if whole := s.Settings.Budget.WholeUSD; whole > 0 && s.Settings.Budget.Caps(payer) {
		left = min(left, whole-s.CappedCost()-s.Spending.Kin.USD)
	}
	if payer.Metered() {
		left = min(left, s.DailyLeft(w.Now, w.SpentElsewhere))
	}
	if math.IsInf(left, 1) {
		return 0
	}
	return left
}

// OverDaily reports whether the running episode, with what it has used so far, has reached the daily cap.
func OverDaily(s *state.State, w World, running episode.Usage) bool {
	return s.Episodes.Open != nil && s.Episodes.Open.Payer.Metered() && s.DailyLeft(w.Now, w.SpentElsewhere+running.KnownCost()) == 0
}

// affordable leaves out the metered choices once the daily cap is reached. The others go on.
func affordable(s *state.State, w World, choices []settings.Choice) []settings.Choice {
	if s.DailyLeft(w.Now, w.SpentElsewhere) > 0 {
		return choices
	}
	return slices.DeleteFunc(slices.Clone(choices), func(choice settings.Choice) bool { return s.Settings.Agents[choice.Agent].Payer.Metered() })
}

func dailyEnd(s *state.State, w World) Action {
	return End{Status: state.Incomplete, Limit: state.DailyLimit, Reason: fmt.Sprintf(
		"the daily cost limit of %g USD was reached (%s spent by all runs in the last 24 hours)",
		s.Settings.Budget.DailyUSD, s.Spending.Qualify(fmt.Sprintf("%.2f", w.SpentElsewhere+state.SpentInADay(s.Spending.Recent, w.Now))))}
}

// Deadline is when a time limit will be reached; zero is never.
func Deadline(s *state.State, now time.Time) time.Time {
	budget, reserve := s.Settings.Budget, s.Reserve().Time
	until := budget.Until
	if !until.IsZero() {
		until = until.Add(-reserve)
	}
	if budget.Duration == 0 || (s.Gates.Open != nil && !s.ChildrenAtWork()) {
		return until
	}
	return earliest(until, now.Add(budget.Duration-reserve-s.WorkedAt(now)))
}

// earliest treats a zero time as never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
