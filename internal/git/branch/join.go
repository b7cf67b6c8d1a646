package branch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
)

// Join merges the run's branch with what someone else has pushed to it, with a commit of its base's branch, or with both.
// The result is in the user's repository, on no branch, for the run to make a fresh clone of.
func (r *Repo) Join(ctx context.Context, s *state.State, pushed, base string) (*state.NewBase, error) {
	tip := s.Head()
	move := &state.NewBase{Commit: tip, Upstream: tip, Fork: s.Branch.Tip.Checkpoint.Tree, Pushed: pushed}
	// After a forced push, only what the run has not published is carried over.
	move.Rewritten = pushed != "" && !r.isAncestor(ctx, s.Branch.OnRemote, pushed)
	// That includes its merges of the base's branch.
	for _, merged := range s.Branch.Joined {
		if move.Rewritten && r.isAncestor(ctx, merged, tip) && !r.isAncestor(ctx, merged, s.Branch.OnRemote) {
			move.Joins = append(move.Joins, merged)
		}
	}
	var conflicts []string
	for _, other := range []string{pushed, base} {
		if other == "" {
			continue
		}
		shared := r.bare.OutputOrEmpty(ctx, "merge-base", move.Upstream, other)
		if move.Rewritten && other == pushed {
			shared = r.bare.OutputOrEmpty(ctx, "merge-base", tip, s.Branch.OnRemote)
		}
		if shared == "" {
			return nil, fmt.Errorf("commit %.12s shares no history with the branch; if the clone is shallow, run git fetch --unshallow", other)
		}
		if move.Joins = append(move.Joins, other); other == pushed {
			slices.Reverse(move.Joins) // The branch's own line comes first.
		}
		marked, names, err := r.mergeCommit(ctx, s, git.Merge{Base: shared, Ours: other, Theirs: move.Commit, Labels: state.MarkerLabels()}, move.Joins)
		if err != nil {
			return nil, err
		}
		plain, _, err := r.mergeCommit(ctx, s, git.Merge{Base: shared, Ours: move.Upstream, Theirs: other}, move.Joins)
		if err != nil {
			return nil, err
		}
		move.Commit, move.Upstream, conflicts = marked, plain, append(conflicts, names...)
	}
	for i, name := range conflicts {
		var inside bool
		if conflicts[i], inside = strings.CutPrefix(name, r.source.Prefix); !inside {
			return nil, fmt.Errorf("%s is in conflict, and lies outside the run's workspace; merge by hand", name)
		}
	}
	move.Conflicts = state.NamesOf(conflicts)
	return move, cmp.Or(r.send(ctx, move.Commit, ""), r.send(ctx, move.Upstream, ""))
}

// mergeCommit has the branch's tip as its first parent.
func (r *Repo) mergeCommit(ctx context.Context, s *state.State, m git.Merge, others []string) (commit string, conflicts []string, _ error) {
	entries, conflicts, err := r.bare.Merge(ctx, m)
	if err != nil {
		return "", nil, err
	}
	tree, err := r.amend(ctx, m.Ours, entries)
	if err != nil {
		return "", nil, err
	}
	commit, err = r.Commit(ctx, tree, append([]string{s.Head()}, others...), "Merge\n", s.CreatedAt)
	return commit, conflicts, err
}
