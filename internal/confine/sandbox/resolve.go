package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxLinks = 40

// resolvedPath is where a path leads, as far as it exists, and the links on the way.
type resolvedPath struct {
	// path is empty for a relative path or a loop.
	path  string
	links []string
	// missing means that nothing is there.
	missing bool
}

func resolve(path string) resolvedPath {
	if !filepath.IsAbs(path) {
		return resolvedPath{}
	}
	return resolvedPath{path: "/"}.below(path)
}

// below resolves a path that goes on from this one.
func (r resolvedPath) below(path string) resolvedPath {
	for rest := path; rest != "" && r.path != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		dir := r.path
		if r.path = filepath.Join(dir, name); r.path == dir || (r.missing && name != "..") {
			continue
		}
		target, err := os.Readlink(r.path)
		if r.missing = errors.Is(err, fs.ErrNotExist); err != nil {
			continue
		}
		r.links, r.path, rest = append(slices.Clip(r.links), r.path), dir, target+"/"+rest
		if len(r.links) > maxLinks {
			return resolvedPath{}
		}
		if filepath.IsAbs(target) {
			r.path = "/"
		}
	}
	return r
}

// within compares clean absolute paths. Nothing is within an empty one.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return within(path, dir) })
}

// below is empty, and so names nothing, unless dir is absolute.
func below(dir string, elem ...string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, filepath.Join(elem...))
}
