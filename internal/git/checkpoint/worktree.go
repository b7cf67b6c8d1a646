package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

const (
	// restoreTemp has one fixed name, so that repeating a killed restore clears away what it left.
	restoreTemp = ".vigil-restore.tmp"
	ownerWrite  = 0o200
)

// worktree changes the workspace. It checks that every parent is a real directory, so it follows no link; should one
// be planted between the check and the change, the root still confines the change to the workspace.
type worktree struct {
	root *os.Root
	// opened is each directory down the last path used, so that work deep in a tree does not start from the top each time.
	opened  []openedDir
	touched map[string]bool // directories whose entries changed
	private map[string]bool // see privateList
}

type openedDir struct {
	name string
	root *os.Root
}

func openWorktree(workspace string) (*worktree, error) {
	root, err := os.OpenRoot(workspace)
	return &worktree{root: root, touched: map[string]bool{}}, err
}

func (w *worktree) close() {
	w.closeFrom(0)
	w.root.Close()
}

func (w *worktree) closeFrom(depth int) {
	for _, dir := range w.opened[depth:] {
		dir.root.Close()
	}
	w.opened = w.opened[:depth]
}

// dir opens a real directory, which stays open until the worktree is next used.
func (w *worktree) dir(name string) (*os.Root, error) {
	dir := w.root
	if name == "." {
		return dir, nil
	}
	for depth, part := range strings.Split(name, "/") {
		if depth >= len(w.opened) || w.opened[depth].name != part {
			w.closeFrom(depth)
			if info, err := dir.Lstat(part); err != nil || !info.IsDir() {
				return nil, cmp.Or[error](err, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist})
			}
			below, err := dir.OpenRoot(part)
			if err != nil {
				return nil, err
			}
			w.opened = append(w.opened, openedDir{part, below})
		}
		dir = w.opened[depth].root
	}
	return dir, nil
}

// at calls do with the directory that holds name, and name's last part, which do may remove or replace.
func (w *worktree) at(name string, do func(dir *os.Root, base string) error) error {
	dir, err := w.dir(path.Dir(name))
	if err != nil {
		return err
	}
	w.closeFrom(strings.Count(name, "/"))
	return do(dir, path.Base(name))
}

// openParent opens the directory that holds name, for the calls that take one as a file.
func (w *worktree) openParent(name string) (*os.File, error) {
	dir, err := w.dir(path.Dir(name))
	if err != nil {
		return nil, err
	}
	return dir.OpenFile(".", readFlags, 0)
}

func (w *worktree) lstat(name string) (fs.FileInfo, error) {
	dir, err := w.dir(path.Dir(name))
	if err != nil {
		return nil, err
	}
	return dir.Lstat(path.Base(name))
}

func (w *worktree) isRealDir(dir string) bool {
	info, err := w.lstat(dir)
	return err == nil && info.IsDir()
}

func (w *worktree) has(name string) bool {
	_, err := w.lstat(name)
	return err == nil
}

