package runtree

import (
	"time"

	"github.com/vigil/vigil/internal/model/episode"
)

// Status is where a run stands.
type Status string

// The statuses. Damaged appears only in lists.
const (
	Queued      Status = "queued"
	Running     Status = "running"
	Retrying    Status = "retrying"
	Waiting     Status = "waiting"
	Interrupted Status = "interrupted"
	Stopped     Status = "stopped"
	Incomplete  Status = "incomplete"
	Failed      Status = "failed"
	Completed   Status = "completed"
	Damaged     Status = "damaged"
)

// Ended reports whether the run goes on only by being resumed.
func (s Status) Ended() bool { return s != Queued && s != Running && s != Retrying && s != Waiting }

// Limit names the budget that ended a run.
type Limit string

// The limits.
const (
	RoundLimit    Limit = "rounds"
	CostLimit     Limit = "cost"
	TokenLimit    Limit = "tokens"
	DurationLimit Limit = "duration"
	UntilLimit    Limit = "until"
)

// State is all that is known of a run: the fold of its journal. Its size does
// not grow with the number of rounds.
type State struct {
	// Spec is the run's start, with Settings and NoWait as last changed.
	Spec
	Seq       int64
	UpdatedAt time.Time
	Status    Status
	Reason    string
	// Limit is what an incomplete run ran into.
	Limit Limit
	// Reply is the closing reply, once there is one.
	Reply string
	// Halt is the operator's wish to end the run, until the worker has done so.
	Halt *Halt
	// Receipts maps each applied command's id to why it was refused, or to "".
	Receipts map[string]string

	Contract
	Tree
	Progress
	Providers
	Stopping
	ServiceState

	Branch Branch

	// Slots is 0 unless a server took the run from the queue.
	Slots int

	Gate  *Gate
	Gates int
	// Approval is the answer at the last tool gate.
	Approval Approval
	// Denied holds the last of the run's Denials of tool calls.
	Denied  []string
	Denials int

	Episodes int
	// Episode is the one now running, or the one that a crash cut off.
	Episode *OpenEpisode
	// Call is what has happened so far in getting one answer from one role.
	Call Call

	Usage episode.Usage
	// KeyCostUSD is the part of the cost that API keys paid.
	KeyCostUSD float64
	// Unpriced counts episodes whose cost is unknown.
	Unpriced int
	// Worked is the time spent running and retrying, and Retried the part of it spent retrying.
	Worked, Retried time.Duration
}

// Halt is a request to end the run with this status.
type Halt struct {
	Status Status
	Reason string
	// Now leaves the agent no time to finish what it is doing.
	Now bool
}

// NewState is the state of a run with an empty journal.
func NewState(spec Spec) *State {
	s := &State{
		Spec: spec, UpdatedAt: spec.CreatedAt, Status: Running,
		Receipts:  map[string]string{},
		Tree:      Tree{Dirty: true, ChecksStale: true, Startable: map[string]bool{}},
		Providers: Providers{Strikes: map[episode.Role]int{}},
	}
	if spec.Queue != nil {
		s.Status, s.Reason = Queued, spec.Queue.String()
	}
	return s
}

// Apply folds one record into the state.
func (s *State) Apply(record Record) {
	if !record.AfterGap {
		s.Worked, s.Retried = s.WorkedAt(record.At), s.RetriedAt(record.At)
	}
	s.Seq, s.UpdatedAt = record.Seq, record.At
	record.Event.apply(s, record.At)
	if s.Status.Ended() || s.Status == Queued {
		return
	}
	switch {
	case s.Gate != nil:
		s.Status, s.Reason = Waiting, s.Gate.Message
	case s.Wait != nil:
		s.Status, s.Reason = Retrying, s.Wait.Failure.Message
	default:
		s.Status, s.Reason = Running, ""
	}
}

// WorkedAt is Worked as of now, for a run whose worker is alive.
func (s *State) WorkedAt(now time.Time) time.Duration {
	if s.Status != Running && s.Status != Retrying {
		return s.Worked
	}
	return s.Worked + max(0, now.Sub(s.UpdatedAt))
}

// RetriedAt is Retried as of now, for a run whose worker is alive.
func (s *State) RetriedAt(now time.Time) time.Duration {
	if s.Status != Retrying {
		return s.Retried
	}
	return s.Retried + max(0, now.Sub(s.UpdatedAt))
}

// NeedsWorker reports whether a worker would have anything to do, if only to wait.
func (s *State) NeedsWorker() bool {
	return !s.Status.Ended() && s.Status != Queued && (s.Gate == nil || !s.NoWait || s.Halt != nil || s.AtToolGate())
}

// Amended reports whether the contract has changed since the last audit.
func (s *State) Amended() bool {
	audit := s.Round.Latest()
	return audit != nil && audit.Revision != s.Revision
}

// Failure is the agent failure that holds the run, or that spoilt its last round.
func (s *State) Failure() *episode.Failure {
	switch {
	case s.Gate != nil && s.Gate.Failure != nil:
		return s.Gate.Failure
	case s.Wait != nil:
		return &s.Wait.Failure
	case s.Status == Incomplete || s.Gate != nil && s.Gate.Kind == StallGate:
		return s.Round.Failure
	}
	return nil
}

// Opened is every journal's first record.
type Opened struct {
	Format int `json:"format"`
}

func (Opened) name() string            { return "opened" }
func (Opened) apply(*State, time.Time) {}

// WorkerStarted opens each worker's part of the journal.
type WorkerStarted struct {
	PID int `json:"pid"`
}

func (WorkerStarted) name() string { return "worker_started" }
func (WorkerStarted) apply(s *State, _ time.Time) {
	s.Dirty, s.Checking, s.Tended = true, false, ""
	// Putting back may have got halfway, so the guard looks again.
	s.Voided = nil
	s.dropToolGate()
}

// Noted is something the operator should know that changes nothing.
type Noted struct {
	Text string `json:"text"`
}

func (Noted) name() string            { return "noted" }
func (Noted) apply(*State, time.Time) {}

// Ended is the run coming to rest.
type Ended struct {
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Limit  Limit  `json:"limit,omitempty"`
	Reply  string `json:"reply,omitempty"`
	// Proposal is set for a run that has a branch.
	Proposal *Proposal `json:"proposal,omitempty"`
}

func (Ended) name() string { return "ended" }
func (e Ended) apply(s *State, _ time.Time) {
	s.Status, s.Reason, s.Limit, s.Reply = e.Status, e.Reason, e.Limit, e.Reply
	s.Branch.Proposal, s.Branch.Restored = e.Proposal, nil
	s.Halt, s.Wait, s.Checking, s.StopFired = nil, nil, false, false
	s.dropToolGate()
	if e.Status != Interrupted && e.Status != Failed {
		s.Gate = nil
	}
	if e.Status == Completed {
		s.closeRound()
		s.Fruitless, s.Unchanged, s.SentBack = 0, 0, 0
	}
	if e.Status == Interrupted {
		s.excuseShutdown()
	}
}

// excuseShutdown has a failed episode or check run again. A shutdown signals
// every process at once, so the failure may be the signal's doing.
func (s *State) excuseShutdown() {
	if failure := s.Call.Failure; failure != nil && (failure.Kind == episode.Other || failure.Kind == episode.Network) {
		s.Call.Failure = nil
	}
	for _, check := range s.Checks {
		s.ChecksStale = s.ChecksStale || !check.Passed()
	}
}
