package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

// ensure sees to it that name, below root, is a directory, a link to content, or a file, which it makes with content.
// An agent may have been there, so it follows no link, and replaces whatever of another kind is in the way.
func ensure(root, name string, kind fs.FileMode, content []byte) error {
	dir, err := unix.Open(root, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return &fs.PathError{Op: "open", Path: root, Err: err}
	}
	defer func() { unix.Close(dir) }()
	parts := strings.Split(name, "/")
	for _, part := range parts[:len(parts)-1] {
		if err := ensureEntry(dir, part, fs.ModeDir, nil); err != nil {
			return fmt.Errorf("make %s: %w", name, err)
		}
		below, err := openPlain(dir, part, unix.O_PATH|unix.O_DIRECTORY)
		if err != nil {
			return fmt.Errorf("make %s: %w", name, err)
		}
		unix.Close(dir)
		dir = below
	}
	if err := ensureEntry(dir, parts[len(parts)-1], kind, content); err != nil {
		return fmt.Errorf("make %s: %w", name, err)
	}
	return nil
}

func ensureEntry(dir int, name string, kind fs.FileMode, content []byte) error {
	path := "/proc/self/fd/" + strconv.Itoa(dir) + "/" + name
	if info, err := os.Lstat(path); err == nil {
		if target, _ := os.Readlink(path); info.Mode().Type() == kind && (kind != fs.ModeSymlink || target == string(content)) {
			return nil
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	var err error
	switch kind {
	case fs.ModeDir:
		err = os.Mkdir(path, 0o700)
	case fs.ModeSymlink:
		err = os.Symlink(string(content), path)
	default:
		var file *os.File
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, err = file.Write(content)
			err = errors.Join(err, file.Close())
		}
	}
	// Another of the run's processes is starting too.
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// makeMissing does what it can: what it cannot make, the target could not have made either.
func makeMissing(path string) {
	if paths.Exists(path) {
		return
	}
	makeMissing(filepath.Dir(path))
	if parent, err := openPlain(unix.AT_FDCWD, filepath.Dir(path), unix.O_PATH); err == nil {
		_ = unix.Mkdirat(parent, filepath.Base(path), 0o700)
		unix.Close(parent)
	}
}

// make fills the stand-in.
func (s *standIn) make() error {
	if s.Fresh {
		if err := nofollow.RemoveTree(string(s.Dir)); err != nil {
			return err
		}
	}
	makeMissing(string(s.Dir))
	for _, e := range s.Entries {
		kind, content := fs.ModeSymlink, []byte(e.Source)
		switch e.Kind {
		case entryDir:
			kind = fs.ModeDir
		case entrySettings:
			kind, content = 0, readSettings(string(e.Source))
		case entryCache:
			e.makeCache()
		case entryLink:
		}
		if err := ensure(string(s.Dir), string(e.Name), kind, content); err != nil {
			return err
		}
	}
	return nil
}

// makeCache starts a project's cache with the downloads in the user's, so that it works offline and with private packages.
// Large files in a directory are linked, and so cannot be changed. If this fails, the cache starts empty.
func (e entry) makeCache() {
	const largestCopy = 16 << 10
	dir := string(e.Source)
	if paths.Exists(dir) {
		return
	}
	makeMissing(filepath.Dir(dir))
	defer makeMissing(dir)
	if len(e.Seed) == 0 {
		return
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".draft")
	if err != nil {
		return
	}
	defer os.RemoveAll(draft)
	for _, part := range e.Seed {
		_ = filepath.WalkDir(filepath.Join(string(e.SeedFrom), part), func(path string, entry fs.DirEntry, err error) error {
			to := filepath.Join(draft, strings.TrimPrefix(path, string(e.SeedFrom)))
			info, statErr := os.Lstat(path)
			switch {
			case err != nil || statErr != nil:
				return nil //nolint:nilerr // The tool fetches what is missing.
			case entry.IsDir():
				return os.MkdirAll(to, 0o700)
			case info.Mode().IsRegular() && (info.Size() <= largestCopy || entry.Name() == part):
				return os.WriteFile(to, inspect.ReadStart(path, false, info.Size()), info.Mode().Perm()|0o600)
			}
			return os.Symlink(path, to)
		})
	}
	_ = os.Rename(draft, dir) // Another run may have been quicker.
}
