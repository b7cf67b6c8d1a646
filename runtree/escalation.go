package runtree

import (
	"fmt"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

// Escalation is whether the executor's steps go to its stronger choice.
type Escalation struct {
	// FailedSteps counts the steps in a row that failed their audit. A round
	// with no step, or with no verdict on it, neither counts nor breaks the row.
	FailedSteps int
	// EscalatedAfter is the round after which the stronger choice took over, or 0 while it has not.
	EscalatedAfter int
}

func (e *Escalation) countStep(audit *Audited) {
	switch {
	case audit == nil:
	case audit.Passed && audit.Integrity == Clean:
		e.FailedSteps = 0
	default:
		e.FailedSteps++
	}
}

// Escalated hands the executor's steps to its stronger choice.
type Escalated struct {
	settings.Choice
	FailedSteps int `json:"failed_steps"`
}

func (Escalated) name() string                { return "escalated" }
func (Escalated) apply(s *State, _ time.Time) { s.EscalatedAfter = s.Round.N }

func (e Escalated) String() string {
	return fmt.Sprintf("escalated to %s, as %d steps in a row failed", e.Label(), e.FailedSteps)
}

// Deescalated hands them back.
type Deescalated struct{ settings.Choice }

func (Deescalated) name() string                { return "deescalated" }
func (Deescalated) apply(s *State, _ time.Time) { s.EscalatedAfter = 0 }

func (e Deescalated) String() string { return "the executor is " + e.Label() + " again" }
