package state

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	maxHistory   = 60
	maxFindings  = 30
	maxPastClaim = 2000
)

// Progress is what the finished rounds came to.
type Progress struct {
	// History holds the newest finished rounds, oldest first.
	History []Round
	// Notes is what the last manager wanted the next to know.
	Notes string
	// Passed holds the executor's words on the newest steps that passed a clean audit.
	Passed []PassedStep
	// Ahead is the steps that the manager has planned beyond the present one.
	Ahead []Step
	// Owed is the next round's plan, if vigil itself has one.
	Owed *Plan
	// Learned is what every executor is told.
	Learned []string
	// Concerns is the newest that clean audits have raised, of work that has not been reverted.
	Concerns []Concern
	Stall
	// Doubts holds the newest audits that were not clean.
	Doubts []Doubt
	// FailedSteps counts the steps in a row that broke a check or failed their audit. A round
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

// Concern is something that an auditor found true, and no reason to fail.
type Concern struct {
	Round int    `json:"round"`
	Text  string `json:"text"`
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
	// Planned marks a round whose step an earlier manager gave. Concluding marks one that is left with proving a chase's best checkpoint.
	Planned, Concluding bool
	// Divided is set once child runs have the round's work, and Landed once one's has landed. MayClose means that a closing audit follows them.
	Divided, Landed, MayClose bool
	// RevertAsked is set until the revert that the plan asks for is done. Undone is set once the round's own work has been reverted.
	RevertAsked, Undone bool
	// Gated is set once the plan's question or block, or a Conflict, has been put to the operator.
	Gated bool
	// Executed is set once the executor is through, with a Claim or a Failure.
	Executed bool
	Claim    string
	// Conflict is the executor's word that a test contradicts the task.
	Conflict string
	// Screenshot is set once the screen has been captured, or that has failed.
	Screenshot *Screenshot
	// Measured is the step's number.
	Measured *Measured
	// Rejected is why vigil turned the work down with no audit, and Broke the checks that were the cause.
	Rejected string
	Broke    []string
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

	// keptBy is the audit by which the work was accepted.
	keptBy *Audited
	// steered marks a word from the operator, stuck a closing proof that failed again, and tried a trial that has been listed.
	steered, stuck, tried bool
}

// Latest is the round's last audit, if it has one.
func (r *Round) Latest() *Audited {
	if r.Closing != nil {
		return r.Closing
	}
	return r.Audit
}

// Kept reports whether the round's work was accepted.
func (r *Round) Kept() bool { return r.keptBy != nil }

// Steered reports whether the operator has spoken since the round began.
func (r *Round) Steered() bool { return r.steered }

// Rejection is why the round's work cannot be accepted. It is empty while it still may be.
func (r *Round) Rejection() string {
	switch audit := r.Latest(); {
	case r.Kept():
		return ""
	case r.Rejected != "":
		return r.Rejected
	case audit != nil && audit.Integrity != Clean:
		return fmt.Sprintf("its audit was not clean (%s): %s", audit.Integrity, clip.Line(audit.Summary, 300))
	case audit != nil && !audit.Passed:
		return strings.TrimSuffix("it failed its audit: "+clip.Line(audit.Summary, 300), ": ")
	}
	return clip.Line(r.Problem, 300)
}

// RoundStarted opens the next round.
type RoundStarted struct {
	Round int `json:"round"`
	// Step is the next of the plan, if the round takes that and has no manager.
	Step *Step `json:"step,omitempty"`
}

func (e RoundStarted) apply(s *State, _ time.Time) {
	s.Round = Round{N: e.Round, Open: true, From: s.Checkpoints.Current, Concluding: s.Metric.proofOwed}
	s.Metric.proofOwed, s.Gates.Retried = false, Gate{}
	if ahead := s.Progress.Ahead; e.Step != nil {
		s.Round.Plan, s.Round.Planned, s.Progress.Ahead = e.Step.Plan(), true, ahead[min(1, len(ahead)):]
	} else if owed := s.Progress.Owed; owed != nil {
		s.Progress.Owed, s.Round.Planned = nil, true
		s.takePlan(owed, s.Contract.Revision)
	}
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
	s.countStall()
	s.closeRound()
}

func (s *State) closeRound() {
	if s.Round.Open {
		s.Round.Open = false
		s.endTrial()
		s.endAttempt()
		s.Progress.countStep(&s.Round)
		past := s.Round
		past.Claim, past.Report = clip.Middle(past.Claim, maxPastClaim), ""
		s.Progress.History = appendBounded(s.Progress.History, past, maxHistory)
	}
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
	s.Contract.recordAudit(audit)
	if !s.Diverged() {
		s.Accepted.ledger = slices.Clone(s.Contract.Requirements)
	}
	s.Progress.learn(audit.Learned)
	for _, text := range audit.Concerns {
		if !slices.ContainsFunc(s.Progress.Concerns, func(c Concern) bool { return c.Text == text }) {
			s.Progress.Concerns = appendBounded(s.Progress.Concerns, Concern{Round: round.N, Text: text}, maxFindings)
		}
	}
	if audit.Closing || !audit.Passed || round.Plan == nil {
		return
	}
	s.Services.SuspectFiles = nil
	if round.Claim != "" && !slices.ContainsFunc(s.Progress.Passed, func(p PassedStep) bool { return p.Text == round.Claim }) {
		s.Progress.Passed = appendBounded(s.Progress.Passed, PassedStep{Round: round.N, Task: round.Plan.Task, Text: round.Claim}, maxFindings)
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

func (p *Progress) countStep(round *Round) {
	switch audit := round.Audit; {
	case round.Divided:
		p.FailedSteps = 0
	case round.Executed && round.Broke != nil:
		p.FailedSteps++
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
