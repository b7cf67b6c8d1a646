package runtree

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

// Verb is what a command asks for.
type Verb string

// The verbs. Interrupt is what SIGTERM means.
const (
	Stop      Verb = "stop"
	Abort     Verb = "abort"
	Interrupt Verb = "interrupt"
	Tell      Verb = "tell"
	Answer    Verb = "answer"
	Resume    Verb = "resume"
)

// Command is the operator's word to a run.
type Command struct {
	ID   string `json:"id"`
	Verb Verb   `json:"verb"`
	// Text is an instruction, an answer or a follow-up.
	Text string `json:"text,omitempty"`
	// Gate is the id of the gate that an answer is for.
	Gate string `json:"gate,omitempty"`
	Deny bool   `json:"deny,omitempty"`
	// Settings replaces the run's settings.
	Settings *settings.Settings `json:"settings,omitempty"`
	// NoWait is, on a resume, whether the worker exits at a gate from now on.
	NoWait bool `json:"no_wait,omitempty"`
	// TryNow is, on a resume, whether a wait for a provider ends before its time.
	TryNow bool `json:"try_now,omitempty"`
}

// RevivalPrefix begins the id of a resume that a server sent by itself.
const RevivalPrefix = "serve-"

// IsRevival reports a resume that is not the operator's word.
func (c Command) IsRevival() bool { return c.Verb == Resume && strings.HasPrefix(c.ID, RevivalPrefix) }

// Commanded is a command taken from the inbox. It is the acknowledgement.
type Commanded struct {
	Command
	// Refused is why the command had no effect.
	Refused string `json:"refused,omitempty"`
	// Waived lists the requirements that the text, being "waive R1, R2", gives up.
	Waived []string `json:"waived,omitempty"`
}

// Consider says what a command would come to, without applying it.
func (s *State) Consider(command Command) Commanded {
	event := Commanded{Command: command}
	switch command.Verb {
	case Stop, Abort, Interrupt:
		return event
	case Tell, Resume:
	case Answer:
		if event.Refused = s.refuseAnswer(command); event.Refused != "" || command.Deny {
			return event
		}
	default:
		event.Refused = fmt.Sprintf("%q is not a command", command.Verb)
		return event
	}
	if event.Refused = s.refuseLength(command.Text); event.Refused == "" {
		event.Waived, event.Refused = s.waiver(command.Text)
	}
	return event
}

// refuseLength keeps the instructions, which every prompt repeats and nothing removes, within a model's reach.
// A short text always passes, so that a gate can still be answered.
func (s *State) refuseLength(text string) string {
	const most, short = 512 << 10, 1 << 10
	total := len(text)
	for _, instruction := range s.Instructions {
		total += len(instruction.Text)
	}
	if total <= most || len(text) <= short {
		return ""
	}
	return "the run's instructions would be over 512 KB together; put the detail in a file in the workspace, and name that file"
}

func (s *State) refuseAnswer(command Command) string {
	switch {
	case s.Gate == nil:
		return "no gate is open; to give an instruction, use: vigil tell " + s.ID + " TEXT"
	case command.Gate == "" && s.AtToolGate():
		return fmt.Sprintf("name the gate, so that no other command can be approved by mistake: vigil answer %s --gate %s yes (or no)", s.ID, s.Gate.ID)
	case command.Gate != s.Gate.ID:
		return fmt.Sprintf("gate %s is not open; the open one is %s (%s)", command.Gate, s.Gate.ID, s.Gate.Kind)
	case s.Gate.Kind == QuestionGate && !command.Deny && strings.TrimSpace(command.Text) == "":
		return "a question needs an answer: vigil answer " + s.ID + " TEXT"
	}
	return ""
}

func (Commanded) name() string { return "commanded" }
func (e Commanded) apply(s *State, at time.Time) {
	s.Receipts[e.ID] = e.Refused
	if e.Refused != "" {
		return
	}
	if e.Settings != nil {
		s.resettle(*e.Settings)
	}
	switch e.Verb {
	case Stop:
		s.halt(Halt{Status: Stopped, Reason: "stopped by the operator"})
	case Abort:
		s.halt(Halt{Status: Stopped, Reason: "aborted by the operator", Now: true})
	case Interrupt:
		s.halt(Halt{Status: Interrupted, Reason: "it was told to terminate"})
	case Tell:
		// Saying the same thing again changes nothing.
		if last := len(s.Instructions) - 1; last < 0 || s.Instructions[last].Text != e.Text {
			s.amend(e, "", at)
		}
	case Answer:
		s.answer(e, at)
	case Resume:
		s.resume(e, at)
	}
}

