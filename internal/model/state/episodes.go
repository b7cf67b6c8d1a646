package state

import (
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

const maxActions = 20

// Episodes is the runs of agent CLIs so far.
type Episodes struct {
	Count int
	// Open is the one now running, or the one that a crash cut off.
	Open     *OpenEpisode
	Attempts Attempts
}

// Attempts is the tries so far at one answer from one role.
type Attempts struct {
	// Failure is the last attempt's, until something has been done about it.
	Failure *episode.Failure
	Choice  settings.Choice
	// Unreadable counts replies that could not be read. Flaw and Reply describe the last.
	Unreadable  int
	Flaw, Reply string
	// Overflows, Empties and Kills count those failures; Kills only those of the present agent.
	Overflows, Empties, Kills int
	// Compactions counts the sizes of this prompt that PreCompact hooks have been told of.
	Compactions int
	// Disturbed is set when an attempt may have changed things before it ended.
	// Actions are its last tool calls.
	Disturbed bool
	Actions   []string
}

// OpenEpisode is an episode with no result yet.
type OpenEpisode struct {
	EpisodeStarted
	At time.Time
	// Outage is set while its agent cannot start, as the run's store cannot be used.
	Outage string
	seq    int64
	// unattended is set when the run has been resumed since.
	unattended bool
	// countedUntil is how much of the episode is in the run's time: up to the last record
	// of the worker that started it. orphaned is set once another writer has taken over.
	countedUntil time.Time
	orphaned     bool
}

// EpisodeStarted is written before the agent starts.
type EpisodeStarted struct {
	N    int          `json:"episode"`
	Role episode.Role `json:"role"`
	settings.Choice
	// Kind names the adapter that can read the episode's stream.
	Kind  string         `json:"kind"`
	Payer settings.Payer `json:"payer,omitempty"`
	// Closing marks an audit of the whole task.
	Closing bool `json:"closing,omitempty"`
	// Guarded marks an agent that is able to change the workspace and must not.
	Guarded bool `json:"guarded,omitempty"`
	// ReadOnly marks one that the kernel lets change only file modes.
	ReadOnly bool `json:"read_only,omitempty"`
	// Layered marks one whose writes to the workspace go to a layer that is thrown away.
	Layered bool `json:"layered,omitempty"`
	// Revision is the contract that the prompt shows.
	Revision int `json:"revision"`
}

func (e EpisodeStarted) apply(s *State, at time.Time) {
	s.Episodes.Count, s.Episodes.Open = e.N, &OpenEpisode{EpisodeStarted: e, At: at, seq: s.Seq, countedUntil: at}
	if e.Role == episode.Executor {
		s.beginAttempt()
	}
	tried := &s.Episodes.Attempts
	if tried.Choice != e.Choice {
		tried.Kills = 0
	}
	tried.Failure, tried.Choice = nil, e.Choice
}

// EpisodeEnded is an episode's result, already read. Text is shortened; Plan
// and Audit come from the whole reply.
type EpisodeEnded struct {
	N     int           `json:"episode"`
	Role  episode.Role  `json:"role"`
	Usage episode.Usage `json:"usage,omitzero"`
	Took  time.Duration `json:"took_ns"`
	// Cut marks an episode that a stop, a limit or a crash ended early. It is run again.
	Cut bool `json:"cut,omitempty"`
	// LastSeen is set when the result was read from the stored stream after a crash.
	LastSeen time.Time        `json:"last_seen,omitzero"`
	Failure  *episode.Failure `json:"failure,omitempty"`
	Overage  *episode.Overage `json:"overage,omitempty"`
	// Disturbed and Actions are as in Attempts, for an episode that gave no answer.
	Disturbed bool     `json:"disturbed,omitempty"`
	Actions   []string `json:"actions,omitempty"`
	Text      string   `json:"text,omitempty"`
	Plan      *Plan    `json:"plan,omitempty"`
	Audit     *Audit   `json:"audit,omitempty"`
	// Discarded is the files that a Layered agent changed, which voids its audit, or that an executor changed outside the workspace.
	Discarded Names `json:"discarded,omitzero"`
	// Unasked is as in episode.Outcome.
	Unasked Names `json:"unasked,omitzero"`
	// FailedServers names the MCP servers that the agent had to do without.
	FailedServers []string `json:"failed_servers,omitempty"`
	// Conflict is an executor's word that a test contradicts the task.
	Conflict string `json:"conflict,omitempty"`
	// Flaw is why the manager's or auditor's reply could not be read.
	Flaw string `json:"flaw,omitempty"`
}

func (e EpisodeEnded) apply(s *State, at time.Time) {
	started := s.Episodes.Open
	if started == nil {
		return
	}
	s.Episodes.Open = nil
	s.dropToolGate()
	if !e.LastSeen.IsZero() {
		at = e.LastSeen
		s.Spending.Worked += max(0, at.Sub(started.countedUntil))
	}
	s.charge(e, started.Payer, at)
	if started.Guarded {
		s.Guard.Due = &GuardedEpisode{Role: started.Role, Until: at, ReadOnly: started.ReadOnly || started.Layered, Unattended: started.unattended}
	}
	s.Denials.Unasked = s.Denials.Unasked.with(e.Unasked)
	s.Denials.Servers = s.Denials.Servers.with(NamesOf(e.FailedServers))
	if e.Role == episode.Executor {
		s.Denials.Outside, s.Checkpoints.StepUntil = s.Denials.Outside.with(e.Discarded), time.Time{}
		if started.unattended {
			s.Checkpoints.StepUntil = at
		}
	}
	if e.Cut || e.Failure != nil {
		s.Episodes.Attempts.failed(e)
		if e.failedAtACost() {
			s.Providers.paidFailures[seat(started.Choice, started.Role)]++
		}
		return
	}
	s.Providers.markAnswered(started.Choice, started.Role)
	if e.Overage != nil && !s.Settings.Retry.AllowOverage {
		s.Providers.Overage = &Overage{Choice: started.Choice, ResetAt: e.Overage.ResetAt}
	}
	if e.Flaw != "" {
		s.Episodes.Attempts.Unreadable++
		s.Episodes.Attempts.Flaw, s.Episodes.Attempts.Reply = e.Flaw, e.Text
		return
	}
	s.Episodes.Attempts = Attempts{}
	switch {
	case e.Plan != nil:
		s.takePlan(e.Plan, started.Revision)
	case e.Audit != nil && e.Discarded.Any():
		s.Round.VoidAudits++
		s.Guard.Tampering = appendBounded(s.Guard.Tampering, Tampering{Round: s.Round.N, Role: e.Role, Paths: e.Discarded.First, Discarded: true}, maxTampering)
	case e.Audit != nil:
		s.Guard.Audit = &Audited{Audit: *e.Audit, Checkpoint: s.Checkpoints.Current, Revision: started.Revision, Closing: started.Closing, began: started.seq}
	case started.Role == episode.Executor:
		s.Round.Executed, s.Round.Claim, s.Round.Conflict = true, e.Text, e.Conflict
	case started.Role == episode.Reporter:
		s.Round.Reported, s.Round.Report = true, e.Text
	}
}

func (a *Attempts) failed(e EpisodeEnded) {
	a.Failure = e.Failure
	a.Disturbed = a.Disturbed || e.Disturbed
	for _, action := range e.Actions {
		a.Actions = appendBounded(a.Actions, action, maxActions)
	}
	switch {
	case e.Failure == nil:
	case e.Failure.Kind == episode.ContextOverflow:
		a.Overflows++
	case e.Failure.Cause == episode.Killed:
		a.Kills++
	case e.Failure.Cause == episode.EmptyAnswer:
		a.Empties++
	}
}

// longEnoughToCost is how long an agent that reports no usage must work before its failure is taken to have been paid for.
const longEnoughToCost = time.Minute

// failedAtACost leaves out a limit with a known end, as waiting cures that for sure.
func (e EpisodeEnded) failedAtACost() bool {
	if e.Failure == nil || e.Failure.AtTimeLimit() || !e.Failure.ResetAt.IsZero() {
		return false
	}
	unexplained := e.Failure.Kind == episode.Other && e.Failure.Cause == ""
	return e.Usage.Tokens() > 0 || (unexplained && e.Disturbed && e.Took >= longEnoughToCost)
}

// GaveUp ends the attempts at an answer, none of which was usable. An executor's work is still audited.
type GaveUp struct {
	Role   episode.Role `json:"role"`
	Reason string       `json:"reason"`
}

func (e GaveUp) apply(s *State, _ time.Time) {
	delete(s.Providers.paidFailures, seat(s.Episodes.Attempts.Choice, e.Role))
	switch e.Role {
	case episode.Reporter:
		s.Round.Reported = true
	case episode.Executor:
		s.Round.Executed, s.Round.Failure = true, s.Episodes.Attempts.Failure
	default:
		s.Round.Problem, s.Round.Failure = e.Reason, s.Episodes.Attempts.Failure
	}
	s.Episodes.Attempts = Attempts{}
}
