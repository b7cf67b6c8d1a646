package state

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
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
	// Withdraw takes back the instruction with the command's text, and Amend only replaces the settings.
	Withdraw Verb = "withdraw"
	Amend    Verb = "amend"
)

// Commands is what the operator has sent.
type Commands struct {
	// Halt is the operator's request to end the run, until the worker has done so.
	Halt *Halt
	// Revisions counts the changes of settings.
	Revisions int
	// Receipts maps each applied command's id to why it was refused, or to "".
	Receipts map[string]string
}

// Aborting reports a request to end the run at once.
func (c Commands) Aborting() bool { return c.Halt != nil && c.Halt.Now }

// Command is what the operator sends to a run.
type Command struct {
	ID   string `json:"id"`
	Verb Verb   `json:"verb"`
	// Text is an instruction, an answer or a follow-up.
	Text string `json:"text,omitempty"`
	// Gate is the id of the gate that an answer is for.
	Gate string `json:"gate,omitempty"`
	Deny bool   `json:"deny,omitempty"`
	// Always is, on an approval, for the same tool call from now on.
	Always bool `json:"always,omitempty"`
	// Settings replaces the run's settings.
	Settings *settings.Settings `json:"settings,omitempty"`
	// Base is, on a resume, a commit to carry the work over to.
	Base *NewBase `json:"base,omitempty"`
	// Feedback is, on a resume, the new work that a server has found on the pull request.
	Feedback []Feedback `json:"feedback,omitempty"`
	// ByParent marks one that a child run has from its parent.
	ByParent bool `json:"by_parent,omitempty"`
	// NoWait is, on a resume, whether the worker exits at a gate from now on.
	NoWait bool `json:"no_wait,omitempty"`
	// TryNow is, on a resume, whether a wait for a provider ends before its time. On an answer, the gate only looks again.
	TryNow bool `json:"try_now,omitempty"`
}

// Sender says who sent it.
func (c Command) Sender() string {
	if c.ByParent {
		return "its parent run"
	}
	return "the operator"
}

// RevivalPrefix begins the id of a resume that a server sent by itself.
const RevivalPrefix = "serve-"

// IsRevival reports a resume that a server sent, not the operator.
func (c Command) IsRevival() bool { return c.Verb == Resume && strings.HasPrefix(c.ID, RevivalPrefix) }

// Commanded is a command taken from the inbox. It is the acknowledgement.
type Commanded struct {
	Command
	// Refused is why the command had no effect.
	Refused string `json:"refused,omitempty"`
	// Waived lists the requirements that the text, being "waive R1, R2", gives up.
	Waived []string `json:"waived,omitempty"`
}

// Continues reports an accepted answer or resume.
func (e Commanded) Continues() bool { return e.Refused == "" && (e.Verb == Answer || e.Verb == Resume) }

// Consider says what effect a command would have, without applying it.
func (s *State) Consider(command Command) Commanded {
	event := Commanded{Command: command}
	switch command.Verb {
	case Stop, Abort, Interrupt:
		return event
	case Withdraw:
		if s.Contract.withdrawable(command.Text) < 0 {
			event.Refused = "the run has no such instruction in force"
		}
		return event
	case Tell, Amend:
	case Resume:
		// Someone else has acted since the pull request was read.
		if command.Feedback != nil && (!s.Proven() || !s.Review.Following) {
			event.Refused = "the run no longer waits for feedback"
			return event
		}
	case Answer:
		event.Refused = s.refuseAnswer(command)
		if event.Refused != "" || command.Deny {
			return event
		}
	default:
		event.Refused = fmt.Sprintf("%q is not a command", command.Verb)
		return event
	}
	event.Refused = cmp.Or(s.refuseLength(command.Text), s.refuseMetric(command.Settings))
	if event.Refused == "" {
		event.Waived, event.Refused = s.waiver(command.Text)
	}
	return event
}

// refuseLength keeps the instructions, which every prompt repeats and nothing removes, within a model's reach.
// A short text always passes, so that a gate can still be answered.
func (s *State) refuseLength(text string) string {
	const most, short = 512 << 10, 1 << 10
	total := len(text)
	for _, instruction := range s.Contract.Instructions {
		total += len(instruction.Text)
	}
	if total <= most || len(text) <= short {
		return ""
	}
	return "the run's instructions would be over 512 KB together; put the detail in a file in the workspace, and name that file"
}

