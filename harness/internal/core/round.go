package core

import (
	"fmt"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	maxFruitless = 3
	maxUnchanged = 5
	// A voided audit is repeated once.
	maxVoids    = 2
	maxOutdated = 3
)

// NearStall reports whether one more round like the last ones would be a stall.
func NearStall(s *state.State) bool {
	return s.Progress.Fruitless >= maxFruitless-1 || s.Progress.Unchanged >= maxUnchanged-1
}

func betweenRounds(s *state.State, w World) Action {
	switch change := escalation(s); {
	case s.RoundsSpent():
		return End{Status: state.Incomplete, Limit: state.RoundLimit, Reason: s.RoundOverrun().Reason}
	case len(affordable(s, w, lineup(s, episode.Manager))) == 0:
		return dailyEnd(s, w)
	case change != nil:
		return Record{change}
	case justEscalated(s):
	case s.Progress.Fruitless >= maxFruitless:
		return stallGate(s, fmt.Sprintf("%d rounds in a row passed no step and met no new requirement.", s.Progress.Fruitless))
	case s.Progress.Unchanged >= maxUnchanged:
		return stallGate(s, fmt.Sprintf("%d rounds in a row changed no file, verdict or finding.", s.Progress.Unchanged))
	}
	return Record{state.RoundStarted{Round: s.Round.N + 1}}
}

func inRound(s *state.State, w World) Action {
	round := &s.Round
	switch {
	case round.Problem != "":
		return orBaselineGate(s, Record{state.RoundEnded{Problem: round.Problem}})
	case round.Plan == nil:
		return turn(s, w, RunEpisode{Role: episode.Manager})
	case s.ProofHolds() && s.JustificationDue():
		return audit(s, w, true)
	case round.Plan.Next == state.Ask || round.Plan.Next == state.Blocked:
		if !round.Gated {
			return orBaselineGate(s, managerGate(s, w))
		}
	case round.Plan.Next == state.Execute && !round.Executed:
		return turn(s, w, RunEpisode{Role: episode.Executor})
	case round.Conflict != "" && !round.Gated:
		return conflictGate(s, w)
	case round.Plan.Next == state.Execute && round.Audit == nil:
		return audit(s, w, false)
	case round.Closing != nil:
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
	case s.ChecksDue():
		return RunChecks{}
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
