package core

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
)

type (
	// Revert takes the workspace back to the accepted checkpoint.
	Revert struct{}
	// AddChecks tries the checks that the manager has named.
	AddChecks struct{}
)

func (Revert) action()    {}
func (AddChecks) action() {}

// revert is nil unless work has to be taken out.
func revert(s *state.State) Action {
	switch round, audit := &s.Round, s.Round.Latest(); {
	case !s.Diverged(), s.Tasks.Landing != nil, s.Branch.Carrying:
	case round.RevertAsked:
		return Record{state.RevertStarted{Why: "the manager asked for that"}}
	case round.Undone:
	case audit != nil && audit.Integrity == state.Violation:
		return Record{state.RevertStarted{Why: "the audit found a violation"}}
	case s.Settings.Metric.IsSet() && (round.Rejection() != "" || round.Concluding || !round.Open):
		return Record{state.RevertStarted{Why: "the trial is not kept"}}
	}
	return nil
}

// checksFirst is what the checks have to say before anything more is spent on the work. It is nil if they have nothing against it.
func checksFirst(s *state.State) Action {
	if s.ChecksDue() {
		return RunChecks{}
	}
	if s.Survey.Markers.Any() {
		return Record{state.Rejected{Why: "conflict markers are left in " + s.Survey.Markers.String()}}
	}
	var rejected state.Rejected
	var names []string
	for _, result := range s.Broken() {
		// With a service down the result says nothing, and the auditor looks into that.
		if result.ServiceDown == "" {
			rejected.Broke, names = append(rejected.Broke, result.Command), append(names, result.Name())
		}
	}
	if names == nil {
		return nil
	}
	rejected.Why = fmt.Sprintf("%s passed at checkpoint %d, and now fails", strings.Join(names, " and "), s.Accepted.Checkpoint.N)
	return Record{rejected}
}

// nextStep is the plan's, for as long as all goes as the manager expected.
func nextStep(s *state.State) *state.Step {
	round := &s.Round
	asPlanned := round.Kept() && round.Closing == nil && round.Audit.Aligned && !round.Gated && !round.Steered()
	if len(s.Progress.Ahead) == 0 || s.Progress.Owed != nil || !asPlanned || s.Contract.Planned != s.Contract.Revision || s.StopHooks.Objection != "" {
		return nil
	}
	if proof := s.ClosingProof(); proof != nil && !proof.Passed() {
		return nil
	}
	return new(s.Progress.Ahead[0])
}
