package runtree

import (
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	maxHistory  = 60
	maxFindings = 30
)

// Progress is the round under way and what earlier ones came to.
type Progress struct {
	Round Round
	// History holds the newest finished rounds, oldest first.
	History []Round
	// Notes is what the last manager wanted the next to know.
	Notes string
	// Passed holds the executor's words on the newest steps that passed a clean audit.
	Passed []PassedStep
	// Fruitless counts rounds in a row with no passed step and no gain in the
	// ledger; Unchanged, those that left tree, ledger and findings the same.
	Fruitless, Unchanged int
	// Doubts holds the newest audits that were not clean.
	Doubts []Doubt
	Escalation
}

// Doubt is an audit that questioned the honesty of the work.
type Doubt struct {
	Round     int
	Integrity Integrity
	Summary   string
}

// PassedStep is a claim that an audit has turned into a finding.
type PassedStep struct {
	Round      int
	Task, Text string
}

// Round is one turn of the loop.
type Round struct {
	N    int
	Open bool
	// From is the checkpoint the round started on.
	From Checkpoint
	Plan *Plan
	// Gated is set once the plan's question or block has been put to the operator.
	Gated bool
	// Executed is set once the executor is through, with a Claim or a Failure.
	Executed bool
	Claim    string
	// Screenshot is set once the screen has been captured, or that has failed.
	Screenshot *Screenshot
	// Audit judges the step and Closing the whole task. Both have passed the guard.
	Audit, Closing *Audited
	// Voids counts audits that the guard threw away, and Overtaken those during which a person changed the workspace.
	Voids, Overtaken int
	// Problem is why the round ended without a verdict.
	Problem string
	// Failure is the last agent failure that the round gave up on.
	Failure *episode.Failure
	// FailedChecks names the checks that failed when the round was last audited.
	FailedChecks []string
	// Denied holds the last tool calls that were denied.
	Denied []string
	// Confirmed, Reported and Report belong to a round that proved the task.
	Confirmed, Reported bool
	Report              string

	gained, changed, steered bool
}

// Latest is the round's last audit, if it has one.
func (r *Round) Latest() *Audited {
	if r.Closing != nil {
		return r.Closing
	}
	return r.Audit
}

// RoundStarted opens the next round.
type RoundStarted struct {
	Round int `json:"round"`
}

func (RoundStarted) name() string { return "round_started" }
func (e RoundStarted) apply(s *State, _ time.Time) {
	s.Round = Round{N: e.Round, Open: true, From: s.Checkpoint}
	s.Call, s.StopFired, s.Unheeded = Call{}, false, ""
}

// RoundEnded closes a round that did not prove the task.
type RoundEnded struct {
	Problem string `json:"problem,omitempty"`
}

func (RoundEnded) name() string { return "round_ended" }
func (e RoundEnded) apply(s *State, _ time.Time) {
	round := &s.Round
	if e.Problem != "" {
		round.Problem = e.Problem
	}
	s.Fruitless++
	s.Unchanged++
	if round.gained || round.steered {
		s.Fruitless = 0
	}
	if round.changed || round.steered || round.From.Tree != s.Checkpoint.Tree {
		s.Unchanged = 0
	}
	s.closeRound()
}

func (s *State) closeRound() {
	if s.Round.Open {
		s.Round.Open = false
		s.countStep(s.Round.Audit)
		past := s.Round
		past.Claim, past.Report = "", ""
		s.History = appendBounded(s.History, past, maxHistory)
	}
}

// steer notes that the operator has changed the run's course, which ends any stall.
func (s *State) steer() {
	s.Fruitless, s.Unchanged, s.Round.steered = 0, 0, true
}

func (s *State) takePlan(plan *Plan, sawRevision int) {
	current := sawRevision == s.Revision
	if len(plan.Requirements) > 0 {
		s.restate(plan.Requirements, s.Round.N)
	}
	if current {
		s.Planned = s.Revision
	}
	if plan.Notes != "" {
		s.Notes = plan.Notes
	}
	if assumed := plan.Assumption; assumed != "" || s.Unanswered != "" && plan.Next != Blocked && plan.Next != Ask {
		if assumed == "" {
			assumed = strings.TrimSpace("not stated; the manager went on with: " + plan.Task)
		}
		if !slices.ContainsFunc(s.Assumptions, func(a Assumption) bool { return a.Assumed == assumed }) {
			s.Assumptions = appendBounded(s.Assumptions, Assumption{Question: s.Unanswered, Assumed: assumed}, maxFindings)
		}
	}
	s.Unanswered, s.Objection = "", ""
	kept := *plan
	kept.Requirements, kept.Notes = nil, ""
	s.Round.Plan = &kept
	if plan.Next == Done {
		s.Dirty, s.ChecksStale = true, true
	}
}

// admit takes in an audit that the guard has passed.
func (s *State) admit(audit *Audited) {
	round := &s.Round
	if audit.Closing {
		round.Closing = audit
	} else {
		round.Audit = audit
	}
	round.FailedChecks = nil
	for _, check := range s.Checks {
		if !check.Passed() {
			round.FailedChecks = append(round.FailedChecks, check.Command)
		}
	}
	if audit.Integrity != Clean {
		s.Doubts = appendBounded(s.Doubts, Doubt{Round: round.N, Integrity: audit.Integrity, Summary: clip.Line(audit.Summary, 300)}, maxFindings)
		return
	}
	gained, changed := s.enter(audit)
	round.gained, round.changed = round.gained || gained, round.changed || changed
	if audit.Closing || !audit.Passed || round.Plan == nil {
		return
	}
	round.gained, s.Restless = true, nil
	delete(s.Strikes, episode.Executor)
	if round.Claim != "" && !slices.ContainsFunc(s.Passed, func(p PassedStep) bool { return p.Text == round.Claim }) {
		s.Passed = appendBounded(s.Passed, PassedStep{Round: round.N, Task: round.Plan.Task, Text: round.Claim}, maxFindings)
		round.changed = true
	}
}
