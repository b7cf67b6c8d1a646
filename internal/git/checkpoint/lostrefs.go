package checkpoint

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	commitsFile = "commits.pack"
	// Without a remote to say what is pushed, history is kept only this far behind HEAD.
	keptHistory = "HEAD~100"
)

// userGit runs git in the repository that holds the workspace, if there is one.
func (s *Store) userGit() (git.Runner, bool) {
	repo, found := inspect.Find(paths.Resolved(s.opts.Workspace))
	return s.gitIn(repo), found
}

// KeepCommits packs the unpushed commits of the user's branches and stashes, so that they outlast a git gc. It keeps
// none if they take over limit bytes, or cannot be read.
func (s *Store) KeepCommits(ctx context.Context, refs state.Refs, limit int64) {
	user, found := s.userGit()
	if !found || refs.Head == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	revisions := append([]string{refs.Head}, refs.Stashes...)
	for name, id := range refs.Refs {
		if strings.HasPrefix(name, "refs/heads/") {
			revisions = append(revisions, id)
		}
	}
	pushed := user.OutputOrEmpty(ctx, "for-each-ref", "--format=%(objectname)", "refs/remotes")
	if pushed == "" {
		pushed = user.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", keptHistory)
	}
	for id := range strings.FieldsSeq(pushed) {
		revisions = append(revisions, "^"+id)
	}
	name := s.beside(s.runFile(commitsFile))
	pack, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return
	}
	err = user.WithStdin(strings.NewReader(strings.Join(revisions, "\n")+"\n")).Stream(ctx, func(out *bufio.Reader) error {
		if _, err := io.CopyN(pack, out, limit); !errors.Is(err, io.EOF) {
			cancel()
			return cmp.Or(err, ErrTooLarge)
		}
		return nil
	}, "pack-objects", "-q", "--revs", "--stdout", "--window=0")
	if errors.Join(err, pack.Sync(), pack.Close()) != nil {
		_ = os.Remove(name) // Half a pack would be of no use to anyone.
	}
}

// LostRefs lists those of the user's branches, tags and stashes that are gone, or no longer lead to the commit that
// they were at.
func (s *Store) LostRefs(ctx context.Context, found state.Refs) (lost []state.LostRef, _ error) {
	now, err := s.userRefs(ctx, math.MaxInt)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(found.Refs)) {
		was, is := found.Refs[name], now.Refs[name]
		if name != "refs/stash" && is != was && (is == "" || !s.IsAncestor(ctx, was, is)) {
			lost = append(lost, state.LostRef{Name: name, Commit: was, Moved: is != ""})
		}
	}
	for _, id := range slices.Backward(found.Stashes) {
		if !slices.Contains(now.Stashes, id) {
			lost = append(lost, state.LostRef{Name: "refs/stash", Commit: id})
		}
	}
	pack := s.beside(s.runFile(commitsFile))
	for i, ref := range lost {
		if !s.IsAncestor(ctx, ref.Commit, ref.Commit) && paths.Exists(pack) {
			lost[i].Pack = pack
		}
	}
	return lost, nil
}

// IsAncestor reports whether the user's repository has two commits, and the older is the newer or leads to it.
func (s *Store) IsAncestor(ctx context.Context, older, newer string) bool {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	user, found := s.userGit()
	return found && user.Run(ctx, nil, "merge-base", "--is-ancestor", older, newer) == nil
}

// IsReferenced reports whether a ref or a stash of the user's leads to a commit.
func (s *Store) IsReferenced(ctx context.Context, commit string) bool {
	user, found := s.userGit()
	refs, _ := s.UserRefs(ctx) // What cannot be read leads nowhere.
	return slices.Contains(refs.Stashes, commit) || (found && user.OutputOrEmpty(ctx, "for-each-ref", "--count=1", "--contains", commit) != "")
}
