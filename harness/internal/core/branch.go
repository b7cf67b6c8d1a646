package core

import "github.com/vigil/vigil/internal/model/state"

type (
	// Clone makes the run's own clone of the user's repository.
	Clone struct{}
	// SetUp runs the setup command.
	SetUp struct{}
	// Commit puts the current checkpoint on the run's branch.
	Commit struct{}
	// FindBase looks up the proven commit of the run that this one builds on.
	FindBase struct{}
	// Carry merges the work into a fresh clone.
	Carry struct{}
	// Fetch brings the branch into the user's repository.
	Fetch struct{}
)

func (Clone) action()    {}
func (SetUp) action()    {}
func (Commit) action()   {}
func (Fetch) action()    {}
func (FindBase) action() {}
func (Carry) action()    {}

// preparation is what has to come before a workspace's first checkpoint, if anything.
func preparation(s *state.State) Action {
	switch {
	case !s.Checkpoints.IsFirst() || s.Commands.Halt != nil:
	case s.InWorktree() && s.Source.BaseRun != "":
		return FindBase{}
	case s.InWorktree() && !s.Branch.Cloned:
		return Clone{}
	case s.Settings.Setup != "" && s.Branch.SetUp == nil:
		return SetUp{}
	}
	return nil
}

// branchWork is the commit or fetch that is due, if any. The work of every proof is accepted, so the proven tree is committed too.
func branchWork(s *state.State) Action {
	tree := s.Checkpoints.Current.Tree
	switch {
	case !s.InWorktree():
	case s.Branch.Rebase != nil && s.Branch.Rebase.Work != nil:
	case s.Accepted.Uncommitted && s.Accepted.Checkpoint.Tree == tree && (s.Branch.Tip.Checkpoint.Tree != tree || s.Branch.Joining) && !s.Survey.Secrets.Any():
		return Commit{}
	case s.Parent == nil && s.Head() != s.Source.Base && s.Head() != s.Branch.Offered.Commit:
		return Fetch{}
	}
	return nil
}

// rebase is the next step towards a new base, if the run is on its way to one. A split finishes first.
func rebase(s *state.State) Action {
	switch move := s.Branch.Rebase; {
	case move == nil, move.Work == nil && s.Round.Open && s.Round.Divided:
		return nil
	case s.AtBaseline() && s.ChecksDue() && (move.Work != nil || move.Joins != nil):
		return RunChecks{}
	case move.Work == nil:
		return Record{state.RebaseStarted{}}
	case s.AtBaseline() && bestUnmeasured(s):
		return Measure{}
	}
	return Carry{}
}
