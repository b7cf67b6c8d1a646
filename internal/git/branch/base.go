package branch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
)

// Resolve gives the commit that a ref of the user's repository names, and the ref's full name if it is a branch.
func (g Git) Resolve(ctx context.Context, s *state.Source, ref string) (commit, name string, _ error) {
	repo := g.in(s.Repository)
	if commit = repo.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", "--end-of-options", ref+"^{commit}"); !git.IsObjectID(commit) {
		return "", "", fmt.Errorf("%q is no branch, tag or commit of %s, and no run; give one of those", ref, s.Repository)
	}
	name = repo.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", "--symbolic-full-name", "--end-of-options", ref)
	if branchName(name) == "" {
		name = ""
	}
	return commit, name, nil
}

// branchName is empty for a ref that is no branch, here or on a remote.
func branchName(ref string) string {
	if name, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
		_, name, _ = strings.Cut(name, "/")
		return name
	} else if name, isLocal := strings.CutPrefix(ref, "refs/heads/"); isLocal {
		return name
	}
	return ""
}

// NewestBase gives the branch that a run began on, or its upstream if that is further on, with the commit. It fetches nothing.
// Both are empty if the run began on no branch, or that is gone.
func (g Git) NewestBase(ctx context.Context, s *state.Source) (commit, name string) {
	repo, ref := g.in(s.Repository), cmp.Or(s.BaseRef, "refs/heads/"+s.BaseBranch)
	commit, name, _ = g.Resolve(ctx, s, ref)
	if upstream := repo.OutputOrEmpty(ctx, "for-each-ref", "--format=%(upstream)", ref); commit != "" && upstream != "" {
		if further, _, _ := g.Resolve(ctx, s, upstream); further != commit && g.Contains(ctx, s, further, commit) {
			commit, name = further, upstream
		}
	}
	return commit, strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/remotes/")
}

// Contains reports whether a commit of the user's repository has another in its history, or is that one.
func (g Git) Contains(ctx context.Context, s *state.Source, commit, older string) bool {
	return g.in(s.Repository).Succeeds(ctx, "merge-base", "--is-ancestor", older, commit)
}

// Lag is nil unless the base's branch has commits that this one lacks, and has not taken it in.
func (r *Repo) Lag(ctx context.Context, commit string) (*state.Lag, error) {
	newest, name := r.user.NewestBase(ctx, r.source)
	if newest == "" || r.isAncestor(ctx, commit, newest) {
		return nil, nil
	}
	behind := r.CountCommits(ctx, commit, newest)
	shared := r.bare.OutputOrEmpty(ctx, "merge-base", commit, newest)
	if behind == 0 || shared == "" {
		return nil, nil
	}
	_, conflicts, err := r.bare.Merge(ctx, git.Merge{Base: shared, Ours: newest, Theirs: commit})
	return &state.Lag{Base: name, Commits: behind, Merges: conflicts == nil, Conflicts: state.NamesOf(conflicts)}, err
}

// UserCommits is nil unless the user has added to the branch in their repository, or rewritten it, and the run has yet to take that in.
func (r *Repo) UserCommits(ctx context.Context, progress state.Branch) *state.NewBase {
	theirs, _, _ := r.user.Resolve(ctx, r.source, r.ref())
	taken := theirs == progress.Delivered || theirs == progress.Onto || (progress.Rebase != nil && progress.Rebase.Commit == theirs)
	if theirs == "" || progress.Delivered == "" || taken || r.isAncestor(ctx, theirs, progress.Tip.Commit) {
		return nil
	}
	base := &state.NewBase{Commit: theirs, Rewritten: !r.isAncestor(ctx, progress.Delivered, theirs)}
	for _, commit := range slices.Backward(progress.Commits) {
		if commit.Commit == progress.Delivered || (!base.Rewritten && r.isAncestor(ctx, commit.Commit, theirs)) {
			base.Fork = commit.Checkpoint.Tree
			break
		}
	}
	if newest, _ := r.user.NewestBase(ctx, r.source); newest != "" {
		shared := r.bare.OutputOrEmpty(ctx, "merge-base", theirs, newest)
		// A branch that was only pointed at the base's is no work of the user's.
		if shared == theirs && base.Rewritten {
			return nil
		} else if shared != r.source.Base && r.isAncestor(ctx, r.source.Base, shared) && !r.isAncestor(ctx, progress.Delivered, shared) {
			base.Upstream = shared
		}
	}
	if base.Fork == "" {
		return nil
	}
	return base
}

// Changes is what the workspace's part of the repository has gained from one commit to another.
func (r *Repo) Changes(ctx context.Context, from, to string) state.Work {
	return state.Work{From: r.workspaceIn(ctx, from), To: r.workspaceIn(ctx, to)}
}

// Unpushed counts the commits up to the base that no remote is known to have.
func (g Git) Unpushed(ctx context.Context, s *state.Source) int {
	n, _ := strconv.Atoi(g.in(s.Repository).OutputOrEmpty(ctx, "rev-list", "--count", s.Base, "--not", "--remotes"))
	return n
}

// Parents gives those of the branch's next commit: its tip and the others, less any that is in the history of the rest.
func (r *Repo) Parents(ctx context.Context, tip string, others []string) []string {
	parents := []string{tip}
	for _, other := range others {
		if !slices.ContainsFunc(parents, func(parent string) bool { return r.isAncestor(ctx, other, parent) }) {
			parents = append(slices.DeleteFunc(parents, func(parent string) bool { return r.isAncestor(ctx, parent, other) }), other)
		}
	}
	return parents
}

// Since is what a publication adds to: the commit that was last pushed, or the base if that is newer.
func (r *Repo) Since(ctx context.Context, pushed string) string {
	if pushed == "" || !r.isAncestor(ctx, r.source.Base, pushed) {
		return r.source.Base
	}
	return pushed
}

// CountCommits counts those that newer has and older lacks.
func (r *Repo) CountCommits(ctx context.Context, older, newer string) int {
	n, _ := strconv.Atoi(r.bare.OutputOrEmpty(ctx, "rev-list", "--count", older+".."+newer))
	return n
}