// halt never softens a wish already made, and leaves a finished run as it is.
func (s *State) halt(halt Halt) {
	switch {
	case (s.Status == Interrupted || s.Status == Queued) && halt.Status == Stopped:
		s.Status, s.Reason, s.Gate = Stopped, halt.Reason, nil
	case s.Status.Ended() || s.Status == Queued:
	case s.Halt == nil || halt.Now || s.Halt.Status == Interrupted:
		s.Halt = &halt
	}
}

func (s *State) amend(e Commanded, question string, at time.Time) {
	if strings.TrimSpace(e.Text) == "" {
		return
	}
	for _, id := range e.Waived {
		s.waive(id, s.Round.N, at)
	}
	if len(e.Waived) == 0 {
		s.instruct(Instruction{At: at, Question: question, Text: e.Text})
	}
	s.steer()
	s.withdrawConfirmation()
}

// withdrawConfirmation closes a gate that asks about a proof which no longer holds.
func (s *State) withdrawConfirmation() {
	if s.Gate != nil && s.Gate.Kind == ConfirmGate {
		s.Gate, s.Dirty = nil, true
	}
}

func (s *State) answer(e Commanded, at time.Time) {
	if s.Gate == nil {
		return
	}
	gate := *s.Gate
	if gate.Kind == ToolGate {
		s.Gate, s.Approval = nil, Approval{Gate: gate.ID, Granted: !e.Deny, Text: e.Text}
		if e.Deny {
			s.amend(e, "May this run? "+clip.Line(gate.Message, 500)+" The operator said no, and:", at)
		}
		return
	}
	s.reopen()
	if e.Deny {
		s.Gate = nil
		s.amend(e, gate.asked(), at)
		s.halt(Halt{Status: Stopped, Reason: fmt.Sprintf("the operator denied the %s gate", gate.Kind)})
		return
	}
	s.passGate()
	// "Looks good" must not void the very proof that it accepts.
	if gate.Kind != ConfirmGate {
		s.amend(e, gate.asked(), at)
	}
}

// asked is what an answer to the gate needs beside it to be understood.
func (g Gate) asked() string {
	if g.Kind != QuestionGate && g.Kind != BlockedGate {
		return ""
	}
	asked := g.Message
	for i, choice := range g.Choices {
		asked += fmt.Sprintf("\n%d. %s", i+1, choice)
	}
	return asked
}

func (s *State) resume(e Commanded, at time.Time) {
	// A resume that crossed with the run's completion must not buy another round.
	if s.Status == Completed && strings.TrimSpace(e.Text) == "" && !s.Amended() {
		return
	}
	// After a crash or SIGTERM the run goes on as it was, waits and gates included.
	// Otherwise the operator is saying that whatever held it has been seen to.
	was, question := s.Status, ""
	if was == Stopped || was == Incomplete || was == Completed {
		s.forgive()
		s.Fruitless, s.Unchanged = 0, 0
	}
	if was != Queued && was != Interrupted && !e.IsRevival() {
		s.overrideLimits()
	}
	s.Holds = slices.DeleteFunc(s.Holds, func(h Hold) bool { return h.Until.IsZero() })
	if e.TryNow {
		s.expireHolds(at)
	}
	if gate := s.Gate; gate != nil && gate.Kind != ConfirmGate && gate.Kind != ToolGate {
		if e.Text != "" || e.Settings != nil && gate.Kind != QuestionGate || was == Waiting && gate.Kind != QuestionGate {
			question = gate.asked()
			s.passGate()
		}
	}
	// No worker will come to see that the question's time is up.
	if gate := s.Gate; e.NoWait && gate != nil && gate.Kind == QuestionGate && !gate.Deadline.IsZero() && !at.Before(gate.Deadline) {
		GateLapsed{}.apply(s, at)
	}
	s.ChecksStale = s.ChecksStale || slices.ContainsFunc(s.Checks, func(c checks.Result) bool { return c.NotStarted != "" })
	if s.Guard != nil {
		s.Guard.Unattended = true
	}
	if s.Episode != nil {
		s.Episode.unattended = true
	}
	s.NoWait, s.Halt = e.NoWait, nil
	s.reopen()
	s.amend(e, question, at)
}

func (s *State) reopen() {
	if s.Status.Ended() || s.Status == Queued {
		s.Status, s.Reply = Running, ""
	}
}

func (s *State) resettle(next settings.Settings) {
	if !slices.Equal(s.Settings.Services, next.Services) {
		s.Services, s.Tended = nil, ""
	}
	if !s.Settings.ChecksAlike(next) {
		s.Checks, s.ChecksStale, s.ChecksRepeat = nil, true, false
		s.Revision++
		s.withdrawConfirmation()
	}
	s.Settings = next
}
