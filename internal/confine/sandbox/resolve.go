package sandbox

import (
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

func resolve(path string) resolvedPath {
	if !filepath.IsAbs(path) {
		return resolvedPath{}
	}
	var links []string
	at := "/"
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(at, name)
		target, err := os.Readlink(next)
		if err != nil {
			at = next
			continue
		}
		links, rest = append(links, next), target+"/"+rest
		if len(links) > maxLinks {
			return resolvedPath{}
		}
		if filepath.IsAbs(target) {
			at = "/"
		}
	}
	return resolvedPath{path: at, links: links}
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
