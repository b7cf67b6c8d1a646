// Package forge is what vigil needs of a host of pull requests, and the rules for what it reads there.
// Only the operator's own processes use it: no agent holds a credential for one.
package forge

import (
	"context"
	"errors"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// Forge reads and writes with the operator's login. Every list that it gives is whole.
type Forge interface {
	// Locate chooses the repository that takes the pull requests of a checkout with these remotes, and names the one that is pushed to.
	Locate(ctx context.Context, remotes []state.Remote) (base, head Repository, _ error)
	// Issue judges its authors by their access to another repository, the one that the work is for.
	Issue(ctx context.Context, issue Item, home Repository) (Issue, error)
	PullRequest(ctx context.Context, request Item) (PullRequest, error)
	CI(ctx context.Context, repository Repository, commit string) (CI, error)
	// Log is empty if it has expired.
	Log(ctx context.Context, repository Repository, failure Failure) (string, error)

	// Find gives the address of the branch's open pull request, if it has one.
	Find(ctx context.Context, request Opening) (string, error)
	Open(ctx context.Context, request Opening) (address string, _ error)
	Describe(ctx context.Context, request Item, body string) error
	// Reply answers a thread, or with none the pull request as a whole.
	Reply(ctx context.Context, request Item, thread, body string) (address string, _ error)

	// Secrets is the operator's credentials for a host, so that they can be masked.
	Secrets(ctx context.Context, host string) []string
}

// Opening asks for a pull request.
type Opening struct {
	// Base is zero if the remote is a path, which is then passed on as it is.
	Base, Head Repository
	Remote     string
	// Into is empty for the default branch.
	Branch, Into string
	state.Proposal
	Draft bool
}

// The errors that trying again does not cure.
var (
	ErrSignedOut   = errors.New("gh is not signed in")
	ErrNotFound    = errors.New("it is not there, or your login may not see it")
	ErrUnknownHost = errors.New("no remote is on a GitHub host that gh knows")
)

// UnavailableError is a failure that may pass, such as an outage or a rate limit.
type UnavailableError struct {
	Err error
	// Until is zero unless the forge said when to come back.
	Until time.Time
}

func (e *UnavailableError) Error() string { return e.Err.Error() }
func (e *UnavailableError) Unwrap() error { return e.Err }

// Comment is anything that someone wrote.
type Comment struct {
	ID, URL, Author, Body string
	// Trusted means that the operator, someone with write access or a named bot wrote it, and nobody else has edited it.
	// Own means that it came from the operator's login.
	Trusted, Own bool
	At           time.Time
}

// Issue is an issue, with its comments.
type Issue struct {
	Comment
	Title    string
	Open     bool
	Comments []Comment
}

// PullRequest is a pull request, with all that has been said on it.
type PullRequest struct {
	Item
	Body string
	// State is open, closed or merged.
	State string
	// Head is the commit that Branch is at, in the repository From. That is zero if it has been deleted.
	Head, Branch, Into string
	From               Repository
	// Foreign means that From is someone else's fork, and Closed that its owner lets nobody else push.
	Foreign, Closed bool
	// Conflicts is nil while the forge is still working that out.
	Conflicts *bool
	Threads   []Thread
	Remarks   []Remark
}

// Thread is the comments on one place in the code.
type Thread struct {
	// ID is what a reply is addressed to. Hunk is the part of the diff that the first comment is on.
	ID, Path, Hunk     string
	Line               int
	Resolved, Outdated bool
	Comments           []Comment
}

// Remark is a comment on a pull request as a whole, or the summary of a review that does not approve it.
type Remark struct {
	Comment
	// Blocks marks a request for changes to the present head.
	Blocks bool
}

// CI is how a commit's newest run of each workflow stands.
type CI struct {
	// Seen is false if nothing has reported on the commit.
	Seen, Running bool
	Failures      []Failure
	// Stuck says what else keeps it from being green, that no agent could act on.
	Stuck []string
}

// Failure is a job with a step that failed.
type Failure struct {
	Workflow, Job, Step, URL string
	ID                       int64
}
