package state

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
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
	BaselineGate    GateKind = "baseline"
	BranchGate      GateKind = "branch"
	PlanGate        GateKind = "plan"
	TrustGate       GateKind = "trust"
)

// GateKinds lists every kind of gate.
func GateKinds() []GateKind {
	return []GateKind{QuestionGate, BlockedGate, StallGate, CheckGate, ServiceGate, ProviderGate, EnvironmentGate, ToolGate, ConfirmGate, BaselineGate, BranchGate, PlanGate, TrustGate}
}

// Retries reports a kind of gate that a machine caused. At its deadline the run tries again, and opens another if the cause is still there.
func (k GateKind) Retries() bool {
	return k == ProviderGate || k == EnvironmentGate || k == CheckGate || k == ServiceGate
}

// Gates is the times that the run has waited for its operator.
type Gates struct {
	Open  *Gate
	Count int
	// Reviewed is set once the operator has seen the first plan.
	Reviewed bool
	// Trusted is set once they have said yes to the run's Doubt.
	Trusted bool
	// Retried is the last gate to have looked again by itself in this round. It keeps its id if its cause is still there.
	Retried Gate
	// Approval is the answer at the last tool gate.
	Approval Approval
	// Allowed is the tool calls that the operator has approved for the rest of the run.
	Allowed []Gate
	// closed says what became of each of the newest gates.
	closed map[string]string
}

// Allows reports a tool call that needs no asking again: the very same, for the same reason.
func (g Gates) Allows(message, why string) bool {
	return slices.ContainsFunc(g.Allowed, func(allowed Gate) bool { return allowed.Message == message && allowed.Why == why })
}

func (g *Gates) noteClosed(how string) {
	if g.closed == nil {
		g.closed = map[string]string{}
	}
	g.closed[g.Open.ID] = how
	delete(g.closed, "g"+strconv.Itoa(g.Count-maxHistory))
}

// HeldWrite is what a tool call that waits at a gate would do to one file.
type HeldWrite struct {
	Path string `json:"path"`
	// Patch is the hunks of a unified diff. Blind means that the file could not be read, so that they are of the call's own texts.
	Patch string `json:"patch"`
	Blind bool   `json:"blind,omitempty"`
}

// Gate is a run waiting for its operator.
type Gate struct {
	ID   string   `json:"id"`
	Kind GateKind `json:"kind"`
	// Message is, at a tool gate, the exact command, and Why the reason for asking.
	Message string      `json:"message"`
	Why     string      `json:"why,omitempty"`
	Choices []string    `json:"choices,omitempty"`
	Writes  []HeldWrite `json:"writes,omitempty"`
	// Deadline is when the gate lapses by itself, if ever.
	Deadline time.Time        `json:"deadline,omitzero"`
	Failure  *episode.Failure `json:"failure,omitempty"`
	// Child is set if the gate is that child run's, where it has the id ChildGate. The other tasks go on meanwhile.
	Child     string `json:"child,omitempty"`
	ChildGate string `json:"child_gate,omitempty"`
}

// NextGateID is the id for the next gate to open.
func (s *State) NextGateID() string { return "g" + strconv.Itoa(s.Gates.Count+1) }

// GateOpened is the run starting to wait.
type GateOpened struct{ Gate }

func (e GateOpened) apply(s *State, _ time.Time) {
	s.Gates.Open, s.Providers.Wait = &e.Gate, nil
	if e.ID != s.Gates.Retried.ID {
		s.Gates.Count++
	}
	if e.Child == "" && (e.Kind == QuestionGate || e.Kind == BlockedGate) {
		s.Round.Gated = true
	}
}

// GateLapsed is a gate closing with no answer from the operator.
type GateLapsed struct {
	ID   string   `json:"id"`
	Kind GateKind `json:"kind"`
}

func (GateLapsed) apply(s *State, _ time.Time) {
	if s.Gates.Open != nil {
		s.Gates.noteClosed("its time ran out")
	}
	if s.AtGate(QuestionGate) && s.AtOwnGate() {
		s.Contract.Unanswered = s.Gates.Open.Message
	} else if gate := s.Gates.Open; gate != nil && gate.Kind.Retries() {
		s.Gates.Retried = *gate
	}
	s.Gates.Open = nil
}

