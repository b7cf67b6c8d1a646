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

// Tree is the tree to commit for a checkpoint. In a clone that is the checkpoint
// itself. In the user's checkout it is the base with the files changed since origin.
func (r *Repo) Tree(ctx context.Context, origin, checkpoint string) (tree string, err error) {
	// Reading the checkpoint into an index refuses unsafe paths.
	err = r.withIndex(ctx, checkpoint, func(git.Runner) error { return nil })
	if err != nil || r.source.Worktree {
		return checkpoint, err
	}
	changes, err := r.bare.DiffTrees(ctx, origin, checkpoint)
	if err != nil {
		return "", err
	}
	modules, err := submodules(ctx, r.bare, r.source.Base)
	if err != nil {
		return "", err
	}
	var entries strings.Builder
	for _, c := range changes {
		name := r.source.Prefix + c.Path
		if inAny(name, modules) {
			return "", fmt.Errorf("the run changed %s, which is in a submodule; commit and push this work by hand", name)
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", c.To.Mode, c.To.ID, name)
	}
	err = r.withIndex(ctx, r.source.Base, func(index git.Runner) error {
		err := index.WithStdin(strings.NewReader(entries.String())).Run(ctx, nil, "update-index", "-z", "--index-info")
		if err == nil {
			tree, err = index.Output(ctx, "write-tree")
		}
		return err
	})
	return tree, err
}

// refuseFiltered refuses files that the base gives a filter, which may be what
// encrypts them or keeps them out of the repository.
func (r *Repo) refuseFiltered(ctx context.Context, names []string) error {
	return r.withIndex(ctx, r.source.Base, func(index git.Runner) error {
		filters, err := index.WithStdin(strings.NewReader(strings.Join(names, "\x00"))).Output(ctx, "check-attr", "--cached", "-z", "--stdin", "filter")
		for answer := range slices.Chunk(git.SplitNUL(filters), 3) {
			if filter := answer[len(answer)-1]; filter != "unspecified" && filter != "unset" {
				return fmt.Errorf("the run wrote %s, which needs the git filter %s, and vigil runs none; commit and push this work by hand", answer[0], filter)
			}
		}
		return err
	})
}

// Differences lists the paths in which a tree differs from the base.
func (r *Repo) Differences(ctx context.Context, tree string) ([]string, error) {
	return r.changedPaths(ctx, r.source.Base, tree)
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
func (r *Repo) Deviations(ctx context.Context, tree, checkpoint string) (names []string, _ error) {
	modules, err := submodules(ctx, r.bare, tree)
	if err != nil {
		return nil, err
	}
	workspace := cmp.Or(r.bare.OutputOrEmpty(ctx, "rev-parse", "-q", "--verify", tree+":"+r.source.Prefix), git.EmptyTree)
	names, err = r.changedPaths(ctx, workspace, checkpoint)
	names = slices.DeleteFunc(names, func(name string) bool { return name == ".vigil/config.toml" || inAny(r.source.Prefix+name, modules) })
	if len(names) == 0 {
		return nil, err
	}
	return names, err
}

// Extract writes a tree's files into dir, with a link to the checkout's own in the place of each submodule.
func (r *Repo) Extract(ctx context.Context, tree, dir string) error {
	if err := git.Private(r.user.Path, r.dir).Extract(ctx, tree, dir); err != nil {
		return err
	}
	modules, err := submodules(ctx, r.bare, tree)
	for _, name := range modules {
		err = cmp.Or(err, os.Remove(filepath.Join(dir, name)), os.Symlink(filepath.Join(r.source.Repository, name), filepath.Join(dir, name)))
	}
	return err
}
