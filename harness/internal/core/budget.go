package core

import (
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
func CostLeft(s *state.State, payer settings.Payer) float64 {
	if !s.Settings.Budget.Caps(payer) {
		return 0
	}
	return s.Settings.Budget.CostUSD - s.CappedCost()
}

// Deadline is when a time limit will be reached; zero is never.
func Deadline(s *state.State, now time.Time) time.Time {
	budget := s.Settings.Budget
	if budget.Duration == 0 || s.Gates.Open != nil {
		return budget.Until
	}
	return earliest(budget.Until, now.Add(budget.Duration-s.WorkedAt(now)))
}

// earliest treats a zero time as never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
