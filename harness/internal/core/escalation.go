package core

import (
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/runtree"
)

const failedStepsToEscalate = 2

// escalation is the change of executor that is due between two rounds, if one is.
func escalation(s *runtree.State) runtree.Event {
	executor := s.Settings.Roles[episode.Executor]
	wanted := executor.EscalateTo != nil && s.FailedSteps >= failedStepsToEscalate
	switch escalated := s.EscalatedAfter > 0; {
	case wanted && !escalated:
		return runtree.Escalated{Choice: *executor.EscalateTo, FailedSteps: s.FailedSteps}
	case escalated && !wanted:
		return runtree.Deescalated{Choice: executor.Choice}
	}
	return nil
}

// justEscalated puts a stall off by one round, so that the stronger choice gets its try.
func justEscalated(s *runtree.State) bool {
	return s.EscalatedAfter > 0 && s.EscalatedAfter == s.Round.N
}

// lineup is who may take a role's next call, best first.
func lineup(s *runtree.State, role episode.Role) []settings.Choice {
	return s.Settings.Roles[role].Lineup(s.EscalatedAfter > 0)
}
