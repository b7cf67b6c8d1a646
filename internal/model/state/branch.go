package state

import (
	"cmp"
	"time"
)

// Branch is what has become of the run's work in git.
type Branch struct {
	Cloned bool
	// CheckedOut is as in the record of that.
	CheckedOut string
	// SetUp is nil until the setup command has succeeded.
	SetUp *SetUp
	// Tip is the newest commit, and Commits the newest few.
	Tip     Committed
	Commits []Committed
	// Rebase is set from when a new base is asked for until the work is there. Carrying is its last part, which merges into CarriedOnto.
	Rebase      *Rebase
	Carrying    bool
	CarriedOnto string
	// Onto is the commit that the clone was last made at, if that is not the first base. Joining is set until the branch has it.
	Onto    string
	Joining bool
	// Joins is the commits that Onto stands for, if it is a merge of vigil's own making. Joined is the newest few of all such commits.
	Joins, Joined []string
	// Offered is the last attempt to put the branch in the user's repository, and Delivered the commit that last got there.
	Offered   Fetched
	Delivered string
	// Proposal is from when the run last ended, and Restored from since then.
	Proposal *Proposal
	Restored *Restored
	// BeforeRestore is the tree that the workspace had until then, with any edits of the user's.
	BeforeRestore string
	Published     Published
	// OnRemote is the commit of the remote's branch that the run last pushed or took in.
	OnRemote string
	PushedAt time.Time
	// UserCommit is the newest of the user's own that the run has taken in since it last pushed.
	UserCommit string
	// EditsKept is the checkpoints that restores made of the operator's own edits.
	EditsKept []int

	// carried is set once a rebase has brought work in.
	carried bool
}

// Head is the commit that the run's branch stands at. The run has a Source.
func (s *State) Head() string { return cmp.Or(s.Branch.Tip.Commit, s.Source.Base) }

// Cloned is the run's own clone, complete.
type Cloned struct {
	// Tree is the workspace as it was checked out. It is empty if that is exactly what the base commit stores.
	Tree string `json:"tree,omitempty"`
}

func (e Cloned) apply(s *State, _ time.Time) { s.Branch.Cloned, s.Branch.CheckedOut = true, e.Tree }

// Unchanged is the tree of the workspace for which a commit would add nothing to the base. It is empty if that is the base's own.
func (s *State) Unchanged() string {
	if s.InWorktree() {
		return s.Branch.CheckedOut
	}
	return s.Checkpoints.Origin.Tree
}

// SetUp is the setup command having succeeded.
type SetUp struct {
	Command string `json:"command"`
	Log     string `json:"log"`
	// Changed counts the files in which a clone then differed from its commit, and Paths names the first.
	Changed int      `json:"changed,omitempty"`
	Paths   []string `json:"paths,omitempty"`
}

func (e SetUp) apply(s *State, _ time.Time) { s.Branch.SetUp = &e }

// Committed is the commit that holds a checkpoint.
type Committed struct {
	Commit     string     `json:"commit"`
	Checkpoint Checkpoint `json:"checkpoint"`
}

func (e Committed) apply(s *State, _ time.Time) {
	if task := s.Tasks.OfRun(s.Accepted.Landed); task != nil && s.Accepted.Uncommitted && e.Commit != s.Head() {
		task.Commit = e.Commit
	}
	s.Branch.Tip, s.Branch.Commits, s.Branch.Joining, s.Accepted.Uncommitted = e, appendBounded(s.Branch.Commits, e, maxHistory), false, false
}

// Foundation is the commit that the workspace began as.
func (s *State) Foundation() string { return cmp.Or(s.Branch.Onto, cmp.Or(s.Source, &Source{}).Base) }

// Fetched is the branch brought to a commit in the user's repository.
type Fetched struct {
	Commit string `json:"commit"`
	// Error is why the branch was left where it was.
	Error string `json:"error,omitempty"`
}

func (e Fetched) apply(s *State, _ time.Time) {
	s.Branch.Offered = e
	if e.Error == "" {
		s.Branch.Delivered = e.Commit
	}
}

// Published is how far the run's work has got on the remote.
type Published struct {
	Commit string `json:"commit"`
	Remote string `json:"remote"`
	// Holds is the run's own commit, if Commit is a later one of the user's.
	Holds string `json:"holds,omitempty"`
	// Opening is set from just before a pull request is asked for until it is known to exist.
	Opening     bool   `json:"opening,omitempty"`
	Opened      bool   `json:"opened,omitempty"`
	PullRequest string `json:"pull_request,omitempty"`
	// Branch is its name on the remote, if that is not the run's own.
	Branch string `json:"branch,omitempty"`
	// Body is the description as vigil last wrote it, without anyone's edits.
	Body string `json:"body,omitempty"`
	// Link is where to open a pull request by hand, on a forge that vigil does not know.
	Link string `json:"link,omitempty"`
}

func (e Published) apply(s *State, at time.Time) {
	s.Branch.PushedAt, s.Branch.UserCommit = at, ""
	s.Branch.Published, s.Branch.OnRemote, s.Review.PublishError = e, e.Commit, ""
}

// RemoteBranch is the name that the run's branch has on the remote.
func (s *State) RemoteBranch() string {
	return cmp.Or(s.Source.RemoteBranch, s.Branch.Published.Branch, s.Source.Branch)
}

// Others is the commits that the branch's next one must have in its history, beside its tip.
func (b Branch) Others() []string {
	if b.Joins != nil || b.Onto == "" {
		return b.Joins
	}
	return []string{b.Onto}
}

// Uncommitted reports work in a run's own clone that its branch lacks, or may lack.
func (s *State) Uncommitted() bool {
	if !s.InWorktree() || s.Episodes.Count == 0 {
		return false
	}
	return s.UnseenWork() || s.Branch.Rebase != nil || s.Checkpoints.Current.Tree != cmp.Or(s.Branch.Tip.Checkpoint.Tree, s.Checkpoints.Origin.Tree)
}

// Unpublished reports work in a run's own clone that vigil has not pushed.
func (s *State) Unpublished() bool {
	unpushed := s.InWorktree() && s.Head() != s.Source.Base && !s.headIsPushed()
	return unpushed || s.Uncommitted()
}

// PublicationBehind reports a run that has gone on, or been restored, since it was published.
func (s *State) PublicationBehind() bool {
	return s.Branch.Published.Commit != "" && (!s.headIsPushed() || s.Branch.Tip.Checkpoint.Tree != s.Best().Tree)
}

func (s *State) headIsPushed() bool {
	return s.Head() == s.Branch.Published.Commit || s.Head() == s.Branch.Published.Holds
}

// Proposal is the title and body for a pull request.
type Proposal struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}
