package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/match"
)

const (
	asidePrefix = ".vigil-displaced-"
	asideList   = "displaced"
	asideFormat = "%s %q %q"
)

// asideItem is a file or directory that a restore set aside, and the tree that the workspace was at before that.
type asideItem struct {
	state.Displaced
	tree string
}

// displacer moves things out of the way, to where a person can find them.
type displacer struct {
	lists Reader
	tree  *worktree
	// from is the tree that the workspace was at, and to which a restore brings these things back.
	from     string
	asideDir string // once something has been set aside
}

// noTree is the from of what no restore brings back.
const noTree = "-"

// listSetAside lists what restores have set aside and is still there, newest first.
func (r *displacer) listSetAside() ([]asideItem, error) {
	items, err := r.lists.readList(asideList)
	var found []asideItem
	for _, item := range slices.Backward(items) {
		var d asideItem
		if _, err := fmt.Sscanf(item, asideFormat, &d.tree, &d.Path, &d.Now); err == nil && r.tree.has(d.Now) {
			found = append(found, d)
		}
	}
	return found, err
}

// clearWay sets name aside so that it can be replaced, unless it is an empty directory or the store has its content.
func (r *restorer) clearWay(ctx context.Context, name string) error {
	info, err := r.tree.lstat(name)
	d := r.differences[name]
	mayOverwrite := !r.keepVisible || d.From.ID == d.To.ID
	switch {
	case err != nil:
		return unlessMissing(err)
	case info.IsDir() && r.tree.remove(name) == nil, mayOverwrite && r.tree.holds(ctx, name, d.From):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return r.displace(name)
}

// foundByNodeTools matches what jest, vitest and eslint would pick up even in a hidden directory that git ignores.
var foundByNodeTools = match.Regexp(`\.[cm]?[jt]sx?$|(^|/)package\.json$`)

func (r *displacer) displaceIfThere(name string) error {
	if !r.tree.has(name) {
		return nil
	}
	return r.displace(name)
}

func (r *displacer) displace(name string) (err error) {
	if r.asideDir == "" {
		if r.asideDir, err = r.tree.makeAsideDir(); err != nil {
			return err
		}
	}
	to := path.Join(r.asideDir, name)
	if foundByNodeTools().MatchString(name) {
		to += ".saved"
	}
	if r.setAside(name, to) == nil {
		return nil
	}
	// A read-only directory, or whatever is on another file system, can only be renamed where it is.
	r.tree.tidyAsideDir(to)
	if !r.tree.has(r.asideDir) {
		r.asideDir = ""
	}
	return r.setAside(name, path.Join(path.Dir(name), newAsideName()))
}

// setAside records the move before making it, so that a restore which is killed and repeated still reports it.
func (r *displacer) setAside(name, to string) error {
	if err := r.tree.requireFree(to); err != nil {
		return err
	}
	if err := r.lists.extendList(asideList, fmt.Sprintf(asideFormat, r.from, name, to)); err != nil {
		return err
	}
	return r.tree.move(name, to)
}

// bringBack returns to their places those of r.returning whose places are free, or hold only what the store has.
func (r *restorer) bringBack(ctx context.Context) (returned []string, _ error) {
	for name, now := range r.returning {
		if r.tree.isFree(name) || r.tree.holds(ctx, name, r.differences[name].To) {
			if err := r.tree.move(now, name); err != nil {
				return returned, err
			}
			r.tree.tidyAsideDir(now)
			returned = append(returned, name)
		}
	}
	return returned, ctx.Err()
}

func newAsideName() string { return asidePrefix + rand.Text()[:8] }

// makeAsideDir makes a directory for what is set aside. That may be a secret, so git and other users are kept out.
func (w *worktree) makeAsideDir() (string, error) {
	asideDir := newAsideName()
	return asideDir, w.inDir(".", func() error {
		if err := w.root.Mkdir(asideDir, 0o700); err != nil {
			return err
		}
		return w.root.WriteFile(path.Join(asideDir, ignoreFile), []byte("*\n"), 0o600)
	})
}

// tidyAsideDir removes the directories that only led to name. They do no harm if they stay.
func (w *worktree) tidyAsideDir(name string) {
	asideDir, _, _ := strings.Cut(name, "/")
	if !strings.HasPrefix(asideDir, asidePrefix) {
		return
	}
	for dir := path.Dir(name); len(dir) > len(asideDir) && w.isRealDir(dir) && w.remove(dir) == nil; {
		dir = path.Dir(dir)
	}
	left, _ := fs.ReadDir(w.root.FS(), asideDir)
	onlyIgnoreFile := len(left) == 1 && left[0].Name() == ignoreFile
	if onlyIgnoreFile && asideDir != name {
		_ = errors.Join(w.remove(path.Join(asideDir, ignoreFile)), w.remove(asideDir))
	}
}

// ListSetAside lists all that has been moved out of the way and is still there, newest first.
func (s *Store) ListSetAside() (all []state.Displaced, _ error) {
	err := s.withWorktree(func(tree *worktree) error {
		items, err := (&displacer{lists: s.Reader, tree: tree}).listSetAside()
		for _, item := range items {
			all = append(all, item.Displaced)
		}
		return err
	})
	return all, err
}