// passGate closes the open gate because the operator said to go on.
func (s *State) passGate(e Commanded) {
	switch s.Gates.Open.Kind {
	case QuestionGate, BlockedGate, StallGate:
		s.resetStall()
	case ProviderGate:
		s.Providers.reset()
		s.overrideLimits()
	case CheckGate:
		for _, check := range slices.Concat(s.Checks.Latest, s.Checks.FinalBaseline) {
			s.Checks.Startable[check.Command] = s.Checks.Startable[check.Command] || !e.TryNow
		}
	case ServiceGate:
		s.Services.LeftToAgents = strings.TrimSpace(e.Text) != ""
	case PlanGate:
		if s.Gates.Reviewed = true; strings.TrimSpace(e.Text) != "" {
			s.Round.Plan, s.Progress.Ahead, s.Checks.Proposed = nil, nil, nil
		}
	case TrustGate:
		s.Gates.Trusted = true
	case ConfirmGate:
		s.Round.Confirmed = true
	case BaselineGate:
		s.acceptOldFailures()
	case BranchGate:
		if switched := s.Checkpoints.Switched; switched != nil && e.Text == switched.Choices()[1] {
			s.Checkpoints.Refs.Head, s.Checkpoints.Refs.Branch = switched.To.Head, switched.To.Branch
			s.startFrom(switched.Kept)
		}
		s.Checkpoints.Switched = nil
	}
	s.Gates.Open = nil
}

// withdrawConfirmation closes a gate that asks about a proof which no longer holds.
func (s *State) withdrawConfirmation() {
	if s.AtGate(ConfirmGate) || s.AtGate(BaselineGate) {
		s.Gates.Open = nil
	}
}

func (s *State) answer(e Commanded, at time.Time) {
	if s.Gates.Open == nil {
		return
	}
	gate, how := *s.Gates.Open, "answered"
	if e.Deny {
		how = "denied"
	} else if gate.Kind == ToolGate {
		how = "approved"
	}
	s.Gates.noteClosed("already " + how + " elsewhere")
	if gate.Child != "" {
		s.reopen()
		s.answerChild(gate, e, at)
		return
	}
	if gate.Kind == ToolGate {
		s.Gates.Open, s.Gates.Approval = nil, Approval{Gate: gate.ID, Granted: !e.Deny, Text: e.Text}
		if e.Always && !e.Deny {
			s.Gates.Allowed = appendBounded(s.Gates.Allowed, Gate{Message: gate.Message, Why: gate.Why}, maxHistory)
		} else if e.Deny {
			s.amend(e, "May this run? "+clip.Line(gate.Message, 500)+"\nThe operator said no, and:", at)
		}
		return
	}
	s.reopen()
	if e.Deny {
		s.Gates.Open = nil
		s.amend(e, gate.asked(), at)
		s.halt(Halt{Status: Stopped, Reason: fmt.Sprintf("the operator denied the %s gate", gate.Kind)})
		return
	}
	s.passGate(e)
	// "Looks good" must not void the very proof that it accepts.
	choseBranch := gate.Kind == BranchGate && slices.Contains(gate.Choices, e.Text)
	if gate.Kind != ConfirmGate && gate.Kind != BaselineGate && !choseBranch {
		s.amend(e, gate.asked(), at)
	}
}

// asked is the question that an answer is stored with, if the gate asks one.
func (g Gate) asked() string {
	if g.Kind != QuestionGate && g.Kind != BlockedGate {
		return ""
	}
	return g.Text()
}

// Text is the gate's message, followed by its numbered choices.
func (g Gate) Text() string {
	text := g.Message
	for i, choice := range g.Choices {
		text += fmt.Sprintf("\n%d. %s", i+1, choice)
	}
	return text
}

// Approval is the operator's answer at a tool gate.
type Approval struct {
	Gate    string
	Granted bool
	Text    string
}

// AtGate reports whether a gate of this kind is open.
func (s *State) AtGate(kind GateKind) bool { return s.Gates.Open != nil && s.Gates.Open.Kind == kind }

// AtOwnGate reports an open gate that is not a child run's.
func (s *State) AtOwnGate() bool { return s.Gates.Open != nil && s.Gates.Open.Child == "" }

// AtToolGate reports whether a running agent is waiting for an approval.
func (s *State) AtToolGate() bool { return s.AtGate(ToolGate) }

// dropToolGate is for when the agent that asked is gone. If it asks again, that is a new gate.
func (s *State) dropToolGate() {
	if s.AtToolGate() && s.AtOwnGate() {
		s.Gates.Open = nil
	}
}
