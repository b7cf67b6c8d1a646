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
}

// resolver remembers what it has found at each name in each directory. A plan
// resolves hundreds of paths, most of them missing, through the same few directories.
type resolver map[[2]string]pathInfo

// pathInfo is what is at a path: a link if it has a target.
type pathInfo struct {
	path, target string
	missing      bool
}

func (t resolver) stat(dir pathInfo, name string) pathInfo {
	key := [2]string{dir.path, name}
	seen, known := t[key]
	if known {
		return seen
	}
	seen = pathInfo{path: filepath.Join(dir.path, name), missing: dir.missing && name != ".."}
	if !seen.missing {
		target, err := os.Readlink(seen.path)
		seen.target, seen.missing = target, errors.Is(err, fs.ErrNotExist)
	}
	t[key] = seen
	return seen
}

func resolve(path string) resolvedPath { return resolver{}.resolve(path) }

func (t resolver) resolve(path string) resolvedPath {
	if !filepath.IsAbs(path) {
		return resolvedPath{}
	}
	var links []string
	at := pathInfo{path: "/"}
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := t.stat(at, name)
		if next.target == "" {
			at = next
			continue
		}
		links = append(links, next.path)
		if len(links) > maxLinks {
			return resolvedPath{}
		}
		rest = next.target + "/" + rest
		if filepath.IsAbs(next.target) {
			at = pathInfo{path: "/"}
		}
	}
	return resolvedPath{path: at.path, links: links}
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
