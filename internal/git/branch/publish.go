package branch

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
)

// Contents is what a commit adds to what was last pushed, or else to the base.
type Contents struct {
	// Commits has a line for each, oldest first.
	Commits []string
	// Files are those that it adds or changes.
	Files, Deleted []string
	// HistoryOnly are files that an earlier commit wrote, though the last one has them as they were before.
	HistoryOnly []string
	// Included and LeftOut are the user's own changes that were uncommitted when a run began in the checkout.
	Included, LeftOut []string
}

// Contents describes a commit, and refuses one that must not be pushed. Origin is the
// tree of checkpoint 0, and pushed the commit that was last published, if any.
func (r *Repo) Contents(ctx context.Context, commit, origin, pushed string) (c Contents, _ error) {
	since := r.Since(ctx, pushed)
	log, err := r.log(ctx, since, commit, "-z", "--reverse", "--format=%h %s")
	if err != nil {
		return c, err
	}
	c.Commits = git.SplitNUL(log)
	changes, err := r.bare.DiffTrees(ctx, since, commit)
	if err != nil {
		return c, err
	}
	for _, change := range changes {
		if change.To.Mode == git.ModeNone {
			c.Deleted = append(c.Deleted, change.Path)
		} else {
			c.Files = append(c.Files, change.Path)
		}
	}
	written, err := r.Written(ctx, since, commit)
	if err != nil {
		return c, err
	}
	shown := slices.Sorted(slices.Values(slices.Concat(c.Files, c.Deleted)))
	if err := r.refuseFiltered(ctx, written); err != nil {
		return c, err
	}
	c.HistoryOnly = slices.DeleteFunc(written, func(name string) bool {
		_, found := slices.BinarySearch(shown, name)
		return found
	})
	if r.source.Worktree {
		return c, nil
	}
	onBranch, err := r.changedPaths(ctx, r.source.Base, commit)
	if err != nil {
		return c, err
	}
	uncommitted, err := r.differences(ctx, r.source.Base, origin)
	for _, name := range uncommitted {
		if name = r.source.Prefix + name; slices.Contains(onBranch, name) {
			c.Included = append(c.Included, name)
		} else {
			c.LeftOut = append(c.LeftOut, name)
		}
	}
	return c, err
}

// Written lists, in order, the files that any commit after since and up to another adds or changes.
func (r *Repo) Written(ctx context.Context, since, commit string) ([]string, error) {
	log, err := r.log(ctx, since, commit, "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=d", "--root", "-c")
	return slices.Compact(slices.Sorted(slices.Values(git.SplitNUL(log)))), err
}

// ValidateRemote says why there is nowhere to push to.
func ValidateRemote(s *state.Source) error {
	if s.Remote == "" && s.Worktree {
		return fmt.Errorf("%s had no remote when the run began, and vigil pushes nowhere else; merge or push the branch %s by hand", s.Repository, s.Branch)
	} else if s.Remote == "" {
		return fmt.Errorf("%s had no remote when the run began, and vigil pushes nowhere else; commit and push this work by hand", s.Repository)
	}
	local := strings.TrimPrefix(s.Remote, "file://")
	inCheckout := filepath.IsAbs(local) && (paths.Within(local, s.Repository) || paths.Within(paths.Resolved(local), s.Repository))
	if inCheckout && !s.Worktree {
		return fmt.Errorf("the remote %s is inside the checkout, where an agent could have given it hooks; push by hand", s.Remote)
	}
	return nil
}

// log shows the run's own commits after since, and up to another.
func (r *Repo) log(ctx context.Context, since, commit string, options ...string) (string, error) {
	return r.bare.Output(ctx, slices.Concat([]string{"log", "--no-show-signature", "--no-color"}, options, []string{commit, "--not", since}, r.Joined)...)
}
