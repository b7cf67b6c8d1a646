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

// route is where a path leads, as far as it exists, and the links on the way.
type route struct {
	// path is empty for a relative path or a loop.
	path  string
	links []string
}

// tracer remembers what it has found at each name in each directory. A plan
// traces hundreds of paths, most of them missing, through the same few directories.
type tracer map[[2]string]sight

// sight is what is at a path: a link if it has a target.
type sight struct {
	path, target string
	missing      bool
}

func (t tracer) look(dir sight, name string) sight {
	key := [2]string{dir.path, name}
	seen, known := t[key]
	if known {
		return seen
	}
	seen = sight{path: filepath.Join(dir.path, name), missing: dir.missing && name != ".."}
	if !seen.missing {
		target, err := os.Readlink(seen.path)
		seen.target, seen.missing = target, errors.Is(err, fs.ErrNotExist)
	}
	t[key] = seen
	return seen
}

func trace(path string) route { return tracer{}.trace(path) }

func (t tracer) trace(path string) route {
	if !filepath.IsAbs(path) {
		return route{}
	}
	var links []string
	at := sight{path: "/"}
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := t.look(at, name)
		if next.target == "" {
			at = next
			continue
		}
		links = append(links, next.path)
		if len(links) > maxLinks {
			return route{}
		}
		rest = next.target + "/" + rest
		if filepath.IsAbs(next.target) {
			at = sight{path: "/"}
		}
	}
	return route{path: at.path, links: links}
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
