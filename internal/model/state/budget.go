package state

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/when"
)

// A remainder smaller than this is rounding, and buys nothing.
const costEpsilon = 1e-9

// Spending is what the run has used, over all its resumes.
type Spending struct {
	Usage episode.Usage
	// MeteredUSD is the part of the cost that is not known to be covered by a subscription, and Recent its last day.
	MeteredUSD float64
	Recent     []Charge
	// Unpriced counts episodes whose cost is unknown.
	Unpriced int
	// Worked is the time spent running and retrying, and Retried the part of it spent retrying.
	Worked, Retried time.Duration

	// Kin is what a child run's parent and its other children have used.
	Kin Use

	// dearest is the most that one episode has taken, and dearestAudit the same of the auditor's.
	dearest, dearestAudit Reserve
}

// Day is the span that the daily cap looks back over.
const Day = 24 * time.Hour

// Charge is what one episode was metered.
type Charge struct {
	At  time.Time `json:"at"`
	USD float64   `json:"usd"`
}

// SpentInADay sums the charges of the Day before now.
func SpentInADay(charges []Charge, now time.Time) (usd float64) {
	for _, charge := range charges {
		if now.Sub(charge.At) < Day {
			usd += charge.USD
		}
	}
	return usd
}

// DailyLeft is what the daily cap still allows, given what was metered besides this run's finished episodes. With no cap it is infinite.
func (s *State) DailyLeft(now time.Time, besides float64) float64 {
	if s.Settings.Budget.DailyUSD == 0 {
		return math.Inf(1)
	}
	if left := s.Settings.Budget.DailyUSD - s.Reserve().USD - besides - SpentInADay(s.Spending.Recent, now); left > costEpsilon {
		return left
	}
	return 0
}

// Overrun is a limit that has been reached.
type Overrun struct {
	Limit  Limit
	Reason string
}

// Overruns lists the limits reached that stop work even within a round,
// counting what the running episode has used so far, and the Reserve.
func (s *State) Overruns(now time.Time, running episode.Usage) (reached []Overrun) {
	budget, reserve := s.Settings.Budget, s.Reserve()
	spent := s.CappedCost()
	if s.Episodes.Open != nil && budget.Caps(s.Episodes.Open.Payer) {
		spent += running.KnownCost()
	}
	if budget.Cap() > 0 && spent+reserve.USD >= budget.Cap()-costEpsilon {
		figure := s.Spending.Qualify(fmt.Sprintf("%.2f", spent))
		reached = append(reached, Overrun{CostLimit, fmt.Sprintf("the cost limit of %g USD was reached (%s spent)", budget.Cap(), figure)})
	}
	if tokens := s.Spending.Usage.Tokens() + running.Tokens(); budget.Tokens > 0 && tokens+reserve.Tokens >= budget.Tokens {
		reached = append(reached, Overrun{TokenLimit, fmt.Sprintf("the token limit of %d was reached (%d used)", budget.Tokens, tokens)})
	}
	kin := s.Spending.Kin
	if (budget.WholeUSD > 0 && spent+kin.USD >= budget.WholeUSD-costEpsilon) || (budget.WholeTokens > 0 && s.Spending.Usage.Tokens()+running.Tokens()+kin.Tokens >= budget.WholeTokens) {
		reached = slices.Insert(reached, 0, Overrun{WholeLimit, "the budget of the whole run is spent"})
	}
	if budget.Duration > 0 && s.WorkedAt(now)+reserve.Time >= budget.Duration {
		reached = append(reached, Overrun{DurationLimit, fmt.Sprintf("the time limit of %s was reached", when.Duration(budget.Duration))})
	}
	if !budget.Until.IsZero() && !now.Add(reserve.Time).Before(budget.Until) {
		reached = append(reached, Overrun{UntilLimit, "the time limit of " + when.Moment(budget.Until) + " was reached"})
	}
	return reached
}

// Qualify keeps a figure for the cost from reading as whole or exact if it is not.
func (s Spending) Qualify(figure string) string {
	switch {
	case s.Unpriced > 0 && s.Usage.Estimated:
		return "at least " + figure + ", estimated"
	case s.Unpriced > 0:
		return "at least " + figure
	case s.Usage.Estimated:
		return "an estimated " + figure
	}
	return figure
}

// CappedCost is what counts against the cost cap.
func (s *State) CappedCost() float64 {
	if s.Settings.Budget.CostByDefault {
		return s.Spending.MeteredUSD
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
	// At these gates the open round has nothing left to do.
	roundIsOver := !s.Round.Open || s.AtGate(ConfirmGate) || s.AtGate(BaselineGate) || s.Round.N > s.Settings.Budget.Rounds
	if roundIsOver && s.RoundsSpent() {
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
	DailyLimit    Limit = "daily_cost"
	WholeLimit    Limit = "whole"
	TokenLimit    Limit = "tokens"
	DurationLimit Limit = "duration"
	UntilLimit    Limit = "until"
)

// Raise gives the option that raises a limit, and a value to suggest for it.
func (s *State) Raise(limit Limit) (_ settings.Option, value string) {
	switch limit {
	case CostLimit:
		return "max-cost", fmt.Sprintf("%.4g", max(s.Settings.Budget.CostUSD, s.Spending.Usage.KnownCost())*2)
	case DailyLimit:
		return "max-daily-cost", fmt.Sprintf("%.4g", max(s.Settings.Budget.DailyUSD, s.Spending.MeteredUSD)*2)
	case TokenLimit:
		return "max-tokens", fmt.Sprint(s.Spending.Usage.Tokens() * 2)
	case DurationLimit:
		return "max-duration", when.Duration(s.Settings.Budget.Duration * 2)
	case UntilLimit:
		return "until", "HH:MM"
	}
	return "rounds", "10"
}

// WorkedAt is Worked as of now, for a run whose worker is alive.
func (s *State) WorkedAt(now time.Time) time.Duration {
	if s.Status != Running && s.Status != Retrying && (s.Status != Waiting || !s.ChildrenAtWork()) {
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

func (s *State) charge(e EpisodeEnded, payer settings.Payer, at time.Time) {
	s.Spending.Usage = s.Spending.Usage.Plus(e.Usage)
	if s.Spending.dearest.cover(e); e.Role == episode.Auditor {
		s.Spending.dearestAudit.cover(e)
	}
	if cost := e.Usage.KnownCost(); cost > 0 && (payer.Metered() || e.Overage != nil) {
		s.Spending.MeteredUSD += cost
		kept := slices.IndexFunc(s.Spending.Recent, func(c Charge) bool { return at.Sub(c.At) < Day })
		if kept < 0 {
			kept = len(s.Spending.Recent)
		}
		s.Spending.Recent = append(s.Spending.Recent[kept:], Charge{At: at, USD: cost})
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
	// A fleet's run has no process while it waits for its children.
	if !record.AfterGap || (s.Holder.Rest != nil && s.ChildrenAtWork()) {
		s.Spending.Worked, s.Spending.Retried = s.WorkedAt(record.At), s.RetriedAt(record.At)
	}
}
