package runtree

import (
	"time"

	"github.com/vigil/vigil/harness/job/hooks"
	"github.com/vigil/vigil/internal/model/settings"
)

// Stopping is where the operator's Stop hooks stand.
type Stopping struct {
	// StopFired is set once they have seen the ending that is under way.
	StopFired bool
	// SentBack counts the endings in a row that they have turned down.
	SentBack int
	// Objection is their last reason, until the manager has dealt with it.
	Objection string
	// Unheeded is their reason against the latest ending, if the run ended all the same.
	Unheeded string
}

// HooksFired is the outcome of the operator's hooks for one event.
type HooksFired struct {
	Event   settings.HookEvent `json:"event"`
	Firings []hooks.Firing     `json:"firings,omitempty"`
	// Objection is set when a Stop hook sends the run back to work.
	Objection string `json:"objection,omitempty"`
}

func (HooksFired) name() string { return "hooks_fired" }
func (e HooksFired) apply(s *State, _ time.Time) {
	switch {
	case e.Event == settings.PreCompactHook:
		s.Call.Compactions = s.Call.Overflows + 1
	case e.Event == settings.StopHook && e.Objection == "":
		// A hook may have changed the workspace, and the proof must be of what is there.
		s.StopFired, s.Dirty = true, true
		s.Unheeded, _ = hooks.Blocking(e.Firings)
	case e.Event == settings.StopHook:
		s.SentBack++
		s.Objection, s.Dirty = e.Objection, true
		s.closeRound()
	}
}
