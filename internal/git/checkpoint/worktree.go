package checkpoint

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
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
	root    *os.Root
	touched map[string]bool // directories whose entries changed
	private map[string]bool // see privateList
}

func (w *worktree) isRealDir(dir string) bool {
	if dir == "." {
		return true
	}
	if !w.isRealDir(path.Dir(dir)) {
		return false
	}
	info, err := w.root.Lstat(dir)
	return err == nil && info.IsDir()
}

func (w *worktree) has(name string) bool {
	_, err := w.root.Lstat(name)
	return err == nil && w.isRealDir(path.Dir(name))
}

// isFree reports whether name can be made with nothing in the way.
func (w *worktree) isFree(name string) bool {
	if dir := path.Dir(name); !w.isRealDir(dir) {
		return w.isFree(dir)
	}
	_, err := w.root.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// holds reports whether name can be read and has the content of v.
func (w *worktree) holds(ctx context.Context, name string, v git.Object) bool {
	if !w.isRealDir(path.Dir(name)) {
		return false
	}
	dir, err := w.root.OpenFile(path.Dir(name), readFlags, 0)
	if err != nil {
		return false
	}
	defer dir.Close()
	mode, now, err := statAt(dir, path.Base(name))
	if err != nil || mode != v.Mode || mode == git.ModeNone || now.size > maxFileSize {
		return false
	}
	content, size, release, err := openContent(dir, path.Base(name), mode, now.size)
	if err != nil {
		return false
	}
	defer release()
	id, err := hashBlob(ctx, io.NewSectionReader(content, 0, size), size)
	return err == nil && id == v.ID
}

// inDir runs a change to dir's entries. If dir is read-only, it is made writable meanwhile.
func (w *worktree) inDir(dir string, change func() error) error {
	w.touched[dir] = true
	info, err := w.root.Lstat(dir)
	readOnly := err == nil && info.Mode()&ownerWrite == 0
	if !readOnly || w.root.Chmod(dir, info.Mode()|ownerWrite) != nil {
		return change()
	}
	err = change()
	return errors.Join(err, w.root.Chmod(dir, info.Mode()))
}

// remove removes a file, a link or an empty directory.
func (w *worktree) remove(name string) error {
	return w.inDir(path.Dir(name), func() error { return unlessMissing(w.root.Remove(name)) })
}

// move renames name, and makes the parents that to lacks.
func (w *worktree) move(name, to string) error {
	if err := w.makeDir(path.Dir(to), w.requireFree); err != nil {
		return err
	}
	return w.inDir(path.Dir(name), func() error {
		return w.inDir(path.Dir(to), func() error { return w.root.Rename(name, to) })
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
	return w.inDir(path.Dir(dir), func() error { return w.root.Mkdir(dir, 0o777&^w.deniedPermissions(dir, "")) })
}

// put replaces name in one step, so neither a kill nor another hard link to the old file sees part of the new one.
// It calls clearWay at the last moment, with each path that it is about to replace.
func (w *worktree) put(name string, v git.Object, content io.Reader, size int64, clearWay func(name string) error) error {
	dir := path.Dir(name)
	if err := w.makeDir(dir, clearWay); err != nil {
		return err
	}
	old, err := w.root.Lstat(name)
	if unlessMissing(err) != nil {
		return err
	}
	return w.inDir(dir, func() error {
		temp := path.Join(dir, restoreTemp)
		err := unlessMissing(w.root.Remove(temp))
		if err == nil && v.Mode == git.ModeLink {
			err = w.createLink(temp, content, size)
		} else if err == nil {
			err = w.createFile(temp, v.Mode == git.ModeExec, w.deniedPermissions(name, v.ID), old, content, size)
		}
		if err == nil {
			err = clearWay(name)
		}
		if err == nil {
			err = w.replace(temp, name, old)
		}
		if err != nil {
			_ = w.root.Remove(temp) // The first error is the one that explains the failure.
		}
		return err
	})
}

func (w *worktree) replace(temp, name string, old fs.FileInfo) error {
	// Windows renames nothing over a read-only file. The new one has the mode already.
	if runtime.GOOS == "windows" && old != nil && old.Mode().IsRegular() && old.Mode()&ownerWrite == 0 {
		_ = w.root.Chmod(name, old.Mode()|ownerWrite)
	}
	return nofollow.Replacing(func() error { return w.root.Rename(temp, name) })
}

func (w *worktree) createLink(name string, content io.Reader, size int64) error {
	var target strings.Builder
	if _, err := io.CopyN(&target, content, size); err != nil {
		return err
	}
	return w.root.Symlink(filepath.FromSlash(target.String()), name)
}

// createFile gives the file the permissions and, where allowed, the owner of the one it will replace, less those denied.
func (w *worktree) createFile(name string, executable bool, denied fs.FileMode, old fs.FileInfo, content io.Reader, size int64) error {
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
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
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
	for name := range w.touched {
		if !w.isRealDir(name) {
			continue
		}
		dir, err := w.root.OpenFile(name, readFlags, 0)
		if err != nil {
			return err
		}
		if err := errors.Join(nofollow.SyncDir(dir), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}