// isFree reports whether name can be made with nothing in the way.
func (w *worktree) isFree(name string) bool {
	if dir := path.Dir(name); !w.isRealDir(dir) {
		return dir != "." && w.isFree(dir)
	}
	_, err := w.lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// read gives use what git would store for a file or link.
func (w *worktree) read(name string, use func(mode string, content io.Reader, size int64) error) error {
	dir, err := w.openParent(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	mode, now, err := statAt(dir, path.Base(name))
	if err != nil || mode == git.ModeNone || mode == git.ModeDir {
		return cmp.Or(err, errChanged)
	}
	content, size, release, err := openContent(dir, path.Base(name), mode, now.size)
	if err != nil {
		return err
	}
	defer release()
	return use(mode, io.NewSectionReader(content, 0, size), size)
}

// holds reports whether name can be read and has the content of v.
func (w *worktree) holds(ctx context.Context, name string, v git.Object) (same bool) {
	err := w.read(name, func(mode string, content io.Reader, size int64) error {
		if mode != v.Mode || size > maxFileSize {
			return nil
		}
		id, err := hashBlob(ctx, content, size)
		same = id == v.ID
		return err
	})
	return err == nil && same
}

// inDir runs a change to dir's entries. If dir is read-only, it is made writable meanwhile.
func (w *worktree) inDir(dir string, change func() error) error {
	w.touched[dir] = true
	info, err := w.lstat(dir)
	readOnly := err == nil && info.Mode()&ownerWrite == 0
	if !readOnly || w.root.Chmod(dir, info.Mode()|ownerWrite) != nil {
		return change()
	}
	err = change()
	return errors.Join(err, w.root.Chmod(dir, info.Mode()))
}

// change is at for work that changes the directory's entries.
func (w *worktree) change(name string, do func(dir *os.Root, base string) error) error {
	return w.inDir(path.Dir(name), func() error { return w.at(name, do) })
}

// remove removes a file, a link or an empty directory.
func (w *worktree) remove(name string) error { return unlessMissing(w.change(name, (*os.Root).Remove)) }

// move renames name, and makes the parents that to lacks.
func (w *worktree) move(name, to string) error {
	if err := w.makeDir(path.Dir(to), w.requireFree); err != nil {
		return err
	}
	return w.inDir(path.Dir(to), func() error {
		return w.change(name, func(*os.Root, string) error { return w.root.Rename(name, to) })
	})
}

func (w *worktree) requireFree(name string) error {
	if !w.isFree(name) {
		return &fs.PathError{Op: "make", Path: name, Err: fs.ErrExist}
	}
	return nil
}

// makeDir makes dir and its parents real directories, in place of any file or link that clearWay leaves.
func (w *worktree) makeDir(dir string, clearWay func(name string) error) error {
	if w.isRealDir(dir) {
		return nil
	}
	if err := w.makeDir(path.Dir(dir), clearWay); err != nil {
		return err
	}
	if err := clearWay(dir); err != nil {
		return err
	}
	if err := w.remove(dir); err != nil {
		return err
	}
	return w.change(dir, func(parent *os.Root, base string) error {
		return parent.Mkdir(base, 0o777&^w.deniedPermissions(dir, ""))
	})
}

// put replaces name in one step, so neither a kill nor another hard link to the old file sees part of the new one.
// It calls clearWay at the last moment, with each path that it is about to replace.
func (w *worktree) put(name string, v git.Object, content io.Reader, size int64, clearWay func(name string) error) error {
	if err := w.makeDir(path.Dir(name), clearWay); err != nil {
		return err
	}
	old, err := w.lstat(name)
	if unlessMissing(err) != nil {
		return err
	}
	temp := path.Join(path.Dir(name), restoreTemp)
	return w.inDir(path.Dir(name), func() error {
		err := w.at(temp, func(dir *os.Root, temp string) error {
			if err := unlessMissing(dir.Remove(temp)); err != nil {
				return err
			}
			if v.Mode == git.ModeLink {
				return createLink(dir, temp, content, size)
			}
			return createFile(dir, temp, v.Mode == git.ModeExec, w.deniedPermissions(name, v.ID), old, content, size)
		})
		if err == nil {
			err = clearWay(name)
		}
		if err == nil {
			err = w.at(name, func(dir *os.Root, base string) error { return replace(dir, base, old) })
		}
		if err != nil {
			_ = w.remove(temp) // The first error is the one that explains the failure.
		}
		return err
	})
}

func replace(dir *os.Root, name string, old fs.FileInfo) error {
	// Windows renames nothing over a read-only file. The new one has the mode already.
	if runtime.GOOS == "windows" && old != nil && old.Mode().IsRegular() && old.Mode()&ownerWrite == 0 {
		_ = dir.Chmod(name, old.Mode()|ownerWrite)
	}
	return nofollow.Replacing(func() error { return dir.Rename(restoreTemp, name) })
}

func createLink(dir *os.Root, name string, content io.Reader, size int64) error {
	var target strings.Builder
	if _, err := io.CopyN(&target, content, size); err != nil {
		return err
	}
	return dir.Symlink(filepath.FromSlash(target.String()), name)
}

// createFile gives the file the permissions and, where allowed, the owner of the one it will replace, less those denied.
func createFile(dir *os.Root, name string, executable bool, denied fs.FileMode, old fs.FileInfo, content io.Reader, size int64) error {
	const readBits, execBits, ownerExec = 0o444, 0o111, 0o100
	replaces := old != nil && old.Mode().IsRegular()
	perm := fs.FileMode(0o666)
	if replaces {
		perm = old.Mode().Perm() | 0o400
	}
	wasExecutable := perm&ownerExec != 0
	if executable && !wasExecutable {
		perm |= (perm & readBits) >> 2 // Whoever may read it may run it.
	} else if wasExecutable && !executable {
		perm &^= execBits
	}
	perm &^= denied
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if replaces {
		// The umask may have narrowed perm. Some file systems have neither owners nor modes to set.
		_ = copyOwner(file, old)
		_ = file.Chmod(perm)
	}
	if _, err = io.CopyN(file, content, size); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (w *worktree) sync() error {
	for _, name := range slices.Sorted(maps.Keys(w.touched)) {
		if !w.isRealDir(name) {
			continue
		}
		dir, err := w.openParent(path.Join(name, restoreTemp))
		if err != nil {
			return err
		}
		if err := errors.Join(nofollow.SyncDir(dir), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}
