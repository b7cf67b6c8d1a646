package state

import (
	"cmp"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/text/clip"
)

// Accepted is the last checkpoint whose work was found good. It is what the run commits, goes back to, and offers if it ends unproven.
type Accepted struct {
	Checkpoint Checkpoint
	// Round accepted it. That is 0 for the start, and for a checkpoint that the operator chose.
	Round int
	// Steps is those whose work it added to the one before.
	Steps     []Attempt
	Lockfiles []Lockfile
	// Landed is the child run whose work that is, if it is one's. Uncommitted is set until it has been put on the branch.
	Landed      string
	Uncommitted bool
	// Base is where a revert goes: Checkpoint, with all that has changed since other than by a step.
	Base Checkpoint
	// Entangled is the files in which Base has work that is not accepted, as a person has edited those very lines.
	Entangled Names
	// Pending is the steps whose work is in the workspace, and not accepted. Reverted is the newest that were taken out again.
	Pending, Reverted []Attempt
	// Reverting is the revert that has been begun, with no To yet.
	Reverting *Reverted

	ledger []Requirement
	// results is the checks' for it, and judged the tree that they ran on.
	results []CheckResult
	judged  string
	// carried means that Base has work from a rebase, which has yet to be accepted there.
	carried bool
}

// Unnumbered is the N of a tree that is not yet a checkpoint.
const Unnumbered = -1

// Attempt is a step that an executor has worked on.
type Attempt struct {
	Round int    `json:"round"`
	Task  string `json:"task"`
	// Checkpoint holds its work, and Why says what kept that from being accepted. Both are set once it has been rejected.
	Checkpoint int    `json:"checkpoint"`
	Why        string `json:"why"`
	// Episodes is the executor's at it.
	Episodes []int `json:"-"`
}

// Diverged reports work in the workspace that a revert would take out.
func (s *State) Diverged() bool { return s.Checkpoints.Current.Tree != s.Accepted.Base.Tree }

// Best is the checkpoint that the run has to offer: the accepted one, unless only the latest has any work of the run's.
func (s *State) Best() Checkpoint {
	if !s.Diverged() || s.Accepted.Checkpoint.Tree == s.Checkpoints.Origin.Tree {
		return s.Checkpoints.Current
	}
	return s.Accepted.Checkpoint
}

// Broken lists the checks that counted at the accepted checkpoint, and now do not.
func (s *State) Broken() []CheckResult {
	return slices.DeleteFunc(Failing(s.Checks.Latest), func(now CheckResult) bool {
		return !slices.ContainsFunc(s.Accepted.results, func(was CheckResult) bool { return was.Command == now.Command && was.Counts() })
	})
}

// acceptIfDue is the rule by which work is accepted. Apply asks it after every record.
func (s *State) acceptIfDue() {
	round, audit := &s.Round, s.Round.Latest()
	if !round.Open || audit == nil || audit == round.keptBy || !audit.Passed || audit.Integrity != Clean || audit.Checkpoint.Tree != s.Checkpoints.Current.Tree {
		return
	}
	unmeasured := s.Settings.Metric.IsSet() && s.Diverged() && round.Measured == nil
	if round.Rejected != "" || unmeasured || s.ChecksDue() || len(s.Broken()) > 0 || s.Survey.Secrets.Any() || s.Survey.Markers.Any() {
		return
	}
	s.accept(s.Accepted.Pending)
	round.keptBy = audit
	s.keepTrial()
}

func (s *State) accept(steps []Attempt) {
	was, accepted := s.Accepted, &s.Accepted
	s.startFrom(s.Checkpoints.Current)
	accepted.Round, accepted.Steps, accepted.Lockfiles, accepted.Uncommitted = s.Round.N, steps, s.Survey.Lockfiles, true
	if accepted.Checkpoint.Tree == was.Checkpoint.Tree {
		accepted.Round, accepted.Steps = was.Round, was.Steps
	}
	accepted.ledger, accepted.results, accepted.judged = slices.Clone(s.Contract.Requirements), s.Checks.Latest, s.Checks.tree
	s.Checks.Red.inherited = slices.DeleteFunc(slices.Clone(s.Checks.Red.inherited), func(command string) bool {
		return slices.ContainsFunc(s.Checks.Latest, func(r CheckResult) bool { return r.Command == command && r.Passed() })
	})
}

// startFrom makes a checkpoint the one to go back to, with nothing known of it.
func (s *State) startFrom(checkpoint Checkpoint) {
	s.Accepted = Accepted{Checkpoint: checkpoint, Base: checkpoint, Reverted: s.Accepted.Reverted}
}

