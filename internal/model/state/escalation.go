package state

import (
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

func (p *Progress) countStep(audit *Audited) {
	switch {
	case audit == nil:
	case audit.Passed && audit.Integrity == Clean:
		p.FailedSteps = 0
	default:
		p.FailedSteps++
	}
}

// Escalated hands the executor's steps to its stronger choice.
type Escalated struct {
	settings.Choice
	FailedSteps int `json:"failed_steps"`
}

func (Escalated) name() string                { return "escalated" }
func (Escalated) apply(s *State, _ time.Time) { s.Progress.EscalatedAfter = s.Round.N }

// Deescalated hands them back.
type Deescalated struct{ settings.Choice }

func (Deescalated) name() string                { return "deescalated" }
func (Deescalated) apply(s *State, _ time.Time) { s.Progress.EscalatedAfter = 0 }