// refuseMetric keeps the trials comparable with the baseline.
func (s *State) refuseMetric(next *settings.Settings) string {
	if was := s.Settings.Metric; next == nil || s.Round.N == 0 || (was.Command == next.Metric.Command && was.Maximize == next.Metric.Maximize) {
		return ""
	}
	return "the number to improve cannot change once work has begun, only its target; start a new run for another"
}

// refuseAnswer keeps an answer from reaching a gate that it was not meant for.
func (s *State) refuseAnswer(command Command) string {
	switch gate, closed := s.Gates.Open, s.Gates.closed[command.Gate]; {
	case closed != "" && gate == nil:
		return fmt.Sprintf("%s, so this answer has no effect: no gate is open", closed)
	case closed != "" && gate.ID != command.Gate:
		return fmt.Sprintf("%s, so this answer has no effect: gate %s is not open; the open one is %s (%s)", closed, command.Gate, gate.ID, gate.Kind)
	case gate == nil:
		return "no gate is open; to give an instruction, use: vigil tell " + s.ID + " TEXT"
	case command.Gate != gate.ID:
		return fmt.Sprintf("gate %s is not open; the open one is %s (%s)", command.Gate, gate.ID, gate.Kind)
	case gate.Kind == QuestionGate && !command.Deny && strings.TrimSpace(command.Text) == "":
		return "a question needs an answer: vigil answer " + s.ID + " TEXT"
	}
	return ""
}

func (e Commanded) apply(s *State, at time.Time) {
	s.Commands.Receipts[e.ID] = e.Refused
	if e.Refused != "" {
		return
	}
	s.wake(at)
	if e.Settings != nil {
		s.Holder.Asked = s.Holder.Asked.WithChanges(s.Settings.Budget, e.Settings.Budget)
		s.replaceSettings(*e.Settings)
	}
	if e.Continues() {
		s.Workers = 0
	}
	switch e.Verb {
	case Stop:
		s.halt(Halt{Status: Stopped, Reason: "stopped by " + e.Sender()})
	case Abort:
		s.halt(Halt{Status: Stopped, Reason: "aborted by " + e.Sender(), Now: true})
	case Interrupt:
		s.halt(Halt{Status: Interrupted, Reason: "it was told to terminate"})
	case Tell:
		// Saying the same thing again changes nothing.
		if last := len(s.Contract.Instructions) - 1; last < 0 || s.Contract.Instructions[last].Text != e.Text || !s.Contract.Instructions[last].InForce() {
			s.amend(e, "", at)
		}
	case Withdraw:
		s.withdraw(e.Text, at)
	case Answer:
		s.answer(e, at)
	case Resume:
		s.resume(e, at)
	}
}

// halt never weakens a pending request to end the run, and leaves a finished run as it is.
func (s *State) halt(halt Halt) {
	s.haltTasks()
	if halt.Status == Stopped {
		s.withdrawConsent("the run was told to stop")
	}
	switch {
	case (s.Status == Interrupted || s.Status == Queued) && halt.Status == Stopped:
		s.Status, s.Reason, s.Gates.Open = Stopped, halt.Reason, nil
	case s.Status.Ended() || s.Status == Queued:
	case s.Commands.Halt == nil || halt.Now || s.Commands.Halt.Status == Interrupted:
		s.Commands.Halt = &halt
	}
}

func (s *State) amend(e Commanded, question string, at time.Time) {
	if strings.TrimSpace(e.Text) == "" {
		return
	}
	reason := s.Contract.waiverReason(e.Text)
	for _, id := range e.Waived {
		s.Contract.waive(id, reason, s.Round.N, at)
	}
	if len(e.Waived) == 0 {
		s.Contract.instruct(Instruction{At: at, Question: question, Text: e.Text, episodes: s.Episodes.Count})
	}
	s.Checks.Red.Since = 0
	s.resetStall()
	s.withdrawConfirmation()
}

// Halt is a request to end the run with this status.
type Halt struct {
	Status Status
	Reason string
	// Now leaves the agent no time to finish what it is doing.
	Now bool
}
