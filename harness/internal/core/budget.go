package core

import (
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// Overspent reports whether a limit has been reached, counting what the running
// episode has used so far.
func Overspent(s *state.State, now time.Time, running episode.Usage) bool {
	limit, _ := overrun(s, now, running)
	return limit != ""
}

func overrun(s *state.State, now time.Time, running episode.Usage) (limit state.Limit, reason string) {
	if reached := s.Overruns(now, running); len(reached) > 0 {
		return reached[0].Limit, reached[0].Reason
	}
	return "", ""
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
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
