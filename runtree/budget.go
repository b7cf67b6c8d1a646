package runtree

import (
	"fmt"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
)

// A remainder smaller than this is rounding, and buys nothing.
const costEpsilon = 1e-9

// Overrun is a limit that has been reached.
type Overrun struct {
	Limit  Limit
	Reason string
}

// Overruns lists the limits reached that stop work even within a round,
// counting what the running episode has used so far.
func (s *State) Overruns(now time.Time, running episode.Usage) (reached []Overrun) {
	budget := s.Settings.Budget
	spent := s.CappedCost()
	if s.Episode != nil && budget.Caps(s.Episode.Payer) {
		spent += running.KnownCost()
	}
	if budget.CostUSD > 0 && spent >= budget.CostUSD-costEpsilon {
		reached = append(reached, Overrun{CostLimit, fmt.Sprintf("the cost limit of %g USD was reached (%.2f spent)", budget.CostUSD, spent)})
	}
	if tokens := s.Usage.Tokens() + running.Tokens(); budget.Tokens > 0 && tokens >= budget.Tokens {
		reached = append(reached, Overrun{TokenLimit, fmt.Sprintf("the token limit of %d was reached (%d used)", budget.Tokens, tokens)})
	}
	if budget.Duration > 0 && s.WorkedAt(now) >= budget.Duration {
		reached = append(reached, Overrun{DurationLimit, fmt.Sprintf("the time limit of %s was reached", budget.Duration)})
	}
	if !budget.Until.IsZero() && !now.Before(budget.Until) {
		reached = append(reached, Overrun{UntilLimit, "the time limit of " + budget.Until.Format("15:04 on Jan 2") + " was reached"})
	}
	return reached
}

// CappedCost is what counts against the cost cap.
func (s *State) CappedCost() float64 {
	if s.Settings.Budget.CostByDefault {
		return s.KeyCostUSD
	}
	return s.Usage.KnownCost()
}

// RoundsSpent reports whether no further round may start.
func (s *State) RoundsSpent() bool {
	return s.Settings.Budget.Rounds > 0 && s.Round.N >= s.Settings.Budget.Rounds
}

// RoundOverrun describes the round limit as reached.
func (s *State) RoundOverrun() Overrun {
	return Overrun{RoundLimit, fmt.Sprintf("the round limit of %d was reached", s.Settings.Budget.Rounds)}
}

// Spent lists every limit that would end a run at rest again, before any agent had worked.
func (s *State) Spent(now time.Time) []Overrun {
	// A run whose processes are gone has not been working since.
	resting := *s
	resting.Status = Stopped
	spent := resting.Overruns(now, episode.Usage{})
	if !s.Round.Open && s.RoundsSpent() {
		spent = append(spent, s.RoundOverrun())
	}
	return spent
}
