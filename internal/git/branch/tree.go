package branch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/nulsep"
)

// gitlink is the mode of a submodule in a tree.
const gitlink = "160000"

// change is what a path holds in the later of two trees. Its mode is all zeros if nothing.
type change struct{ path, mode, id string }

func (r *Repo) changes(ctx context.Context, from, to string) ([]change, error) {
	out, err := r.own.run(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to)
	var changes []change
	for pair := range slices.Chunk(nulsep.Split(out), 2) {
		if meta := strings.Fields(pair[0][1:]); len(pair) == 2 && len(meta) == 5 {
			changes = append(changes, change{path: pair[1], mode: meta[1], id: meta[3]})
		}
	}
	return changes, err
}

// indexed runs git with an index of its own that starts as a tree. Reading it
// refuses a path, such as .GIT, that is unsafe to check out.
func (r *Repo) indexed(ctx context.Context, tree string, use func(place) error) error {
	dir, err := os.MkdirTemp(r.own.dir, "index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	index := r.own.with("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if _, err := index.run(ctx, "read-tree", tree); err != nil {
		return err
	}
	return use(index)
}

// Tree is the tree to commit for a checkpoint. In a clone that is the checkpoint
// itself. In the user's checkout it is the base with the files changed since origin.
func (r *Repo) Tree(ctx context.Context, origin, checkpoint string) (tree string, err error) {
	if err := r.indexed(ctx, checkpoint, func(place) error { return nil }); err != nil || r.source.Worktree {
		return checkpoint, err
	}
	changes, err := r.changes(ctx, origin, checkpoint)
	if err != nil {
		return "", err
	}
	modules, err := r.submodules(ctx)
	if err != nil {
		return "", err
	}
	var entries strings.Builder
	for _, c := range changes {
		name := r.source.Prefix + c.path
		if inAny(name, modules) {
			return "", fmt.Errorf("the run changed %s, which is in a submodule; commit and push this work by hand", name)
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", c.mode, c.id, name)
	}
	err = r.indexed(ctx, r.source.Base, func(index place) (err error) {
		if _, err = index.reading(strings.NewReader(entries.String())).run(ctx, "update-index", "-z", "--index-info"); err == nil {
			tree, err = index.run(ctx, "write-tree")
		}
		return err
	})
	return tree, err
}

// vetFilters refuses files that the base gives a filter, which may be what
// encrypts them or keeps them out of the repository.
func (r *Repo) vetFilters(ctx context.Context, names []string) error {
	return r.indexed(ctx, r.source.Base, func(index place) error {
		filters, err := index.reading(strings.NewReader(strings.Join(names, "\x00"))).run(ctx, "check-attr", "--cached", "-z", "--stdin", "filter")
		for answer := range slices.Chunk(nulsep.Split(filters), 3) {
			if filter := answer[len(answer)-1]; filter != "unspecified" && filter != "unset" {
				return fmt.Errorf("the run wrote %s, which needs the git filter %s, and vigil runs none; commit and push this work by hand", answer[0], filter)
			}
		}
		return err
	})
}

// Differences lists the paths in which a tree differs from the base.
func (r *Repo) Differences(ctx context.Context, tree string) ([]string, error) {
	return r.between(ctx, r.source.Base, tree)
}

func (r *Repo) between(ctx context.Context, from, to string) (paths []string, _ error) {
	changes, err := r.changes(ctx, from, to)
	for _, change := range changes {
		paths = append(paths, change.path)
	}
	return paths, err
}

func (r *Repo) submodules(ctx context.Context) (paths []string, _ error) {
	out, err := r.own.run(ctx, "ls-tree", "-r", "-z", r.source.Base)
	for _, entry := range nulsep.Split(out) {
		if meta, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(meta, gitlink) {
			paths = append(paths, name)
		}
	}
	return paths, err
}

func inAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(name+"/", dir+"/") })
}
