package branch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
)

// withIndex calls use with a temporary index that holds tree. It fails if the
// tree has a path, such as .GIT, that is unsafe to check out.
func (r *Repo) withIndex(ctx context.Context, tree string, use func(git.Runner) error) error {
	dir, err := os.MkdirTemp(r.dir, "index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index := r.bare.WithEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if err := index.Run(ctx, nil, "read-tree", tree); err != nil {
		return err
	}
	return use(index)
}

// Work is what a run has to commit.
type Work struct {
	// From is as state.State.Unchanged gives it, and To is a checkpoint's tree.
	From, To  string
	Lockfiles []state.Lockfile
	// Onto is the commit that the workspace began as, if that is not the base.
	Onto string
}

// WorkOf is a run's work as it stands.
func WorkOf(s *state.State) Work {
	return Work{From: s.Unchanged(), To: s.Checkpoints.Current.Tree, Lockfiles: s.Survey.Lockfiles, Onto: s.Branch.Onto}
}

// workspaceIn is the part of a commit or a tree that is the workspace.
func (r *Repo) workspaceIn(ctx context.Context, tree string) string {
	return cmp.Or(r.bare.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", tree+":"+r.source.Prefix), git.EmptyTree)
}

// Tree is the tree to commit: the base, with the files that the work changed as the user's git would store them.
func (r *Repo) Tree(ctx context.Context, work Work) (string, error) {
	// Reading the checkpoint into an index refuses unsafe paths.
	if err := r.withIndex(ctx, work.To, func(git.Runner) error { return nil }); err != nil {
		return "", err
	}
	base := cmp.Or(work.Onto, r.source.Base)
	changes, err := r.bare.DiffTrees(ctx, cmp.Or(work.From, r.workspaceIn(ctx, base)), work.To)
	if err != nil {
		return "", err
	}
	modules, err := submodules(ctx, r.bare, base)
	if err != nil {
		return "", err
	}
	var entries []git.Entry
	for _, c := range changes {
		switch name := r.source.Prefix + c.Path; {
		case !inAny(name, modules):
			entries = append(entries, git.Entry{Path: name, Object: c.To})
		case !r.source.Worktree:
			return "", fmt.Errorf("the run changed %s, which is in a submodule; commit and push this work by hand", name)
		case c.From.Mode != git.ModeNone:
			// In a clone submodules are protected, so a file that is new there is a check's own output.
			return "", fmt.Errorf("the run changed %s, which is in a submodule; put it back, and resume", name)
		}
	}
	for _, lockfile := range work.Lockfiles {
		entries = append(entries, git.Entry{Path: lockfile.Path, Object: git.Object{Mode: git.ModeFile, ID: lockfile.Blob}})
	}
	raw, err := r.amend(ctx, base, entries)
	if err != nil {
		return "", err
	}
	stored, err := r.stored(ctx, raw, entries)
	if err != nil || slices.Equal(stored, entries) {
		return raw, err
	}
	return r.amend(ctx, base, stored)
}

// amend gives a tree with some entries added, replaced or deleted.
func (r *Repo) amend(ctx context.Context, tree string, entries []git.Entry) (amended string, _ error) {
	var lines strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&lines, "%s %s\t%s\x00", e.Mode, e.ID, e.Path)
	}
	err := r.withIndex(ctx, tree, func(index git.Runner) error {
		err := index.WithStdin(strings.NewReader(lines.String())).Run(ctx, nil, "update-index", "-z", "--index-info")
		if err == nil {
			amended, err = index.Output(ctx, "write-tree")
		}
		return err
	})
	return amended, err
}

// refuseFiltered refuses files that the base gives a filter which the run does not have. It may be what
// encrypts them or keeps them out of the repository.
func (r *Repo) refuseFiltered(ctx context.Context, names []string) error {
	known := filters(cmp.Or(r.source.Conversion, &state.Conversion{}))
	return r.withIndex(ctx, r.source.Base, func(index git.Runner) error {
		filters, err := index.WithStdin(strings.NewReader(strings.Join(names, "\x00"))).Output(ctx, "check-attr", "--cached", "-z", "--stdin", "filter")
		for answer := range slices.Chunk(git.SplitNUL(filters), 3) {
			if filter := answer[len(answer)-1]; filter != "unspecified" && filter != "unset" && known[filter] == "" {
				return fmt.Errorf("the run wrote %s, which needs the git filter %s, and your git had none of that name when the run began; commit and push this work by hand", answer[0], filter)
			}
		}
		return err
	})
}

