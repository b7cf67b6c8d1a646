package runtree

import (
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

const maxActions = 20

// Call is the attempts so far at one answer from one role.
type Call struct {
	// Failure is the last attempt's, until something has been done about it.
	Failure *episode.Failure
	Choice  settings.Choice
	// Unreadable counts replies that could not be read. Flaw and Reply describe the last.
	Unreadable  int
	Flaw, Reply string
	// Overflows and Kills count those failures.
	Overflows, Kills int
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
	// unattended is set when the run has been resumed since.
	unattended bool
}

// EpisodeStarted is written before the agent is launched.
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
	// Revision is the contract that the prompt shows.
	Revision int `json:"revision"`
}

func (EpisodeStarted) name() string { return "episode_started" }
func (e EpisodeStarted) apply(s *State, at time.Time) {
	s.Episodes, s.Episode = e.N, &OpenEpisode{EpisodeStarted: e, At: at}
	s.Call.Failure, s.Call.Choice = nil, e.Choice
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
	// Disturbed and Actions are as in Call, for an episode that gave no answer.
	Disturbed bool     `json:"disturbed,omitempty"`
	Actions   []string `json:"actions,omitempty"`
	Text      string   `json:"text,omitempty"`
	Plan      *Plan    `json:"plan,omitempty"`
	Audit     *Audit   `json:"audit,omitempty"`
	// Flaw is why the manager's or auditor's reply could not be read.
	Flaw string `json:"flaw,omitempty"`
}

func (EpisodeEnded) name() string { return "episode_ended" }
func (e EpisodeEnded) apply(s *State, at time.Time) {
	started := s.Episode
	if started == nil {
		return
	}
	s.Episode, s.Tended = nil, ""
	s.dropToolGate()
	s.charge(e, started.Payer)
	if !e.LastSeen.IsZero() {
		at = e.LastSeen
		s.Worked += e.Took
	}
	if started.Guarded {
		s.Guard = &Guard{Role: started.Role, Until: at, ReadOnly: started.ReadOnly, Unattended: started.unattended}
	}
	// What a manager's agent might write is caught by the checkpoint that follows its plan.
	s.Dirty = s.Dirty || started.Guarded || started.Role != episode.Manager
	if started.Role == episode.Executor {
		s.ChecksStale = true
		s.Work++
	}
	if e.Cut || e.Failure != nil {
		s.Call.failed(e)
		return
	}
	s.served(started.Choice, started.Role)
	if e.Overage != nil && !s.Settings.Retry.AllowOverage {
		s.Overage = &Overage{Choice: started.Choice, ResetAt: e.Overage.ResetAt}
	}
	if e.Flaw != "" {
		s.Call.Unreadable++
		s.Call.Flaw, s.Call.Reply = e.Flaw, e.Text
		return
	}
	s.Call = Call{}
	switch {
	case e.Plan != nil:
		s.takePlan(e.Plan, started.Revision)
	case e.Audit != nil:
		s.Unguarded = &Audited{Audit: *e.Audit, Checkpoint: s.Checkpoint, Revision: started.Revision, Closing: started.Closing}
	case started.Role == episode.Executor:
		s.Round.Executed, s.Round.Claim = true, e.Text
	case started.Role == episode.Reporter:
		s.Round.Reported, s.Round.Report = true, e.Text
	}
}

func (s *State) charge(e EpisodeEnded, payer settings.Payer) {
	s.Usage = s.Usage.Plus(e.Usage)
	if payer == settings.APIKey {
		s.KeyCostUSD += e.Usage.KnownCost()
	}
	if e.Usage.CostUSD == nil && (e.Usage.Tokens() > 0 || e.Disturbed || !e.Cut && e.Failure == nil) {
		s.Unpriced++
	}
}

func (c *Call) failed(e EpisodeEnded) {
	c.Failure = e.Failure
	c.Disturbed = c.Disturbed || e.Disturbed
	for _, action := range e.Actions {
		c.Actions = appendBounded(c.Actions, action, maxActions)
	}
	switch {
	case e.Failure == nil:
	case e.Failure.Kind == episode.ContextOverflow:
		c.Overflows++
	case e.Failure.Cause == episode.Killed:
		c.Kills++
	case e.Failure.Cause == episode.EmptyAnswer && (e.Role == episode.Manager || e.Role == episode.Auditor):
		c.Unreadable++
		c.Flaw, c.Reply = "the reply was empty", ""
	}
}

// GaveUp ends a call that got no usable answer. An executor's work is still audited.
type GaveUp struct {
	Role   episode.Role `json:"role"`
	Reason string       `json:"reason"`
}

func (GaveUp) name() string { return "gave_up" }
func (e GaveUp) apply(s *State, _ time.Time) {
	if failure := s.Call.Failure; failure != nil && failure.Kind != episode.Timeout {
		s.Strikes[e.Role]++
	}
	switch e.Role {
	case episode.Reporter:
		s.Round.Reported = true
	case episode.Executor:
		s.Round.Executed, s.Round.Failure = true, s.Call.Failure
	default:
		s.Round.Problem, s.Round.Failure = e.Reason, s.Call.Failure
	}
	s.Call = Call{}
}
