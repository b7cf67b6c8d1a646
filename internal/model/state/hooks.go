package state

import (
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

// StopHooks is where the operator's Stop hooks stand.
type StopHooks struct {
	// Fired is set once they have seen the ending that is under way.
	Fired bool
	// SentBack counts the endings in a row that they have turned down.
	SentBack int
	// Objection is their last reason, until the manager has dealt with it.
	Objection string
	// Overruled is their reason against the latest ending, if the run ended all the same.
	Overruled string
}

// HooksFired is the result of the operator's hooks for one event.
type HooksFired struct {
	Event   settings.HookEvent `json:"event"`
	Firings []HookResult       `json:"firings,omitempty"`
	// Objection is set when a Stop hook sends the run back to work.
	Objection string `json:"objection,omitempty"`
}

func (e HooksFired) apply(s *State, _ time.Time) {
	switch {
	case e.Event == settings.PreCompactHook:
		s.Episodes.Attempts.Compactions = s.Episodes.Attempts.Overflows + 1
	case e.Event == settings.StopHook && e.Objection == "":
		s.StopHooks.Fired = true
		s.StopHooks.Overruled, _ = Blocking(e.Firings)
	case e.Event == settings.StopHook:
		s.StopHooks.SentBack++
		s.StopHooks.Objection = e.Objection
		s.closeRound()
	}
}

// HookStatus is what a hook made of its event.
type HookStatus string

// The statuses. HookFailed and HookTimedOut hold nothing back.
const (
	HookPassed  HookStatus = "passed"
	HookBlocked HookStatus = "blocked"
	// HookHalted is a Stop hook that wants the run to end, whatever other hooks say.
	HookHalted HookStatus = "halted"
	// HookAsked is a PreToolUse hook that wants the operator to decide.
	HookAsked    HookStatus = "asked"
	HookFailed   HookStatus = "failed"
	HookTimedOut HookStatus = "timed_out"
)

// HookResult is one run of one hook.
type HookResult struct {
	Event   settings.HookEvent `json:"event"`
	Command string             `json:"command"`
	Status  HookStatus         `json:"outcome"`
	// Reason is set exactly when Status is not HookPassed.
	Reason string `json:"reason,omitempty"`
	// Message is for the operator, and Context for the model.
	Message string `json:"message,omitempty"`
	Context string `json:"context,omitempty"`
	// Output is what the hook printed, unless that was a JSON answer.
	Output string        `json:"output,omitempty"`
	Took   time.Duration `json:"took_ns"`
}

// Blocking gives the reasons of the hooks that blocked, one after another.
// Nothing is blocked if any hook halted.
func Blocking(firings []HookResult) (reason string, blocked bool) {
	var reasons []string
	for _, firing := range firings {
		if firing.Status == HookHalted {
			return "", false
		}
		if firing.Status == HookBlocked {
			reasons = append(reasons, firing.Reason)
		}
	}
	return strings.Join(reasons, "\n"), len(reasons) > 0
}
