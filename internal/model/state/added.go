package state

import (
	"slices"
	"time"
)

// maxManagerChecks bounds what a model can make every step wait for.
const maxManagerChecks = 10

// propose notes the manager's checks that the run does not have yet. In a fork it could only have them from a stranger.
func (s *State) propose(commands []string) {
	s.Checks.Proposed = nil
	for _, command := range commands {
		isNew := !slices.Contains(s.Settings.AllChecks(), command) && !slices.Contains(s.Checks.Proposed, command)
		if untrusted := s.Source != nil && s.Source.Untrusted; isNew && !untrusted && len(s.Settings.ManagerChecks)+len(s.Checks.Proposed) < maxManagerChecks {
			s.Checks.Proposed = append(s.Checks.Proposed, command)
		}
	}
}

// RefusedCheck is one that the manager named, and that the run does not use.
type RefusedCheck struct {
	Command string `json:"command"`
	Why     string `json:"why"`
}

// ChecksAdded settles the manager's proposed checks. Those with a Baseline are the run's from now on.
type ChecksAdded struct {
	Baseline []CheckResult  `json:"baseline,omitempty"`
	Refused  []RefusedCheck `json:"refused,omitempty"`
	// InCopy is set if work had begun, so that the baseline was taken in a copy of checkpoint 0.
	InCopy bool `json:"in_copy,omitempty"`
	Aftermath
}

func (e ChecksAdded) apply(s *State, at time.Time) {
	checks, accepted, contract := &s.Checks, &s.Accepted, &s.Contract
	allJudged := !e.InCopy && !s.ChecksDue()
	s.takeAftermath(e.Aftermath)
	checks.Proposed, checks.Running = nil, false
	for _, refused := range e.Refused {
		checks.Refused = slices.DeleteFunc(checks.Refused, func(r RefusedCheck) bool { return r.Command == refused.Command })
		checks.Refused = appendBounded(checks.Refused, refused, maxManagerChecks)
	}
	if len(e.Baseline) == 0 {
		return
	}
	for _, result := range e.Baseline {
		added := []string{result.Command}
		s.Settings.Checks, s.Settings.ManagerChecks = slices.Concat(s.Settings.Checks, added), slices.Concat(s.Settings.ManagerChecks, added)
		checks.Startable[result.Command] = true
		checks.Refused = slices.DeleteFunc(checks.Refused, func(r RefusedCheck) bool { return r.Command == result.Command })
	}
	checks.Baseline, accepted.results, accepted.judged = slices.Concat(checks.Baseline, e.Baseline), slices.Concat(accepted.results, e.Baseline), ""
	if allJudged {
		checks.Latest, checks.BaselineAt = slices.Concat(checks.Latest, e.Baseline), at
		checks.tree, checks.left, accepted.judged = e.After.Tree, e.After.Tree, e.After.Tree
	}
	checks.forgetClosing()
	if contract.Planned == contract.Revision {
		contract.Planned++
	}
	contract.Revision++
}
