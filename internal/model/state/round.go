package state

import (
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	maxHistory  = 60
	maxFindings = 30
)

// Progress is what the finished rounds came to.
type Progress struct {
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
	// FailedSteps counts the steps in a row that failed their audit. A round
	// with no step, or with no verdict on it, neither counts nor breaks the row.
	FailedSteps int
	// EscalatedAfter is the round after which the stronger executor took over, or 0 while it has not.
	EscalatedAfter int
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
	// Gated is set once the plan's question or block, or a Conflict, has been put to the operator.
	Gated bool
	// Executed is set once the executor is through, with a Claim or a Failure.
	Executed bool
	Claim    string
	// Conflict is the executor's word that a test contradicts the task.
	Conflict string
	// Screenshot is set once the screen has been captured, or that has failed.
	Screenshot *Screenshot
	// Audit judges the step and Closing the whole task. Both have passed the guard.
	Audit, Closing *Audited
	// VoidAudits counts those that the guard threw away, and OutdatedAudits those during which a person changed the workspace.
	VoidAudits, OutdatedAudits int
	// ClosingProofs counts those of this round.
	ClosingProofs int
	// Problem is why the round ended without a verdict.
	Problem string
	// Failure is the last agent failure that the round gave up on.
	Failure *episode.Failure
	// FailedChecks names the checks that failed when the round was last audited.
	FailedChecks []string
	// Denied holds the last tool calls that were denied.
	Denied []string
	// Accepted, Confirmed, Reported and Report belong to a round that proved the task.
	Accepted, Confirmed, Reported bool
	Report                        string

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

func (e RoundStarted) apply(s *State, _ time.Time) {
	s.Round = Round{N: e.Round, Open: true, From: s.Checkpoints.Current}
	s.Episodes.Attempts, s.StopHooks.Fired, s.StopHooks.Overruled = Attempts{}, false, ""
}

// RoundEnded closes a round that did not prove the task.
type RoundEnded struct {
	Problem string `json:"problem,omitempty"`
}

func (e RoundEnded) apply(s *State, _ time.Time) {
	round := &s.Round
	if e.Problem != "" {
		round.Problem = e.Problem
	}
	s.noteOldFailures()
	s.Progress.Fruitless++
	s.Progress.Unchanged++
	if round.gained || round.steered {
		s.Progress.Fruitless = 0
	}
	if round.changed || round.steered || round.From.Tree != s.Checkpoints.Current.Tree {
		s.Progress.Unchanged = 0
	}
	s.closeRound()
}

func (s *State) closeRound() {
	if s.Round.Open {
		s.Round.Open = false
		s.Progress.countStep(s.Round.Audit)
		past := s.Round
		past.Claim, past.Report = "", ""
		s.Progress.History = appendBounded(s.Progress.History, past, maxHistory)
	}
}

// resetStall notes that the operator has changed the run's course, which ends any stall.
func (s *State) resetStall() {
	s.Progress.Fruitless, s.Progress.Unchanged, s.Round.steered = 0, 0, true
}

func (s *State) takePlan(plan *Plan, sawRevision int) {
	current := sawRevision == s.Contract.Revision
	if len(plan.Requirements) > 0 {
		s.Contract.restate(plan.Requirements, s.Round.N)
	}
	if len(plan.Outputs) > 0 && !slices.Equal(plan.Outputs, s.Contract.Outputs) {
		s.Contract.Outputs = plan.Outputs
		s.Contract.Revision++
		s.Checks.forgetClosing()
	}
	if current {
		s.Contract.Planned = s.Contract.Revision
	}
	if plan.Notes != "" {
		s.Progress.Notes = plan.Notes
	}
	wentOnUnanswered := s.Contract.Unanswered != "" && plan.Next != Blocked && plan.Next != Ask
	if assumed := plan.Assumption; assumed != "" || wentOnUnanswered {
		if assumed == "" {
			assumed = strings.TrimSpace("not stated; the manager went on with: " + plan.Task)
		}
		if !slices.ContainsFunc(s.Contract.Assumptions, func(a Assumption) bool { return a.Assumed == assumed }) {
			s.Contract.Assumptions = appendBounded(s.Contract.Assumptions, Assumption{Question: s.Contract.Unanswered, Assumed: assumed}, maxFindings)
		}
	}
	s.Contract.Unanswered, s.StopHooks.Objection = "", ""
	kept := *plan
	kept.Requirements, kept.Notes = nil, ""
	s.Round.Plan = &kept
}

// acceptAudit takes in an audit that the guard has passed.
func (s *State) acceptAudit(audit *Audited) {
	round := &s.Round
	if audit.Closing {
		round.Closing = audit
	} else {
		round.Audit = audit
	}
	round.FailedChecks, s.Checks.Red.audit = s.Checks.Failing(), nil
	if audit.Integrity != Clean {
		s.Progress.Doubts = appendBounded(s.Progress.Doubts, Doubt{Round: round.N, Integrity: audit.Integrity, Summary: clip.Line(audit.Summary, 300)}, maxFindings)
		return
	}
	gained, changed := s.Contract.recordAudit(audit)
	round.gained, round.changed = round.gained || gained, round.changed || changed
	if audit.Closing || !audit.Passed || round.Plan == nil {
		return
	}
	round.gained, s.Services.SuspectFiles = true, nil
	if round.Claim != "" && !slices.ContainsFunc(s.Progress.Passed, func(p PassedStep) bool { return p.Text == round.Claim }) {
		s.Progress.Passed = appendBounded(s.Progress.Passed, PassedStep{Round: round.N, Task: round.Plan.Task, Text: round.Claim}, maxFindings)
		round.changed = true
	}
}

// Screenshot is the screen captured after an executor's step, or why it was not.
type Screenshot struct {
	// Episode is the executor's, among whose images it is kept.
	Episode int    `json:"episode"`
	Tool    string `json:"tool,omitempty"`
	Error   string `json:"error,omitempty"`
}

func (e Screenshot) apply(s *State, _ time.Time) { s.Round.Screenshot = &e }

func (p *Progress) countStep(audit *Audited) {
	switch {
	case audit == nil:
	case audit.Passed && audit.Integrity == Clean:
		p.FailedSteps = 0
	default:
		p.FailedSteps++
	}
}

// Escalated hands the executor's steps to its stronger choice.
type Escalated struct {
	settings.Choice
	FailedSteps int `json:"failed_steps"`
}

func (Escalated) apply(s *State, _ time.Time) { s.Progress.EscalatedAfter = s.Round.N }

// Deescalated hands them back.
type Deescalated struct{ settings.Choice }

func (Deescalated) apply(s *State, _ time.Time) { s.Progress.EscalatedAfter = 0 }
