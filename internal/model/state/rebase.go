package state

import (
	"cmp"
	"time"
)

// NewBase is a commit for a worktree run to carry its work over to. The run gets a fresh clone of it, and is proven again.
type NewBase struct {
	Commit string `json:"commit"`
	// Ref is where the commit was read from, if it is to be followed from now on.
	Ref string `json:"ref,omitempty"`
	// Fork is set if the commit is the user's own, on the run's branch. It is the checkpoint's tree that they began from.
	Fork string `json:"fork,omitempty"`
	// Rewritten means that it replaces the run's commits, and Upstream is the newest that it has of the base's branch, if that is not the base.
	Rewritten bool   `json:"rewritten,omitempty"`
	Upstream  string `json:"upstream,omitempty"`
	// Joins is set if Commit is vigil's own merge of the branch with these commits, with markers in Conflicts. It goes on no branch.
	// Upstream is then the same merge with their side of each conflict.
	Joins     []string `json:"joins,omitempty"`
	Conflicts Names    `json:"conflicts,omitzero"`
	// Pushed is the one of those that someone else has put on the remote's branch.
	Pushed string `json:"pushed,omitempty"`
	// Why is what a child's executor has to mend there, apart from any conflict.
	Why string `json:"why,omitempty"`
}

// Rebase is a run on its way to a NewBase.
type Rebase struct {
	NewBase
	// Work is set once the old clone has been given up.
	Work *Work
	// wasProven means that the work needs only its proof again.
	wasProven bool
}

// keepsOrigin reports a move under way after which the run's work is still compared with where it began.
func (r *Rebase) keepsOrigin() bool {
	return r != nil && r.Work != nil && (r.Fork != "" || r.Joins != nil)
}

// BaseMoved asks for a rebase. Before the run has a clone, it only replaces the base.
type BaseMoved struct{ NewBase }

func (e BaseMoved) apply(s *State, _ time.Time) {
	if s.Source == nil {
		return
	}
	source := *s.Source
	source.BaseRun, source.BaseRef = "", cmp.Or(e.Ref, source.BaseRef)
	if s.Source = &source; s.Checkpoints.Count == 0 {
		source.Base, s.Branch = e.Commit, Branch{Rebase: s.Branch.Rebase}
		return
	}
	s.Branch.OnRemote = cmp.Or(e.Pushed, s.Branch.OnRemote)
	if e.Fork != "" && e.Joins == nil {
		s.Branch.UserCommit = e.Commit
	}
	next := Rebase{NewBase: e.NewBase, wasProven: s.ProofHolds()}
	s.Contract.Revision++
	s.withdrawConfirmation()
	if under := s.Branch.Rebase; under != nil {
		next.Why = cmp.Or(next.Why, under.Why)
		if next.wasProven, next.Work = under.wasProven, under.Work; next.Work != nil {
			s.Branch.Rebase = &next
			s.leaveClone()
			return
		}
	}
	s.Branch.Rebase = &next
}

// RebaseStarted gives up the clone, whose work is all in the current checkpoint.
type RebaseStarted struct{}

func (RebaseStarted) apply(s *State, _ time.Time) {
	if rebase := s.Branch.Rebase; rebase != nil {
		s.closeRound()
		rebase.Work = new(s.Work())
		rebase.Work.From = cmp.Or(rebase.Fork, rebase.Work.From)
		s.leaveClone()
	}
}

func (s *State) leaveClone() {
	branch, rebase := &s.Branch, s.Branch.Rebase
	branch.Cloned, branch.SetUp, branch.Onto, branch.Joining, s.Checkpoints.Fresh = false, nil, rebase.Commit, true, true
	branch.Carrying = false
	s.Guard, s.Survey, s.Services, s.Episodes.Attempts = Guard{Tampering: s.Guard.Tampering}, Survey{}, Services{}, Attempts{}
	s.Checks.forget()
	s.Metric.Stale, s.Progress.Ahead = true, nil
	branch.Joins = rebase.Joins
	for _, commit := range rebase.Joins {
		branch.Joined = appendBounded(branch.Joined, commit, maxHistory)
	}
	if rebase.Rewritten && rebase.Pushed != "" {
		s.Source = new(*s.Source)
		s.Source.Base, branch.Tip, branch.Commits = rebase.Pushed, Committed{}, nil
	} else if rebase.Rewritten {
		branch.Tip, branch.Commits, branch.Delivered = Committed{}, nil, rebase.Commit
	}
	if rebase.keepsOrigin() {
		return
	}
	s.Accepted.results = nil
	s.Source = new(*s.Source)
	s.Source.Base, s.Checks.Red, s.Metric = rebase.Commit, RedBaseline{accepted: s.Checks.Red.accepted}, Metric{Trials: s.Metric.Trials, Ended: s.Metric.Ended}
	// A child's branch is nobody else's, so it can start again.
	if s.Parent != nil || branch.Tip.Commit == "" {
		branch.Tip, branch.Commits, branch.Joining = Committed{}, nil, false
	}
}

