package core

import (
	"cmp"
	"fmt"

	"github.com/vigil/vigil/internal/model/state"
)

// MaxDry is how many trials in a row may gain nothing.
const MaxDry = 5

// Measure runs the metric's command, on a step's work or else on the accepted checkpoint.
type Measure struct{ OfStep bool }

func (Measure) action() {}

// bestUnmeasured reports that there is no number to compare a trial with, and that the workspace could give one.
func bestUnmeasured(s *state.State) bool {
	return s.Settings.Metric.IsSet() && (!s.Metric.Best.Taken() || s.Metric.Stale) && !s.Diverged()
}

// referenceDue comes before each step, as the machine may have become faster or slower since the last.
func referenceDue(s *state.State) bool {
	fresh := s.Metric.ReferenceRound == s.Round.N || s.Round.N == 1
	return s.Settings.Metric.IsSet() && !fresh && len(s.Accepted.Pending) == 0 && !s.Diverged()
}

func measureBest(s *state.State) Action {
	if s.ChecksDue() {
		return RunChecks{}
	}
	return Measure{}
}

// judgeStep spends no more on a step than it takes to rule it out.
func judgeStep(s *state.State, w World) Action {
	switch {
	case !s.Settings.Metric.IsSet() || s.Round.Measured != nil:
	case s.Diverged():
		return cmp.Or[Action](checksFirst(s), Measure{OfStep: true})
	case s.Chasing():
		return Record{state.Rejected{Why: "it changed no file"}}
	}
	return audit(s, w, false)
}

// afterDryTrials is what comes of too many trials with no gain.
func afterDryTrials(s *state.State) Action {
	why := fmt.Sprintf("%d trials in a row gained nothing", s.Metric.Dry)
	switch goal := s.Settings.Metric; {
	case goal.Target != nil:
		return stallGate(s, fmt.Sprintf("%s. The best is %s, and the target %g.", why, s.Metric.Best, *goal.Target))
	case s.Metric.Improved:
		return Record{state.ChaseEnded{Why: why}}
	}
	return End{Status: state.Incomplete, Reason: why + ", and none has beaten the baseline"}
}

// withProofOfBest turns a chase that runs out of budget to its proof, which the reserve was kept for.
func withProofOfBest(s *state.State, action Action) Action {
	if !s.MayEndChase() {
		return action
	}
	switch action := action.(type) {
	case End:
		if action.Status == state.Incomplete {
			return Record{state.ChaseEnded{Why: "what is left of the budget is for the proof"}}
		}
	case Record:
		if _, ends := action.Event.(state.RoundEnded); ends && s.RoundsSpent() {
			return Record{state.ChaseEnded{Why: "this is the last round"}}
		}
	default:
	}
	return action
}
