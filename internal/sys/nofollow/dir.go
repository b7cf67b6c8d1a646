// Package nofollow reads and writes files below a root that someone else may have tampered with.
//
// No path component below the root is followed through a link, and hard-linked files, FIFOs, sockets and devices
// are refused without blocking. Names are slash-separated and relative. New files are 0600 and new directories 0700.
// On Windows every reparse point counts as a link, and an access list stands for those modes.
// Errors name the full path and wrap the system's error; refusals wrap [ErrUnsafe].
package nofollow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrUnsafe is wrapped by every refusal of a name, a link or a special file.
var ErrUnsafe = errors.New("unsafe path")

var (
	errBadName  = fmt.Errorf("%w: the name must be relative, and free of \"..\" and of what the system reserves", ErrUnsafe)
	errSymlink  = fmt.Errorf("%w: a symbolic link is in the way", ErrUnsafe)
	errHardLink = fmt.Errorf("%w: the file has other hard links", ErrUnsafe)
)

// Dir is an open directory, safe for concurrent use. It stays the same directory if its path is renamed or replaced.
type Dir struct {
	file *os.File
	path string
}

// OpenRoot opens an existing directory. Links above it and at path itself are followed.
func OpenRoot(path string) (*Dir, error) {
	file, err := openRoot(path)
	if err != nil {
		return nil, err
	}
	return &Dir{file: file, path: path}, nil
}

// Path returns the path by which the directory was opened.
func (d *Dir) Path() string { return d.path }

// Displaced reports whether the path is known to lead nowhere now, or to another directory.
func (d *Dir) Displaced() bool {
	there, err := os.Stat(d.path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	opened, err := d.file.Stat()
	return err == nil && !os.SameFile(opened, there)
}

// Close releases the directory. Files, locks and subdirectories opened through it stay usable.
func (d *Dir) Close() error { return d.file.Close() }

// Sub opens a directory below d. The caller closes it.
func (d *Dir) Sub(name string) (*Dir, error) {
	file, err := d.descend(name, openDirAt)
	if err != nil {
		return nil, d.fail("open", name, err)
	}
	return &Dir{file: file, path: d.join(name)}, nil
}

// MkdirAll durably makes a directory and any missing parents.
func (d *Dir) MkdirAll(name string) error { return d.mkdirAll(name, SyncDir) }

// MkdirCache is MkdirAll without the syncs: after a power loss the directory may be missing.
func (d *Dir) MkdirCache(name string) error { return d.mkdirAll(name, noSync) }

func noSync(*os.File) error { return nil }

func (d *Dir) mkdirAll(name string, flush func(*os.File) error) error {
	file, err := d.descend(name, func(parent *os.File, name string) (*os.File, error) { return ensureDirAt(parent, name, flush) })
	if err != nil {
		return d.fail("mkdir", name, err)
	}
	return file.Close()
}

func ensureDirAt(parent *os.File, name string, flush func(*os.File) error) (*os.File, error) {
	dir, err := openDirAt(parent, name)
	if !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := mkdirAt(parent, name); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	if err := flush(parent); err != nil {
		return nil, err
	}
	return openDirAt(parent, name)
}

// List returns the sorted names in a directory; "." is d itself.
func (d *Dir) List(name string) ([]string, error) {
	dir, err := d.descend(name, openDirAt)
	if err != nil {
		return nil, d.fail("list", name, err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	if err != nil {
		return nil, d.fail("list", name, err)
	}
	slices.Sort(names)
	return names, nil
}

// Remove removes a file, a link or an empty directory. A missing one is not an error.
func (d *Dir) Remove(name string) error {
	return unlessMissing(d.inParent("remove", name, func(parent *os.File, base string) error {
		err := unlinkAt(parent, base)
		if errors.Is(err, errIsDir) {
			return rmdirAt(parent, base)
		}
		return err
	}))
}

// RemoveAll removes name and all below it, read-only directories included. A link is removed, never followed.
// A missing name is not an error.
func (d *Dir) RemoveAll(name string) error {
	return unlessMissing(d.inParent("remove", name, removeTree))
}

func removeTree(parent *os.File, name string) error {
	if err := unlinkAt(parent, name); !errors.Is(err, errIsDir) {
		return err
	}
	dir, err := openDirAt(parent, name)
	if errors.Is(err, fs.ErrPermission) && chmodDirAt(parent, name) == nil {
		dir, err = openDirAt(parent, name)
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	_ = dir.Chmod(dirMode) // Only the owner may; if it was needed, the removals below say so.
	children, err := dir.Readdirnames(-1)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := unlessMissing(removeTree(dir, child)); err != nil {
			return fmt.Errorf("%s: %w", child, err)
		}
	}
	return rmdirAt(parent, name)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

type stepFunc func(parent *os.File, name string) (*os.File, error)

func (d *Dir) descend(name string, step stepFunc) (*os.File, error) {
	parts, err := split(name)
	if err != nil {
		return nil, err
	}
	return d.walk(parts, step)
}

// walk always returns a descriptor of its own, so callers share no read position and may close it.
func (d *Dir) walk(parts []string, step stepFunc) (*os.File, error) {
	if len(parts) == 0 {
		return openDirAt(d.file, ".")
	}
	dir := d.file
	for _, part := range parts {
		next, err := step(dir, part)
		if dir != d.file {
			dir.Close()
		}
		if err != nil {
			return nil, err
		}
		dir = next
	}
	return dir, nil
}

// inParent calls do with the directory that holds name and with name's last component.
func (d *Dir) inParent(op, name string, do func(parent *os.File, base string) error) error {
	parts, err := split(name)
	if err != nil || len(parts) == 0 {
		return d.fail(op, name, errBadName)
	}
	last := len(parts) - 1
	parent := d.file
	if last > 0 {
		if parent, err = d.walk(parts[:last], openDirAt); err != nil {
			return d.fail(op, name, err)
		}
		defer parent.Close()
	}
	return d.fail(op, name, do(parent, parts[last]))
}

func split(name string) ([]string, error) {
	parts := strings.Split(name, "/")
	relative := parts[0] != ""
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "." })
	if !relative || slices.Contains(parts, "..") || slices.ContainsFunc(parts, isReservedName) {
		return nil, errBadName
	}
	return parts, nil
}

func (d *Dir) join(name string) string { return filepath.Join(d.path, filepath.FromSlash(name)) }

func (d *Dir) fail(op, name string, err error) error {
	if err == nil {
		return nil
	}
	path := d.join(name)
	if errors.Is(err, errBadName) {
		path = d.path + "/" + name // Cleaning would hide what is wrong with it.
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}
