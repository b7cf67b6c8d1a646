package runtree

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	cloneDir = "tree"
	gitDir   = "git"
)

// Branch is what has become of the run's work in git.
type Branch struct {
	Cloned, SetUp bool
	// SetupWarning names the files that the setup command left for the branch, if any.
	SetupWarning string
	// Tip is the newest commit.
	Tip Committed
	// Offered is the last attempt to put the branch in the user's repository, and Delivered the commit that last got there.
	Offered   Fetched
	Delivered string
	// Proposal is from when the run last came to rest, and Restored from since then.
	Proposal  *Proposal
	Restored  *Restored
	Published Published
	// EditsKept is the checkpoints that restores made of the operator's own edits.
	EditsKept []int
}

// InWorktree reports whether the run works in a clone of its own.
func (s Spec) InWorktree() bool { return s.Source != nil && s.Source.Worktree }

// Project is the directory that the user named, whose config applies.
func (s Spec) Project() string {
	if s.InWorktree() {
		return s.Source.Repository
	}
	return s.Workspace
}

// Head is the commit that the run's branch stands at. The run has a Source.
func (s *State) Head() string { return cmp.Or(s.Branch.Tip.Commit, s.Source.Base) }

// ClonePath is where the run with this id would have its clone.
func (h *Home) ClonePath(id string) string { return filepath.Join(h.Path(), workDir, id, cloneDir) }

// FreshClone empties the directory for the run's clone.
func (r *Run) FreshClone() (string, error) {
	if err := r.home.dir.RemoveAll(r.workName(cloneDir)); err != nil {
		return "", err
	}
	return r.makeWork(cloneDir)
}

// OpenBranch opens the repository in which vigil builds the commits of a run that has a Source.
func (r *Run) OpenBranch(git branch.Git) (*branch.Repo, error) {
	if err := r.dir.MkdirAll(gitDir); err != nil {
		return nil, err
	}
	return git.Open(r.spec.Source, r.pathOf(gitDir), r.StorePath())
}

// Cloned is the run's own clone, complete.
type Cloned struct{}

func (Cloned) name() string                { return "cloned" }
func (Cloned) apply(s *State, _ time.Time) { s.Branch.Cloned = true }

// SetUp is the setup command having succeeded.
type SetUp struct {
	Command string `json:"command"`
	Log     string `json:"log"`
	// Changed counts the files in which a clone then differed from its commit, and Paths names the first.
	Changed int      `json:"changed,omitempty"`
	Paths   []string `json:"paths,omitempty"`
}

func (SetUp) name() string { return "set_up" }
func (e SetUp) apply(s *State, _ time.Time) {
	s.Branch.SetUp, s.Branch.SetupWarning = true, e.warning()
}

func (e SetUp) warning() string {
	if e.Changed == 0 {
		return ""
	}
	return fmt.Sprintf("Setup changed files that git does not ignore (%d). They go on the branch, but are in no diff or audit: %s",
		e.Changed, clip.Line(strings.Join(e.Paths, ", "), 200))
}

// Committed is the commit that holds a checkpoint.
type Committed struct {
	Commit     string     `json:"commit"`
	Checkpoint Checkpoint `json:"checkpoint"`
}

func (Committed) name() string { return "committed" }
func (e Committed) apply(s *State, _ time.Time) {
	s.Branch.Tip = e
	// A worker has run git in the clone, whose config may have made it change files.
	s.Dirty = s.Dirty || !s.Status.Ended()
}

// Fetched is the branch brought to a commit in the user's repository.
type Fetched struct {
	Commit string `json:"commit"`
	// Error is why the branch was left where it was.
	Error string `json:"error,omitempty"`
}

func (Fetched) name() string { return "fetched" }
func (e Fetched) apply(s *State, _ time.Time) {
	if s.Branch.Offered = e; e.Error == "" {
		s.Branch.Delivered = e.Commit
	}
}

// BranchEvent is a record of the run's work in git, which reads the same everywhere.
type BranchEvent interface {
	Words() (text string, trouble bool)
}

// Words implements BranchEvent.
func (Cloned) Words() (string, bool) { return "the run has its own clone", false }

// Words implements BranchEvent.
func (e SetUp) Words() (string, bool) {
	if warning := e.warning(); warning != "" {
		return warning, true
	}
	return "setup done: " + e.Command, false
}

// Words implements BranchEvent.
func (e Committed) Words() (string, bool) {
	return fmt.Sprintf("checkpoint %d is commit %.12s", e.Checkpoint.N, e.Commit), false
}

// Words implements BranchEvent.
func (e Fetched) Words() (string, bool) {
	if e.Error != "" {
		return "the branch in your repository was left as it is: " + e.Error, true
	}
	return fmt.Sprintf("the branch in your repository is at %.12s", e.Commit), false
}
