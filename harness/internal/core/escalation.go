package core

import (
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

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
