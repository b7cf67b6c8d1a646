package checkpoint

import (
	"context"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/paths"
)

// ChangedInLayer names the files that git does not ignore, and that an overlay's upper directory adds to its lower one, changes or deletes.
func (s *Store) ChangedInLayer(ctx context.Context, upper, lower string) ([]string, error) {
	layer, err := openWorktree(upper)
	if err != nil {
		return nil, err
	}
	defer layer.close()
	tree, err := openWorktree(paths.Resolved(lower))
	if err != nil {
		return nil, err
	}
	defer tree.close()
	c := layerComparison{Store: s, layer: layer, tree: tree, top: withSlash(tree.root.Name()), isWorkspace: lower == s.opts.Workspace}
	c.directory(ctx, ".", s.outerScope(ctx, c.top))
	return c.changed, ctx.Err()
}

type layerComparison struct {
	*Store
	layer, tree *worktree
	top         string
	isWorkspace bool
	changed     []string
}

// directory goes by the workspace's ignore rules, and by the layer's in a directory that is new, as tools put such a file in their caches.
func (c *layerComparison) directory(ctx context.Context, dir string, outer scope) {
	here := withSlash(path.Join(c.top, dir))
	in := outer.enter(ctx, here, anyEntry)
	if !c.tree.has(dir) {
		in = in.with(here, filepath.Join(c.layer.root.Name(), dir, ignoreFile), false)
	}
	entries, err := fs.ReadDir(c.layer.root.FS(), dir)
	if err != nil {
		c.changed = append(c.changed, dir)
	}
	if hidesLower(filepath.Join(c.layer.root.Name(), dir)) {
		lower, _ := fs.ReadDir(c.tree.root.FS(), dir) // A directory that is new has none.
		entries = append(entries, slices.DeleteFunc(lower, func(e fs.DirEntry) bool { return c.layer.has(path.Join(dir, e.Name())) })...)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		// A deleted entry is a device in the layer, or is missing from a directory that hides the lower one.
		isDeleted := entry.Type()&fs.ModeCharDevice != 0 || !c.layer.has(name)
		ignored := in.ignores(c.top+name, entry.Name(), entry.IsDir() || (isDeleted && c.tree.isRealDir(name)))
		switch {
		case entry.Name() == gitEntry || (c.isWorkspace && c.isPinned(name)) || (ignored && !in.tracks(ctx, c.top+name)):
		case isDeleted:
			c.changed = append(c.changed, name)
		case entry.IsDir():
			inner := in
			inner.ignored = ignored
			c.directory(ctx, name, inner)
		case (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink) && !c.isSame(ctx, name):
			c.changed = append(c.changed, name)
		}
	}
}

func (sc scope) tracks(ctx context.Context, path string) bool {
	for repo := sc.repo; repo != nil; repo = repo.outer {
		if tracked, err := repo.tracks(ctx, path); tracked || err != nil {
			return true
		}
	}
	return false
}

func (c *layerComparison) isSame(ctx context.Context, name string) bool {
	var written git.Object
	err := c.layer.read(name, func(mode string, content io.Reader, size int64) (err error) {
		written.Mode = mode
		written.ID, err = hashBlob(ctx, content, size)
		return err
	})
	return err == nil && c.tree.holds(ctx, name, written)
}