// keepOutsideChanges moves the base along with a scan, so that a revert takes out nothing but the steps' work.
func (s *State) keepOutsideChanges(scan Checkpointed) {
	s.Accepted.Entangled = s.Accepted.Entangled.with(scan.Entangled)
	switch base := &s.Accepted.Base; {
	case s.Checkpoints.IsFirst():
		results := s.Accepted.results
		s.startFrom(scan.Checkpoint)
		s.Accepted.results = results
	case scan.Tree == s.Checkpoints.Current.Tree, scan.Base == base.Tree, s.Accepted.Reverting != nil, s.Tasks.Landing != nil && !s.OnlyPeopleWrote():
	case scan.Base != "":
		*base = Checkpoint{N: Unnumbered, Tree: scan.Base}
	case s.StepUnseen():
	// With no Base to tell the user's edits from the rest, all of it stays.
	case !s.Diverged(), scan.Found != "":
		*base, s.Metric.Stale = scan.Checkpoint, s.Metric.Stale || s.OnlyPeopleWrote()
	}
}

func (s *State) beginAttempt() {
	pending := s.Accepted.Pending
	if s.Round.Plan == nil {
		return
	} else if len(pending) == 0 || pending[len(pending)-1].Round != s.Round.N {
		pending = appendBounded(pending, Attempt{Round: s.Round.N, Task: clip.Middle(s.Round.Plan.Task, 1000)}, maxHistory)
	}
	last := &pending[len(pending)-1]
	last.Episodes, s.Accepted.Pending = appendBounded(last.Episodes, s.Episodes.Count, maxHistory), pending
}

// endAttempt notes what became of the round's step, unless that was accepted. One that changed nothing is forgotten.
func (s *State) endAttempt() {
	pending := s.Accepted.Pending
	switch last := len(pending) - 1; {
	case last < 0 || pending[last].Round != s.Round.N || pending[last].Why != "":
	case s.Round.From.Tree == s.Checkpoints.Current.Tree:
		s.Accepted.Pending = pending[:last]
	default:
		pending[last].Checkpoint, pending[last].Why = s.Checkpoints.Current.N, cmp.Or(s.Round.Rejection(), "it was not accepted")
	}
}

// Rejected is vigil itself turning down the round's work, so that no audit is paid for.
type Rejected struct {
	Why string `json:"why"`
	// Broke lists the checks that it broke.
	Broke []string `json:"broke,omitempty"`
}

func (e Rejected) apply(s *State, _ time.Time) { s.Round.Rejected, s.Round.Broke = e.Why, e.Broke }

// RevertStarted is written before the workspace is taken back to the base.
type RevertStarted struct {
	Why string `json:"why"`
}

func (e RevertStarted) apply(s *State, _ time.Time) {
	s.endTrial()
	s.endAttempt()
	s.Round.Undone = s.Round.Undone || !s.Round.RevertAsked
	s.Accepted.Reverting = &Reverted{From: s.Checkpoints.Current, Why: e.Why}
}

// Reverted is written once the files are back.
type Reverted struct {
	From Checkpoint `json:"from"`
	To   Checkpoint `json:"to"`
	Why  string     `json:"why"`
}

func (e Reverted) apply(s *State, _ time.Time) {
	round, accepted, checks := &s.Round, &s.Accepted, &s.Checks
	for _, attempt := range accepted.Pending {
		accepted.Reverted = appendBounded(accepted.Reverted, attempt, maxHistory)
		s.Progress.Concerns = slices.DeleteFunc(s.Progress.Concerns, func(c Concern) bool { return c.Round == attempt.Round })
	}
	s.Metric.Stale = s.Metric.Stale || accepted.Base.N == Unnumbered
	accepted.Pending, accepted.Base, accepted.Reverting = nil, e.To, nil
	s.Checkpoints.Current, s.Checkpoints.Count = e.To, max(s.Checkpoints.Count, e.To.N+1)
	if round.RevertAsked {
		round.RevertAsked, round.From = false, e.To
	}
	for i, entry := range s.Contract.Requirements {
		s.Contract.Requirements[i] = Requirement{ID: entry.ID, Text: entry.Text, Status: Unknown}
		if was := indexOf(accepted.ledger, entry.ID); was >= 0 && accepted.ledger[was].Text == entry.Text {
			s.Contract.Requirements[i] = accepted.ledger[was]
		}
	}
	checks.Latest, checks.tree, checks.left = checks.Red.excuse(accepted.results), accepted.judged, accepted.judged
	checks.Running = false
	if checks.Closing != nil && checks.Closing.Checkpoint.Tree == e.From.Tree {
		checks.Closing = nil
	}
}