// AtBaseline reports that the workspace has none of the run's work, so that what the checks find is the baseline.
func (s *State) AtBaseline() bool {
	if rebase := s.Branch.Rebase; rebase != nil && rebase.Work != nil {
		return !rebase.keepsOrigin() && !s.Branch.Carrying
	}
	return s.Round.N == 0 && !s.Branch.carried
}

// MayHoldMarkers reports a workspace that a rebase has written to.
func (s *State) MayHoldMarkers() bool { return s.Branch.Carrying || s.Branch.carried }

// MarkerLabels name the two sides of a rebase's conflict, in the files.
func MarkerLabels() [2]string { return [2]string{"the newer base", "this run's work"} }

// CarryStarted is written before the work is merged into the fresh clone.
type CarryStarted struct {
	// Onto is the clone's own tree.
	Onto string `json:"onto"`
}

func (e CarryStarted) apply(s *State, _ time.Time) {
	s.Branch.Carrying, s.Branch.CarriedOnto = true, e.Onto
}

// ConflictStep begins the step that resolves a rebase's conflicts.
const ConflictStep = "The work has been carried over to a newer base, and these files are in conflict: "

// Carried ends a rebase.
type Carried struct {
	Conflicts Names `json:"conflicts,omitzero"`
	// Origin is the tree that the work is compared with from now on, if the user's commits have brought in a newer base.
	Origin string `json:"origin,omitempty"`
	Aftermath
}

func (e Carried) apply(s *State, _ time.Time) {
	rebase := s.Branch.Rebase
	if rebase == nil {
		return
	}
	s.takeAftermath(e.Aftermath)
	s.Checkpoints.Origin.Tree = cmp.Or(e.Origin, s.Checkpoints.Origin.Tree)
	if e.Origin != "" && rebase.Joins == nil {
		s.Source = new(*s.Source)
		s.Source.Base = rebase.Upstream
	}
	e.Conflicts = rebase.Conflicts.with(e.Conflicts)
	s.Branch.Rebase, s.Branch.Carrying, s.Branch.carried = nil, false, true
	// No revert may take out work that had been accepted.
	s.Accepted.Base, s.Accepted.Pending, s.Accepted.carried = e.After.Checkpoint, nil, true
	s.Metric.Stale = s.Metric.Best.Taken()
	s.resetStall()
	plan := Plan{Next: Execute}
	if owed := s.Progress.Owed; owed != nil {
		plan.Requirements = owed.Requirements
	}
	switch {
	case e.Conflicts.Any():
		plan.Task = ConflictStep + e.Conflicts.String() +
			". Edit each so that it keeps both the base's changes and this task's, and remove the conflict markers. A file with no markers is not text, " +
			"or one side deleted it, so check that it is as it should be. Only edit files: git has no merge in progress."
		plan.Acceptance = []string{"No conflict marker is left", "The changes of both sides still work"}
	case rebase.Why != "":
		plan.Task = "The work has been carried over to a newer base, which has other tasks' work, and together they do not pass: " + rebase.Why +
			"\nMake them work together, and keep what the other tasks did. Only edit files."
	case rebase.wasProven:
		plan.Next = Done
	default:
		return
	}
	s.Progress.Owed = &plan
}

// Lag is how far a run's branch is behind the one that it began on.
type Lag struct {
	Base    string `json:"base"`
	Commits int    `json:"commits"`
	// Merges means that there is no conflict.
	Merges    bool  `json:"merges"`
	Conflicts Names `json:"conflicts,omitzero"`
}
