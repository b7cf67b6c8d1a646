// Package paths builds, resolves and compares file paths, by component and never
// by text, so that one file has one name. It changes nothing on disk.
package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"
	"golang.org/x/text/unicode/norm"
)

// Within reports whether path is dir or lies below it. Both must be resolved.
func Within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Inside is Within by the files themselves, so it sees through a second mount or drive letter.
func Inside(path, dir string) bool {
	if Within(path, dir) {
		return true
	}
	outer, err := os.Stat(dir)
	for below := ""; err == nil && path != below; below, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		}
	}
	return false
}

// Resolve makes a path absolute and follows its links, as far as it exists.
func Resolve(path string) (string, error) {
	if runtime.GOOS == "windows" {
		path = withoutDevicePrefix(path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		resolved, err = Resolve(parent)
		return filepath.Join(resolved, filepath.Base(path)), err
	}
	if err == nil && runtime.GOOS == "darwin" {
		return asStored(resolved), nil // Windows does this by itself.
	}
	return resolved, err
}

// Resolved is Resolve for a caller that can go on with the path as it was given.
func Resolved(path string) string {
	if resolved, err := Resolve(path); err == nil {
		return resolved
	}
	return path
}

// Exists reports whether anything has this name, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Below joins names to dir. It is empty, and so names no file, when dir is.
func Below(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}

// FreeSpace is the number of bytes that can still be written below dir.
func FreeSpace(dir string) (uint64, error) {
	usage, err := disk.Usage(dir + string(filepath.Separator))
	if err != nil {
		return 0, err
	}
	return usage.Free, nil
}

// asStored spells an existing path as its directories list it, so that one
// directory has one name on a file system that ignores case and accents' forms.
func asStored(path string) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path {
		return path
	}
	parent = asStored(parent)
	entries, _ := os.ReadDir(parent) // what cannot be listed stays as it was given
	stored := name
	for _, entry := range entries {
		if entry.Name() == name {
			return filepath.Join(parent, name)
		}
		if strings.EqualFold(norm.NFC.String(entry.Name()), norm.NFC.String(name)) {
			stored = entry.Name()
		}
	}
	return filepath.Join(parent, stored)
}
