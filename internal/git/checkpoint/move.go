package checkpoint

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/vigil/vigil/internal/sys/nofollow"
)

// moveOut takes a file or a whole directory out of the workspace. At any instant, either to is whole or name is.
func (w *worktree) moveOut(name, to string) error {
	err := w.rename(name, func(parent *os.File, base string) error { return renameOut(parent, base, to) })
	if !cannotRename(err) {
		return err
	}
	outside, err := os.OpenRoot(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer outside.Close()
	if err := w.at(name, func(dir *os.Root, base string) error { return copyTree(dir, base, outside, restoreTemp) }); err != nil {
		return err
	}
	if err := outside.Rename(restoreTemp, filepath.Base(to)); err != nil {
		return err
	}
	if err := syncDir(filepath.Dir(to)); err != nil {
		return err
	}
	return w.removeAll(name)
}

// moveIn undoes moveOut. At any instant, either from is whole or name is.
func (w *worktree) moveIn(from, name string) error {
	err := w.rename(name, func(parent *os.File, base string) error { return renameIn(from, parent, base) })
	if !cannotRename(err) {
		return err
	}
	outside, err := os.OpenRoot(filepath.Dir(from))
	if err != nil {
		return err
	}
	defer outside.Close()
	err = w.change(name, func(dir *os.Root, base string) error {
		if err := copyTree(outside, filepath.Base(from), dir, restoreTemp); err != nil {
			return err
		}
		return dir.Rename(restoreTemp, base)
	})
	if err := cmp.Or(err, w.sync()); err != nil {
		return err
	}
	return os.Rename(from, from+".done")
}

func (w *worktree) rename(name string, rename func(parent *os.File, base string) error) error {
	return w.change(name, func(dir *os.Root, base string) error {
		parent, err := dir.OpenFile(".", readFlags, 0)
		if err != nil {
			return err
		}
		defer parent.Close()
		return nofollow.Replacing(func() error { return rename(parent, base) })
	})
}

// copyTree durably copies a file, link or directory, with its permissions and times. It leaves out special files.
func copyTree(from *os.Root, name string, to *os.Root, as string) error {
	info, err := from.Lstat(name)
	if err != nil {
		return err
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := from.Readlink(name)
		if err != nil {
			return err
		}
		return to.Symlink(target, as)
	case info.IsDir():
		err = copyDir(from, name, to, as)
	case info.Mode().IsRegular():
		var file *os.File
		if file, err = from.OpenFile(name, readFlags, 0); err == nil {
			err = errors.Join(createFile(to, as, false, othersBits, nil, file, info.Size()), file.Close())
		}
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(to.Chtimes(as, time.Time{}, info.ModTime()), to.Chmod(as, info.Mode().Perm()))
}

func copyDir(from *os.Root, name string, to *os.Root, as string) error {
	dir, err := from.OpenFile(name, readFlags, 0)
	if err != nil {
		return err
	}
	children, err := dir.Readdirnames(-1)
	if err := errors.Join(err, dir.Close(), to.Mkdir(as, 0o700)); err != nil {
		return err
	}
	for _, child := range children {
		if err := copyTree(from, path.Join(name, child), to, path.Join(as, child)); err != nil {
			return err
		}
	}
	return nil
}

// removeAll removes name and all below it, read-only or not.
func (w *worktree) removeAll(name string) error {
	info, err := w.lstat(name)
	if err != nil {
		return unlessMissing(err)
	}
	return w.change(name, func(dir *os.Root, base string) error {
		if info.IsDir() {
			// RemoveAll reports whatever this could not open up.
			_ = fs.WalkDir(dir.FS(), base, func(below string, e fs.DirEntry, _ error) error {
				if e != nil && e.IsDir() {
					_ = dir.Chmod(below, 0o700)
				}
				return nil
			})
		}
		return dir.RemoveAll(base)
	})
}

// removeAll removes one of vigil's own directories.
func removeAll(dir string) error {
	return withDir(filepath.Dir(dir), func(d *nofollow.Dir) error { return d.RemoveAll(filepath.Base(dir)) })
}

func (w *worktree) setTime(name string, modified time.Time) error {
	return w.at(name, func(dir *os.Root, base string) error { return dir.Chtimes(base, time.Time{}, modified) })
}
