package core

import (
	"fmt"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	maxFruitless   = 3
	maxUnchanged   = 5
	maxSameFailure = 6
	// A voided audit is repeated once.
	maxVoids    = 2
	maxOutdated = 3
)

// NearStall reports whether one more round like the last ones would be a stall.
func NearStall(s *state.State) bool {
	stall := s.Progress.Stall
	return !s.Chasing() && (stall.Fruitless >= maxFruitless-1 || stall.Unchanged >= maxUnchanged-1 || stall.SameFailure >= maxSameFailure-1)
}

func betweenRounds(s *state.State, w World) Action {
	switch change := escalation(s); {
	case s.RoundsSpent():
		return End{Status: state.Incomplete, Limit: state.RoundLimit, Reason: s.RoundOverrun().Reason}
	case len(affordable(s, w, lineup(s, episode.Manager))) == 0:
		return dailyEnd(s, w)
	case change != nil:
		return Record{change}
	case s.Chasing() && s.Metric.Dry >= MaxDry:
		return afterDryTrials(s)
	case s.Chasing(), justEscalated(s), nextStep(s) != nil:
	case s.Progress.Fruitless >= maxFruitless:
		return stallGate(s, fmt.Sprintf("%d rounds in a row had no work accepted and met no new requirement.", s.Progress.Fruitless))
	case s.Progress.Unchanged >= maxUnchanged:
		return stallGate(s, fmt.Sprintf("%d rounds in a row brought no new change to a file and met no new requirement.", s.Progress.Unchanged))
	case s.Progress.SameFailure >= maxSameFailure:
		return stallGate(s, fmt.Sprintf("%d rounds in a row left the checks failing in the same way and met no new requirement.", s.Progress.SameFailure))
	}
	return Record{state.RoundStarted{Round: s.Round.N + 1, Step: nextStep(s)}}
}

func inRound(s *state.State, w World) Action {
	round := &s.Round
	switch {
	case round.Problem != "":
		return orBaselineGate(s, Record{state.RoundEnded{Problem: round.Problem}})
	case round.Rejected != "":
	case s.ProofHolds() && s.JustificationDue(), round.Concluding && round.Closing == nil:
		return audit(s, w, true)
	case round.Concluding:
	case round.Plan == nil:
		return turn(s, w, RunEpisode{Role: episode.Manager})
	case s.Settings.ReviewPlan && !s.Gates.Reviewed && round.Plan.Next != state.Ask && round.Plan.Next != state.Blocked:
		return planGate(s)
	case len(s.Checks.Proposed) > 0:
		return AddChecks{}
	case round.Divided:
		if action := tendTasks(s, w); action != nil {
			return action
		} else if round.MayClose && round.Closing == nil && !s.Chasing() && s.Contract.Planned == s.Contract.Revision && s.Tasks.Count(state.TaskParked)+s.Tasks.Count(state.TaskDue) == 0 {
			return audit(s, w, true)
		}
	case divide(s) != nil:
		return divide(s)
	case round.Plan.Next == state.Ask || round.Plan.Next == state.Blocked:
		if !round.Gated {
			return orBaselineGate(s, managerGate(s, w))
		}
	case round.Plan.Next == state.Execute && !round.Executed && referenceDue(s):
		return measureBest(s)
	case round.Plan.Next == state.Execute && !round.Executed:
		return turn(s, w, RunEpisode{Role: episode.Executor})
	case round.Conflict != "" && !round.Gated:
		return conflictGate(s, w)
	case round.Plan.Next == state.Execute && round.Audit == nil:
		return judgeStep(s, w)
	case round.Closing != nil, round.Undone, s.Chasing(), nextStep(s) != nil:
	case round.Plan.Next == state.Done, metAcrossAudits(s) && (s.ChecksDue() || s.ChecksPass()):
		return audit(s, w, true)
	}
	return orBaselineGate(s, Record{state.RoundEnded{}})
}

func audit(s *state.State, w World, closing bool) Action {
	switch churn := churnProblem(s); {
	case churn != "":
		return Record{state.RoundEnded{Problem: churn}}
	case s.Round.VoidAudits >= maxVoids:
		return Record{state.RoundEnded{Problem: "two audits were void, as the workspace changed or could not be read while they ran"}}
	case s.Round.OutdatedAudits >= maxOutdated:
		return Record{state.RoundEnded{Problem: "something outside the run kept changing the workspace while it was being audited"}}
	case checksFirst(s) != nil:
		return checksFirst(s)
	case closing && closingDue(s) && s.Round.ClosingProofs == 0:
		// Its questions can then be put to this audit, which saves another.
		return Prove{}
	}
	return turn(s, w, RunEpisode{Role: episode.Auditor, Closing: closing})
}

const failedStepsToEscalate = 2

// escalation is the change of executor that is due between two rounds, if one is.
func escalation(s *state.State) state.Event {
	executor := s.Settings.Roles[episode.Executor]
	wanted := executor.EscalateTo != nil && s.Progress.FailedSteps >= failedStepsToEscalate
	switch escalated := s.Progress.EscalatedAfter > 0; {
	case wanted && !escalated:
		return state.Escalated{Choice: *executor.EscalateTo, FailedSteps: s.Progress.FailedSteps}
	case escalated && !wanted:
		return state.Deescalated{Choice: executor.Choice}
	}
	return nil
}

// justEscalated puts a stall off by one round, so that the stronger choice gets its try.
func justEscalated(s *state.State) bool {
	return s.Progress.EscalatedAfter > 0 && s.Progress.EscalatedAfter == s.Round.N
}

// lineup is who may take a role's next turn, best first.
func lineup(s *state.State, role episode.Role) []settings.Choice {
	return s.Settings.Roles[role].Lineup(s.Progress.EscalatedAfter > 0)
}