func (r *Repo) changedPaths(ctx context.Context, from, to string) (paths []string, _ error) {
	changes, err := r.bare.DiffTrees(ctx, from, to)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

func submodules(ctx context.Context, repo git.Runner, commit string) (paths []string, _ error) {
	err := repo.ListTree(ctx, func(entry git.Entry) {
		if entry.Mode == git.ModeSubmodule {
			paths = append(paths, entry.Path)
		}
	}, "-r", commit)
	return paths, err
}

// inAny reports whether name is one of dirs or lies below one.
func inAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(name+"/", dir+"/") })
}

// Deviations lists the workspace's paths in which a tree of the repository differs from a checkpoint.
// Submodules and the project's config for vigil do not count.
func (r *Repo) Deviations(ctx context.Context, tree, checkpoint string) ([]string, error) {
	names, err := r.differences(ctx, tree, checkpoint)
	if names = slices.DeleteFunc(names, func(name string) bool { return name == ".vigil/config.toml" }); len(names) == 0 {
		return nil, err
	}
	return names, err
}

// differences lists the workspace's paths that committing a checkpoint would change in a tree of the repository.
// It leaves out submodules, and the files that a sparse checkout does not have.
func (r *Repo) differences(ctx context.Context, tree, checkpoint string) (names []string, _ error) {
	modules, modulesErr := submodules(ctx, r.bare, tree)
	changes, err := r.bare.DiffTrees(ctx, r.workspaceIn(ctx, tree), checkpoint)
	if err := cmp.Or(modulesErr, err); err != nil || len(changes) == 0 {
		return nil, err
	}
	absent := map[string]bool{}
	if repo, found := inspect.At(r.source.Repository); found {
		for _, line := range git.SplitNUL(git.Untrusted(r.user.Path, repo.Root, repo.GitDir).OutputOrEmpty(ctx, "ls-files", "-z", "-t")) {
			absent[line[2:]] = line[0] == 'S'
		}
	}
	var entries []git.Entry
	was := map[string]git.Object{}
	for _, c := range changes {
		switch name := r.source.Prefix + c.Path; {
		case inAny(name, modules), c.To.Mode == git.ModeNone && absent[name]:
		case c.To.Mode != c.From.Mode:
			names = append(names, c.Path)
		default:
			entries, was[name] = append(entries, git.Entry{Path: name, Object: c.To}), c.From
		}
	}
	if entries, err = r.stored(ctx, tree, entries); err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.Object != was[e.Path] {
			names = append(names, strings.TrimPrefix(e.Path, r.source.Prefix))
		}
	}
	slices.Sort(names)
	return names, nil
}

// Extract writes a tree's files into dir, with a link to the checkout's own in the place of each submodule.
func (r *Repo) Extract(ctx context.Context, tree, dir string) error {
	if err := r.checkOut(ctx, tree, dir); err != nil {
		return err
	}
	modules, err := submodules(ctx, r.bare, tree)
	for _, name := range modules {
		err = cmp.Or(err, os.Remove(filepath.Join(dir, name)), os.Symlink(filepath.Join(r.source.Repository, name), filepath.Join(dir, name)))
	}
	return err
}

// checkOut writes a tree's files as the user's git would. A filter runs beside the base's files, not these.
func (r *Repo) checkOut(ctx context.Context, tree, dir string) error {
	if r.source.Conversion == nil {
		return git.Private(r.user.Path, r.dir).Extract(ctx, tree, dir)
	}
	return r.withConverter(ctx, tree, func(c converter) error {
		for name, commands := range filters(r.source.Conversion) {
			if c.trust(name) != nil {
				c.git = withoutFilter(c.git, name)
			} else if err := c.provideScripts(ctx, commands); err != nil {
				return err
			}
		}
		return c.git.Run(ctx, nil, "checkout-index", "-a", "--prefix="+filepath.ToSlash(dir)+"/")
	})
}
