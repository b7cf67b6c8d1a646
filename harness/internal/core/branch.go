package core

import "github.com/vigil/vigil/internal/model/state"

type (
	// Clone makes the run's own clone of the user's repository.
	Clone struct{}
	// SetUp runs the setup command.
	SetUp struct{}
	// Commit puts the current checkpoint on the run's branch.
	Commit struct{}
	// Fetch brings the branch into the user's repository.
	Fetch struct{}
)

func (Clone) action()  {}
func (SetUp) action()  {}
func (Commit) action() {}
func (Fetch) action()  {}

// preparation is what has to come before checkpoint 0, if anything.
func preparation(s *state.State) Action {
	switch {
	case s.Checkpoints.Count > 0 || s.Commands.Halt != nil:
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
	case s.Round.Open && s.Round.Kept() && s.Accepted.Checkpoint.Tree == tree && s.Branch.Tip.Checkpoint.Tree != tree && !s.Survey.Secrets.Any():
		return Commit{}
	case s.Head() != s.Source.Base && s.Head() != s.Branch.Offered.Commit:
		return Fetch{}
	}
	return nil
}
