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
)

const (
	displacedPrefix = ".vigil-displaced-"
	displacedList   = "displaced"
	displacedFormat = "%s %q %q"
)

// displacement also says which tree the workspace was at when the thing was still in its place.
type displacement struct {
	state.Displaced
	tree string
}

// displacements lists what restores have set aside and is still there, newest first.
func (r *restorer) displacements() ([]displacement, error) {
	items, err := r.store.readList(displacedList)
	var found []displacement
	for _, item := range slices.Backward(items) {
		var d displacement
		if _, err := fmt.Sscanf(item, displacedFormat, &d.tree, &d.Path, &d.Now); err == nil && r.tree.has(d.Now) {
			found = append(found, d)
		}
	}
	return found, err
}

// vacate readies name to be replaced: unless it is an empty directory or is safe in the store, it is set aside.
func (r *restorer) vacate(ctx context.Context, name string) error {
	info, err := r.tree.root.Lstat(name)
	switch {
	case err != nil:
		return unlessMissing(err)
	case info.IsDir() && r.tree.remove(name) == nil, r.tree.holds(ctx, name, r.differences[name].From):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	if r.shelf == "" {
		if r.shelf, err = r.tree.makeShelf(); err != nil {
			return err
		}
	}
	if r.displace(name, path.Join(r.shelf, name)) == nil {
		return nil
	}
	// A read-only directory, or whatever is on another file system, can only be renamed where it is.
	r.tree.tidyShelf(path.Join(r.shelf, name))
	if !r.tree.has(r.shelf) {
		r.shelf = ""
	}
	return r.displace(name, path.Join(path.Dir(name), displacedName()))
}

// displace notes the move first, so that a restore which is killed and repeated still tells of it.
func (r *restorer) displace(name, to string) error {
	if err := r.tree.requireFree(to); err != nil {
		return err
	}
	if err := r.store.extendList(displacedList, fmt.Sprintf(displacedFormat, r.from, name, to)); err != nil {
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
			r.tree.tidyShelf(now)
			returned = append(returned, name)
		}
	}
	return returned, ctx.Err()
}

func displacedName() string { return displacedPrefix + rand.Text()[:8] }

// makeShelf makes a directory for what is set aside. That may be a secret, so git and other users are kept out.
func (w *worktree) makeShelf() (string, error) {
	shelf := displacedName()
	return shelf, w.inDir(".", func() error {
		if err := w.root.Mkdir(shelf, 0o700); err != nil {
			return err
		}
		return w.root.WriteFile(path.Join(shelf, ignoreFile), []byte("*\n"), 0o600)
	})
}

// tidyShelf removes the directories that only led to name. They do no harm if they stay.
func (w *worktree) tidyShelf(name string) {
	shelf, _, _ := strings.Cut(name, "/")
	if !strings.HasPrefix(shelf, displacedPrefix) {
		return
	}
	for dir := path.Dir(name); len(dir) > len(shelf) && w.isRealDir(dir) && w.remove(dir) == nil; {
		dir = path.Dir(dir)
	}
	if left, _ := fs.ReadDir(w.root.FS(), shelf); len(left) == 1 && left[0].Name() == ignoreFile && shelf != name {
		_ = errors.Join(w.remove(path.Join(shelf, ignoreFile)), w.remove(shelf))
	}
}
