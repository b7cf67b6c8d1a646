package state

import (
	"cmp"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/when"
)

// Spec is how a run began. It is written once.
type Spec struct {
	Format    int       `json:"format"`
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	Task      string    `json:"task"`
	// Source is the user's repository, if the run began in one that has a commit.
	Source *Source `json:"source,omitempty"`
	// Workspace is an absolute path with no links in it.
	Workspace string `json:"workspace"`
	// Repository is the root of the checkout that the workspace was in, if any.
	Repository string            `json:"repository,omitempty"`
	NoWait     bool              `json:"no_wait,omitempty"`
	Settings   settings.Settings `json:"settings"`
	// Store is set for a run that is kept in a git remote too.
	Store *Store `json:"store,omitempty"`
	// Parent is set for a child run.
	Parent *Parent `json:"parent,omitempty"`
	// Opening, if set, is the first round's plan, so that it has no manager.
	Opening *Plan `json:"opening,omitempty"`
	// Carried is another run's work that this one starts with.
	Carried *Work `json:"carried,omitempty"`
	// Queue is set for a run that began in the queue.
	Queue *Ticket `json:"queue,omitempty"`

	// Issue is the one that the task came from.
	Issue *Issue `json:"issue,omitempty"`
	// PullRequest is the address of the one whose head the run began on. Feedback is what it then called for.
	PullRequest string     `json:"pull_request,omitempty"`
	Feedback    []Feedback `json:"feedback,omitempty"`
	// Join is the merge that such a run begins with, if it was in conflict with its base.
	Join *NewBase `json:"join,omitempty"`
	// Doubt is what the operator must say yes to before anything is run.
	Doubt string `json:"doubt,omitempty"`
	// Publish is their consent to publish the run once it is proven, and Follow to have a server look after its pull request.
	Publish bool `json:"publish,omitempty"`
	Follow  bool `json:"follow,omitempty"`
}

// Issue is one on the forge.
type Issue struct {
	URL string `json:"url"`
	// Name is how a pull request refers to it, such as #12.
	Name string `json:"name"`
}

// Remote is one of a repository's remotes, as its config has it but for any password.
type Remote struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// Default is what gh repo set-default has noted, and Push marks the one that the run pushes to.
	Default string `json:"default,omitempty"`
	Push    bool   `json:"push,omitempty"`
}

// Parent is the run that a child does one task of, as it stood when the child began.
type Parent struct {
	Run  string `json:"run"`
	Task string `json:"task"`
	// Whole is the operator's task, and Instructions what they have said since.
	Whole        string        `json:"whole"`
	Instructions []Instruction `json:"instructions,omitempty"`
	Assumptions  []Assumption  `json:"assumptions,omitempty"`
	// Failures is what has been tried for this task, and why that did not do.
	Failures []string `json:"failures,omitempty"`
}

// InWorktree reports whether the run works in a clone of its own.
func (s Spec) InWorktree() bool { return s.Source != nil && s.Source.Worktree }

// Project is the directory that the user named, whose config applies.
func (s Spec) Project() string {
	if s.InWorktree() {
		return cmp.Or(s.Source.Subdirectory, s.Source.Repository)
	}
	return s.Workspace
}

// ProjectName is Project for people.
func (s Spec) ProjectName() string { return cmp.Or(cmp.Or(s.Store, &Store{}).Project, s.Project()) }

// Source is the user's repository as it was when a run was asked for. Its JSON
// form is part of the on-disk format.
type Source struct {
	// Repository is the top of the checkout, and GitDir the directory that holds its objects.
	Repository string `json:"repository"`
	GitDir     string `json:"git_dir"`
	// Prefix is the workspace's path in the checkout, with a closing slash, or empty at the top.
	Prefix string `json:"prefix,omitempty"`
	Base   string `json:"base"`
	// BaseRef is the ref that Base was read from, if any. BaseRun is the run whose proven commit is to replace Base.
	BaseRef string `json:"base_ref,omitempty"`
	BaseRun string `json:"base_run,omitempty"`
	// BaseBranch is what a pull request is for. It is empty if HEAD was detached, or the remote lacks the branch.
	BaseBranch string `json:"base_branch,omitempty"`
	// Unpushed counts the commits up to Base that no remote was known to have.
	Unpushed int    `json:"unpushed,omitempty"`
	Branch   string `json:"branch"`
	// Remote is the URL to publish to. It never holds a password.
	Remote string `json:"remote,omitempty"`
	// RemoteBranch is set for a run on a pull request, and is the name of its branch there.
	RemoteBranch string   `json:"remote_branch,omitempty"`
	Remotes      []Remote `json:"remotes,omitempty"`
	// Template is the base's template for pull requests.
	Template string `json:"template,omitempty"`
	// Untrusted means that the base is from someone else's fork.
	Untrusted bool   `json:"untrusted,omitempty"`
	Name      string `json:"name"`
	Email     string `json:"email"`
	// Worktree is set when the run works in a clone of its own.
	Worktree bool `json:"worktree,omitempty"`
	// Subdirectory is the directory that the user named for such a run, if that is not the top of the checkout.
	Subdirectory string `json:"subdirectory,omitempty"`
	// Conversion is nil if the run takes files exactly as they are stored.
	Conversion *Conversion `json:"conversion,omitempty"`
	// Editable is the checkout's directories that a Python outside it imports from.
	Editable []string `json:"editable,omitempty"`
}

// Conversion is how the user's git turned files into blobs and back when the run began.
type Conversion struct {
	// Settings is its filters and line-ending rules, as "key=value".
	Settings []string `json:"settings,omitempty"`
	// Attributes is what info/attributes held, and UserAttributes what the user's global file did.
	Attributes     string `json:"attributes,omitempty"`
	UserAttributes string `json:"user_attributes,omitempty"`
}

// Ticket is what a queued run waits for, besides a slot and its workspace.
type Ticket struct {
	At time.Time `json:"at,omitzero"`
	// After is the full id of a run that must be proven first.
	After string `json:"after,omitempty"`
}

func (t Ticket) String() string {
	parts := []string{"waiting for vigil serve to give it a slot"}
	if !t.At.IsZero() {
		parts = append(parts, "not before "+when.Moment(t.At.Local()))
	}
	if t.After != "" {
		parts = append(parts, "once run "+t.After+" is proven")
	}
	return strings.Join(parts, ", ")
}
