package state

import (
	"slices"
	"time"
)

// State is all that is known of a run: the fold of its journal.
type State struct {
	// Spec is the run's start, with Settings and NoWait as last changed.
	Spec
	// Seq and UpdatedAt are those of the last record.
	Seq       int64
	UpdatedAt time.Time
	Lifecycle
	Holder Holder

	// What is to be done, and how far it has got.
	Contract Contract
	Round    Round
	Progress Progress
	Metric   Metric
	Tasks    Tasks

	// The workspace, and what is known of it.
	Checkpoints Checkpoints
	Accepted    Accepted
	Survey      Survey
	Guard       Guard
	Checks      Checks
	Services    Services
	Branch      Branch
	Review      Review

	// The agents.
	Episodes  Episodes
	Providers Providers
	Spending  Spending
	Denials   Denials

	// The operator.
	Commands  Commands
	Gates     Gates
	StopHooks StopHooks

	last marks
}

// New is the state of a run with an empty journal.
func New(spec Spec) *State {
	s := &State{
		Spec: spec, UpdatedAt: spec.CreatedAt, Lifecycle: Lifecycle{Status: Running},
		Commands:  Commands{Receipts: map[string]string{}},
		Checks:    Checks{Startable: map[string]bool{}},
		Providers: Providers{paidFailures: map[agentInRole]int{}},
	}
	if s.Progress.Owed = spec.Opening; spec.Parent != nil {
		s.Contract.Instructions = slices.Clone(spec.Parent.Instructions)
	}
	// A check of a run that is to be merged may be a file which that run wrote.
	if spec.Opening != nil && spec.Opening.Next == Split {
		for _, check := range spec.Settings.AllChecks() {
			s.Checks.Startable[check] = true
		}
	}
	if spec.Carried != nil {
		s.Branch.Rebase = &Rebase{NewBase: NewBase{Commit: spec.Source.Base, Why: spec.Opening.Reason}, Work: spec.Carried}
	}
	if s.Review.Following = spec.Follow; spec.PullRequest != "" {
		s.Branch.OnRemote = spec.Source.Base
		s.takeFeedback(spec.Feedback)
	}
	if spec.Join != nil {
		s.Branch.Rebase = &Rebase{NewBase: *spec.Join}
	}
	if s.Holder.Asked = spec.Settings.Budget; spec.InFleet() {
		s.Holder.Rest = &Rested{Until: spec.CreatedAt}
	}
	if spec.Queue != nil {
		s.Status, s.Reason = Queued, spec.Queue.String()
	}
	return s
}

// Apply folds one record into the state.
func (s *State) Apply(record Record) {
	s.countTime(record)
	s.Seq, s.UpdatedAt = record.Seq, record.At
	before := s.currentActivity()
	record.Event.apply(s, record.At)
	s.mark(record.Event, before)
	s.acceptIfDue()
	s.deriveStatus()
	s.trackIdle(record)
}

func (s *State) deriveStatus() {
	switch {
	case s.Status.Ended() || s.Status == Queued:
	case s.Gates.Open != nil:
		s.Status, s.Reason = Waiting, s.Gates.Open.Message
	case s.Providers.Wait != nil:
		s.Status, s.Reason = Retrying, s.Providers.Wait.Failure.Message
	default:
		s.Status, s.Reason = Running, ""
	}
}
