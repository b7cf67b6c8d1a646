package state

import (
	"fmt"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// A remainder smaller than this is rounding, and buys nothing.
const costEpsilon = 1e-9

// Spending is what the run has used, over all its resumes.
type Spending struct {
	Usage episode.Usage
	// KeyCostUSD is the part of the cost that API keys paid.
	KeyCostUSD float64
	// Unpriced counts episodes whose cost is unknown.
	Unpriced int
	// Worked is the time spent running and retrying, and Retried the part of it spent retrying.
	Worked, Retried time.Duration
}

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
	if s.Episodes.Open != nil && budget.Caps(s.Episodes.Open.Payer) {
		spent += running.KnownCost()
	}
	if budget.CostUSD > 0 && spent >= budget.CostUSD-costEpsilon {
		reached = append(reached, Overrun{CostLimit, fmt.Sprintf("the cost limit of %g USD was reached (%.2f spent)", budget.CostUSD, spent)})
	}
	if tokens := s.Spending.Usage.Tokens() + running.Tokens(); budget.Tokens > 0 && tokens >= budget.Tokens {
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
		return s.Spending.KeyCostUSD
	}
	return s.Spending.Usage.KnownCost()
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

// Limit names the budget that ended a run.
type Limit string

// The limits.
const (
	RoundLimit    Limit = "rounds"
	CostLimit     Limit = "cost"
	TokenLimit    Limit = "tokens"
	DurationLimit Limit = "duration"
	UntilLimit    Limit = "until"
)

// Raise gives the option that raises a limit, and a value to suggest for it.
func (s *State) Raise(limit Limit) (_ settings.Option, value string) {
	switch limit {
	case CostLimit:
		return "max-cost", fmt.Sprintf("%.4g", max(s.Settings.Budget.CostUSD, s.Spending.Usage.KnownCost())*2)
	case TokenLimit:
		return "max-tokens", fmt.Sprint(s.Spending.Usage.Tokens() * 2)
	case DurationLimit:
		return "max-duration", (s.Settings.Budget.Duration * 2).String()
	case UntilLimit:
		return "until", "HH:MM"
	}
	return "rounds", "10"
}

// WorkedAt is Worked as of now, for a run whose worker is alive.
func (s *State) WorkedAt(now time.Time) time.Duration {
	if s.Status != Running && s.Status != Retrying {
		return s.Spending.Worked
	}
	return s.Spending.Worked + max(0, now.Sub(s.UpdatedAt))
}

// RetriedAt is Retried as of now, for a run whose worker is alive.
func (s *State) RetriedAt(now time.Time) time.Duration {
	if s.Status != Retrying {
		return s.Spending.Retried
	}
	return s.Spending.Retried + max(0, now.Sub(s.UpdatedAt))
}

func (s *State) charge(e EpisodeEnded, payer settings.Payer) {
	s.Spending.Usage = s.Spending.Usage.Plus(e.Usage)
	if payer == settings.APIKey {
		s.Spending.KeyCostUSD += e.Usage.KnownCost()
	}
	answered := !e.Cut && e.Failure == nil
	if e.Usage.CostUSD == nil && (e.Usage.Tokens() > 0 || e.Disturbed || answered) {
		s.Spending.Unpriced++
	}
}

// countTime adds the time since the last record, unless nobody was at work in between.
func (s *State) countTime(record Record) {
	if open := s.Episodes.Open; open != nil {
		open.orphaned = open.orphaned || record.AfterGap
		if !open.orphaned {
			open.countedUntil = record.At
		}
	}
	if !record.AfterGap {
		s.Spending.Worked, s.Spending.Retried = s.WorkedAt(record.At), s.RetriedAt(record.At)
	}
}
