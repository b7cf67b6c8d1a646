package state

import (
	"time"

	"github.com/vigil/vigil/internal/model/episode"
)

// Lifecycle is whether a run is at work, and if not, why.
type Lifecycle struct {
	Status Status
	Reason string
	// Limit is what an incomplete run ran into.
	Limit   Limit
	EndedAt time.Time
	// Reply is the closing reply, once there is one.
	Reply string
	// Workers counts those that have started since the run was last told to go on. More than one means a crash.
	Workers int
	// Slots is 0 unless a server took the run from the queue.
	Slots int
	// Restarts counts the workers that have taken over from one that died.
	Restarts int
	// Archived is set from when the operator puts the run away until it goes on.
	Archived bool
}

// Archived is the operator putting a run that has ended out of sight, or bringing it back.
type Archived struct {
	Archived bool `json:"archived"`
}

func (e Archived) apply(s *State, _ time.Time) { s.Archived = e.Archived }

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

// Statuses lists every status.
func Statuses() []Status {
	return []Status{Queued, Running, Retrying, Waiting, Interrupted, Stopped, Incomplete, Failed, Completed, Damaged}
}

// Ended reports whether the run goes on only by being resumed.
func (s Status) Ended() bool { return s != Queued && s != Running && s != Retrying && s != Waiting }

// NeedsWorker reports whether a worker would have anything to do, if only to wait.
func (s *State) NeedsWorker() bool {
	// With NoWait the worker leaves at a gate, unless it has a stop to carry out or an agent that is waiting.
	leftAtGate := s.NoWait && s.Gates.Open != nil && s.Commands.Halt == nil && !s.AtToolGate()
	return !s.Status.Ended() && s.Status != Queued && !leftAtGate
}

// Failure is the agent failure that holds the run, or that failed its last round.
func (s *State) Failure() *episode.Failure {
	switch {
	case s.Gates.Open != nil && s.Gates.Open.Failure != nil:
		return s.Gates.Open.Failure
	case s.Providers.Wait != nil:
		return &s.Providers.Wait.Failure
	case s.Status == Incomplete, s.AtGate(StallGate):
		return s.Round.Failure
	}
	return nil
}

// Opened is every journal's first record.
type Opened struct {
	Format int `json:"format"`
}

func (Opened) apply(*State, time.Time) {}

// WorkerStarted opens each worker's part of the journal.
type WorkerStarted struct {
	PID int `json:"pid"`
}

func (WorkerStarted) apply(s *State, _ time.Time) {
	if s.Workers++; s.Workers > 1 || s.Episodes.Open != nil {
		s.Restarts++
	}
	s.Checks.Running = false
	// Putting back may have got halfway, so the guard looks again.
	s.Guard.Caught = nil
	s.dropToolGate()
}

// Noted is something the operator should know that changes nothing.
type Noted struct {
	Text string `json:"text"`
}

func (Noted) apply(*State, time.Time) {}

// Ended is the end of the run, until it is resumed.
type Ended struct {
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Limit  Limit  `json:"limit,omitempty"`
	Reply  string `json:"reply,omitempty"`
	// Proposal is set for a run that has a branch.
	Proposal *Proposal `json:"proposal,omitempty"`
}

func (e Ended) apply(s *State, at time.Time) {
	s.Lifecycle = Lifecycle{Status: e.Status, Reason: e.Reason, Limit: e.Limit, EndedAt: at, Reply: e.Reply, Slots: s.Slots, Restarts: s.Restarts}
	s.Branch.Proposal, s.Branch.Restored = e.Proposal, nil
	s.Commands.Halt, s.Providers.Wait, s.Checks.Running, s.StopHooks.Fired = nil, nil, false, false
	s.dropToolGate()
	s.haltTasks()
	if e.Status != Interrupted && e.Status != Failed {
		s.Gates.Open = nil
	}
	if e.Status == Completed {
		s.closeRound()
		s.Progress.clearStall()
		s.Progress.Ahead, s.StopHooks.SentBack = nil, 0
	}
	// A shutdown signals every process at once, so an episode that failed may have done so by the signal.
	failure := s.Episodes.Attempts.Failure
	if e.Status == Interrupted && failure != nil && (failure.Kind == episode.Other || failure.Kind == episode.Network) {
		s.Episodes.Attempts.Failure = nil
	}
}

// Dequeued is a server starting a queued run.
type Dequeued struct {
	// Slots is how many runs that server keeps at work.
	Slots int `json:"slots"`
}

func (e Dequeued) apply(s *State, _ time.Time) {
	if s.Status == Queued {
		s.Status, s.Slots = Running, e.Slots
	}
}
