package state

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxLearned is the bytes that all learned facts may take.
const maxLearned = 2000

func (s *State) takePlan(plan *Plan, sawRevision int) {
	current := sawRevision == s.Contract.Revision
	if len(plan.Requirements) > 0 {
		s.Contract.restate(plan.Requirements, s.Round.N)
	}
	if len(plan.Outputs) > 0 && !slices.Equal(plan.Outputs, s.Contract.Outputs) {
		s.Contract.Outputs = plan.Outputs
		s.Contract.Revision++
		s.Checks.forgetClosing()
	}
	if current {
		s.Contract.Planned = s.Contract.Revision
	}
	if plan.Notes != "" {
		s.Progress.Notes = plan.Notes
	}
	wentOnUnanswered := s.Contract.Unanswered != "" && plan.Next != Blocked && plan.Next != Ask
	if assumed := plan.Assumption; assumed != "" || wentOnUnanswered {
		if assumed == "" {
			assumed = strings.TrimSpace("not stated; the manager went on with: " + plan.Task)
		}
		if !slices.ContainsFunc(s.Contract.Assumptions, func(a Assumption) bool { return a.Assumed == assumed }) {
			s.Contract.Assumptions = appendBounded(s.Contract.Assumptions, Assumption{Question: s.Contract.Unanswered, Assumed: assumed}, maxFindings)
		}
	}
	s.Contract.Unanswered, s.StopHooks.Objection = "", ""
	kept := *plan
	kept.Requirements, kept.Notes, kept.Then, kept.Checks, kept.Learned = nil, "", nil, nil, nil
	s.Round.Plan, s.Round.RevertAsked, s.Progress.Ahead = &kept, plan.Revert && s.Diverged(), plan.Then
	s.Progress.learn(plan.Learned)
	s.propose(plan.Checks)
}

// learn keeps the newest facts that fit. One that is said again counts as new.
func (p *Progress) learn(facts []string) {
	for _, fact := range facts {
		p.Learned = append(slices.DeleteFunc(p.Learned, func(known string) bool { return known == fact }), fact)
	}
	for len(strings.Join(p.Learned, "\n- ")) > maxLearned {
		p.Learned = p.Learned[1:]
	}
}

// MidPlan reports a step after which more are to come, so that its audit need not judge every requirement.
func (s *State) MidPlan() bool {
	if measured := s.Round.Measured; s.Chasing() {
		return measured == nil || !s.Settings.Metric.Reaches(measured.Value)
	}
	return len(s.Progress.Ahead) > 0
}

// Left is what remains of each budget. A field is negative if there is no such limit.
type Left struct {
	// Rounds includes the open one.
	Rounds int
	USD    float64
	Tokens int64
	Time   time.Duration
}

// Left is as of the last record.
func (s *State) Left() Left {
	budget := s.Settings.Budget
	left := Left{Rounds: budget.Rounds - s.Round.N + 1, USD: -1, Tokens: -1, Time: -1}
	if budget.CostUSD > 0 {
		left.USD = max(budget.CostUSD-s.CappedCost(), 0)
	}
	if budget.Tokens > 0 {
		left.Tokens = max(budget.Tokens-s.Spending.Usage.Tokens(), 0)
	}
	if budget.Duration > 0 {
		left.Time = max(budget.Duration-s.Spending.Worked, 0)
	}
	if until := max(budget.Until.Sub(s.UpdatedAt), 0); !budget.Until.IsZero() && (left.Time < 0 || until < left.Time) {
		left.Time = until
	}
	return left
}

// Shortfall says why the steps that are planned will not fit the budget, if they will not. It takes each to need what an earlier round did.
func (s *State) Shortfall() string {
	steps, left, past := len(s.Progress.Ahead)+1, s.Left(), float64(s.Round.N-1)
	lead := fmt.Sprintf("The plan has %d steps to go", steps)
	switch {
	case steps == 1 || s.Chasing():
	case steps > left.Rounds:
		return fmt.Sprintf("%s, and the round limit allows %d.", lead, left.Rounds)
	case past == 0:
	case left.USD >= 0 && s.CappedCost()/past*float64(steps) > left.USD:
		return fmt.Sprintf("%s, at about %.2f USD each, and %.2f USD is left.", lead, s.CappedCost()/past, left.USD)
	case left.Tokens >= 0 && float64(s.Spending.Usage.Tokens())/past*float64(steps) > float64(left.Tokens):
		return fmt.Sprintf("%s, at about %.0f tokens each, and %d are left.", lead, float64(s.Spending.Usage.Tokens())/past, left.Tokens)
	case left.Time >= 0 && float64(s.Spending.Worked)/past*float64(steps) > float64(left.Time):
		return fmt.Sprintf("%s, at about %s each, and %s is left.", lead, (s.Spending.Worked / time.Duration(past)).Round(time.Second), left.Time.Round(time.Second))
	}
	return ""
}
