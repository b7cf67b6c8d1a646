package runtree

import (
	"strconv"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
)

// GateKind is why a run waits for its operator.
type GateKind string

// The kinds of gate.
const (
	QuestionGate    GateKind = "question"
	BlockedGate     GateKind = "blocked"
	StallGate       GateKind = "stall"
	CheckGate       GateKind = "check"
	ServiceGate     GateKind = "service"
	ProviderGate    GateKind = "provider"
	EnvironmentGate GateKind = "environment"
	ToolGate        GateKind = "tool"
	ConfirmGate     GateKind = "confirm"
)

// Gate is a run waiting for its operator.
type Gate struct {
	ID   string   `json:"id"`
	Kind GateKind `json:"kind"`
	// Message is, at a tool gate, the exact command, and Why the reason for asking.
	Message string   `json:"message"`
	Why     string   `json:"why,omitempty"`
	Choices []string `json:"choices,omitempty"`
	// Deadline is when the gate lapses by itself, if ever.
	Deadline time.Time        `json:"deadline,omitzero"`
	Failure  *episode.Failure `json:"failure,omitempty"`
}

// NextGateID is the id for the next gate to open.
func (s *State) NextGateID() string { return "g" + strconv.Itoa(s.Gates+1) }

// GateOpened is the run starting to wait.
type GateOpened struct{ Gate }

func (GateOpened) name() string { return "gate_opened" }
func (e GateOpened) apply(s *State, _ time.Time) {
	s.Gate, s.Wait = &e.Gate, nil
	s.Gates++
	if e.Kind == QuestionGate || e.Kind == BlockedGate {
		s.Round.Gated = true
	}
}

// GateLapsed is a gate closing with no word from the operator.
type GateLapsed struct {
	ID   string   `json:"id"`
	Kind GateKind `json:"kind"`
}

func (GateLapsed) name() string { return "gate_lapsed" }
func (GateLapsed) apply(s *State, _ time.Time) {
	if s.Gate != nil && s.Gate.Kind == QuestionGate {
		s.Unanswered = s.Gate.Message
	}
	s.Gate, s.Dirty, s.Tended = nil, true, ""
}

// passGate closes the open gate on the operator's word.
func (s *State) passGate() {
	switch s.Gate.Kind {
	case QuestionGate, BlockedGate, StallGate:
		s.steer()
	case ProviderGate:
		s.forgive()
		s.overrideLimits()
	case CheckGate:
		s.ChecksStale = true
		for _, check := range s.Checks {
			s.Startable[check.Command] = true
		}
	case ConfirmGate:
		s.Round.Confirmed = true
	}
	s.Gate, s.Dirty, s.Tended = nil, true, ""
}
