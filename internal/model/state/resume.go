package state

import (
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

func (s *State) resume(e Commanded, at time.Time) {
	if e.Feedback != nil {
		s.takeFeedback(e.Feedback)
		s.Review.FollowUps++
		s.Review.Note, s.Checks.Red.Since = "", 0
		s.Contract.Revision++
	}
	// A resume that crossed with the run's completion must not buy another round.
	if s.Proven() && strings.TrimSpace(e.Text) == "" && e.Base == nil {
		return
	}
	// After a crash or SIGTERM the run goes on as it was, waits and gates included.
	// Otherwise the operator is saying that whatever held it has been dealt with.
	was, question := s.Status, ""
	if was == Stopped || was == Incomplete || was == Completed {
		s.Providers.reset()
		s.Progress.clearStall()
		s.Metric.Dry = 0
	}
	if was != Queued && was != Interrupted && !e.IsRevival() {
		s.overrideLimits()
	}
	s.Providers.Holds = slices.DeleteFunc(s.Providers.Holds, func(h Hold) bool { return h.Until.IsZero() })
	if e.TryNow {
		s.Providers.expireHolds(at)
	}
	if e.Base != nil {
		BaseMoved{*e.Base}.apply(s, at)
	}
	if gate := s.Gates.Open; gate != nil && gate.Child != "" {
		// The child is resumed in its turn, and shows its gate again if that is still open.
		if gate.Kind == QuestionGate && e.Text != "" {
			s.answerChild(*gate, e, at)
			e.Text = ""
		} else if gate.Kind != ToolGate {
			s.Gates.Open = nil
			s.retryChildren()
		}
	} else if gate != nil && resumePasses(gate.Kind, e, was) {
		question = gate.asked()
		s.passGate(e)
	}
	// No worker will come to see that the question's time is up.
	if gate := s.Gates.Open; e.NoWait && s.AtOwnGate() && gate.Kind == QuestionGate && !gate.Deadline.IsZero() && !at.Before(gate.Deadline) {
		GateLapsed{}.apply(s, at)
	}
	if s.Guard.Due != nil {
		s.Guard.Due.Unattended = true
	}
	if s.Episodes.Open != nil {
		s.Episodes.Open.unattended = true
	}
	s.NoWait, s.Commands.Halt = e.NoWait, nil
	s.reopen()
	s.amend(e, question, at)
}

// resumePasses reports whether a resume also answers the open gate.
func resumePasses(gate GateKind, e Commanded, was Status) bool {
	switch gate {
	case ConfirmGate, BaselineGate, ToolGate, TrustGate: // Consent is never implied.
		return false
	case QuestionGate, PlanGate:
		return e.Text != ""
	case BranchGate: // It opens again if there is still cause.
		return true
	default:
		return e.Text != "" || e.Settings != nil || was == Waiting
	}
}

func (s *State) reopen() {
	if s.Status.Ended() || s.Status == Queued {
		s.Status, s.Reply, s.Archived, s.EndedAt = Running, "", false, time.Time{}
	}
}

func (s *State) replaceSettings(next settings.Settings) {
	if !slices.Equal(s.Settings.Services, next.Services) {
		s.Services = Services{}
	}
	if was := s.Settings.Metric; was.Command != next.Metric.Command || was.Maximize != next.Metric.Maximize {
		s.Metric = Metric{}
	} else if next.Metric.Target != nil {
		s.Metric.Ended = ""
	}
	if !s.Settings.ChecksAlike(next) {
		s.Checks.forget()
		s.Contract.Revision++
		s.withdrawConfirmation()
	}
	for i := range s.Tasks.List {
		if task := &s.Tasks.List[i]; (task.Status == TaskParked || task.Status == TaskDue) && task.Child.Limit != "" && s.Settings.Budget != next.Budget {
			task.Status, task.Child.Limit = TaskDue, ""
		}
	}
	s.Settings, s.Commands.Revisions = next, s.Commands.Revisions+1
}
