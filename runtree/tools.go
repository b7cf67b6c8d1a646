package runtree

import (
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

const maxRoundDenials = 5

// ToolDecided is the policy's word on one tool call, or the outcome of asking
// the operator. Calls that the mode simply allows are not journaled.
type ToolDecided struct {
	Episode int    `json:"episode"`
	Tool    string `json:"tool"`
	// Call is the command or the path, shortened.
	Call     string            `json:"call"`
	Decision settings.Decision `json:"decision"`
	// Reason is hardline:<what>, user-rule:<id> or mode-preset:<id>, or names a hook.
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

func (ToolDecided) name() string { return "tool_decided" }
func (e ToolDecided) apply(s *State, _ time.Time) {
	if e.Decision != settings.Deny {
		return
	}
	denial := clip.Line(e.Call, 200) + " (" + e.Reason + ")"
	s.Denials++
	s.Denied = appendBounded(s.Denied, denial, maxRoundDenials)
	s.Round.Denied = appendBounded(s.Round.Denied, denial, maxRoundDenials)
}

// Approval is the operator's answer at a tool gate.
type Approval struct {
	Gate    string
	Granted bool
	Text    string
}

// AtToolGate reports whether a running agent is waiting for an approval.
func (s *State) AtToolGate() bool { return s.Gate != nil && s.Gate.Kind == ToolGate }

// dropToolGate is for when the agent that asked is gone. If it asks again, that is a new gate.
func (s *State) dropToolGate() {
	if s.AtToolGate() {
		s.Gate = nil
	}
}
