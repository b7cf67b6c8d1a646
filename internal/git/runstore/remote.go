// Package runstore keeps runs in a git remote. Each run is a chain of commits, of which each holds only what is new.
// A push names the commit that it expects there, so of two machines that both add to a run, one is refused.
package runstore

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// The refs of a store.
const (
	Runs = "refs/vigil/runs/"
	Due  = "refs/vigil/due/"
)

// Head is the ref of a run's chain.
func Head(id string) string { return Runs + id + "/head" }

// Base is the ref that lets a later run of the same repository leave out its history.
func Base(id string) string { return Runs + id + "/base" }

// Notes begins the refs of the small messages to the machine that has a run.
func Notes(id string) string { return Runs + id + "/notes/" }

// transferTimeout ends a transfer on a connection that has gone silent. It allows for a repository's whole history.
const transferTimeout = 15 * time.Minute

// Remote is a store, with the repository that has what was fetched from it.
type Remote struct {
	URL, Mirror string
	user        branch.Git
}

// Open makes the mirror, an existing directory, a repository if it is none yet.
func Open(user branch.Git, url, mirror string) (Remote, error) {
	err := Init(mirror, true, "")
	return Remote{URL: url, Mirror: mirror, user: user}, err
}

// Init makes a repository in an existing directory. It borrows the objects of another, if one is named.
func Init(gitDir string, bare bool, lender string) (err error) {
	files := map[string]string{
		"HEAD": "ref: refs/heads/none\n", "config": fmt.Sprintf("[core]\n\trepositoryformatversion = 0\n\tbare = %t\n", bare),
		"refs/.keep": "", "objects/info/alternates": "",
	}
	if lender != "" {
		files["objects/info/alternates"] = strconv.Quote(filepath.Join(lender, "objects")) + "\n"
	}
	for name, text := range files {
		err = cmp.Or(err, git.WriteFile(gitDir, name, text))
	}
	return err
}

// In runs git in one of vigil's repositories, which also sees all that has been fetched.
func (r Remote) In(gitDir string) git.Runner {
	return r.borrowing(git.Private(r.user.Path, gitDir)).WithSetting("core.fsync", "committed")
}

func (r Remote) borrowing(runner git.Runner) git.Runner {
	return runner.WithEnv("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(r.Mirror, "objects")))
}

func (r Remote) online(ctx context.Context, gitDir string) git.Runner {
	return r.borrowing(r.user.Online(ctx, gitDir, r.URL)).WithEnv("GIT_TERMINAL_PROMPT=0").
		WithSetting("http.lowSpeedLimit", "1").WithSetting("http.lowSpeedTime", "120")
}

// UnreachableError is a store that could not be read or written.
type UnreachableError struct {
	URL string
	Err error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("the store %s cannot be used: %v", e.URL, e.Err)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// Ref is one of a store's.
type Ref struct{ Name, Commit, Message string }

// Fetch brings the mirror up to date with the refs that begin with any of the prefixes, and lists them.
func (r Remote) Fetch(ctx context.Context, prefixes ...string) (refs []Ref, _ error) {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	dir, err := nofollow.OpenRoot(r.Mirror)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	lock, err := dir.Lock(ctx, "vigil-fetch")
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Release() }()
	fetch, list := []string{"fetch", "-q", "--prune", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--", r.URL}, []string{"for-each-ref", "--format=%(refname)%00%(objectname)%00%(contents)%00"}
	for _, prefix := range prefixes {
		fetch, list = append(fetch, "+"+prefix+"*:"+prefix+"*"), append(list, prefix+"*", prefix+"*/**")
	}
	online := r.online(ctx, r.Mirror)
	if err = online.Run(ctx, nil, fetch...); err != nil && r.removeLocks() {
		err = online.Run(ctx, nil, fetch...)
	}
	if err != nil {
		return nil, &UnreachableError{URL: r.URL, Err: err}
	}
	out, err := r.In(r.Mirror).Output(ctx, list...)
	for record := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(record) == 3 {
			refs = append(refs, Ref{Name: strings.TrimPrefix(record[0], "\n"), Commit: record[1], Message: record[2]})
		}
	}
	return refs, err
}

// removeLocks removes those that a killed git left. The caller holds the mirror.
func (r Remote) removeLocks() (found bool) {
	found = os.Remove(filepath.Join(r.Mirror, "packed-refs.lock")) == nil
	_ = filepath.WalkDir(filepath.Join(r.Mirror, "refs"), func(name string, _ fs.DirEntry, _ error) error {
		found = (strings.HasSuffix(name, ".lock") && os.Remove(name) == nil) || found
		return nil
	})
	return found
}

// Update moves a ref of the store to a commit, or with none deletes it.
type Update struct {
	Ref, Commit string
	// Expect, if set, is where the ref has to be. Empty text there means that it must not exist.
	Expect *string
}

// Push makes all the updates or none, from a repository that has their commits.
func (r Remote) Push(ctx context.Context, gitDir string, updates ...Update) error {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	args, specs := []string{"push", "-q", "--atomic", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"}, []string{"--", r.URL}
	for _, update := range updates {
		if spec := update.Commit + ":" + update.Ref; update.Expect == nil {
			specs = append(specs, "+"+spec)
		} else {
			args, specs = append(args, "--force-with-lease="+update.Ref+":"+*update.Expect), append(specs, spec)
		}
	}
	// A checkpoint's files lie at other paths from one commit to the next, which git's shortcut would take for new ones.
	if err := r.online(ctx, gitDir).WithSetting("pack.useSparse", "false").Run(ctx, nil, append(args, specs...)...); err != nil {
		return &UnreachableError{URL: r.URL, Err: err}
	}
	return nil
}

// Note makes a commit in the mirror that is only a message. The same message gives the same commit.
func (r Remote) Note(ctx context.Context, message string) (commit string, _ error) {
	mirror := r.In(r.Mirror)
	if _, err := mirror.WithStdin(strings.NewReader("")).Output(ctx, "mktree"); err != nil {
		return "", err
	}
	text := "tree " + git.EmptyTree + "\nauthor " + signature(time.Unix(0, 0)) + "\ncommitter " + signature(time.Unix(0, 0)) + "\n\n" + message
	return mirror.WithStdin(strings.NewReader(text)).Output(ctx, "hash-object", "-w", "-t", "commit", "--stdin")
}

func signature(at time.Time) string {
	return fmt.Sprintf("vigil <vigil@localhost> %d +0000", at.Unix())
}

// Precedes reports whether a commit is in the history of another, or is that one.
func (r Remote) Precedes(ctx context.Context, gitDir, older, newer string) bool {
	return older == newer || (older != "" && newer != "" && r.In(gitDir).Succeeds(ctx, "merge-base", "--is-ancestor", older, newer))
}
