package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// use is what a process can do with a place, and with all below it that is in no other place.
type use int

const (
	// system is what no place covers. It can be read.
	system use = iota
	// closed cannot be read.
	closed
	// home is closed too, but a view has an empty one of the run's own there.
	home
	// private is a directory of the run's own, which a view shows under another name.
	private
	// settingsFile is read without its tokens.
	settingsFile
	readOnly
	// tool is read. In a view it can be written too, and that goes to a layer.
	tool
	// cache is a tool's place for which, with no view, the project has one of its own.
	cache
	// scratch is a tool's place where writes last for one process only.
	scratch
	writable
	// socket can be connected to, as can any socket in it.
	socket
)

// place is a file or directory with its use.
type place struct {
	resolvedPath
	// named is the path by which it was asked for.
	named string
	use   use
	// source is the directory that a view shows in its place, if that is another.
	source string
	// seed is the parts of a cache that a project's own one starts with.
	seed []string
	// connects opens the sockets in a place that is not only for those. Landlock moves no file from a place without it to one with.
	connects bool
	// byUser marks one from [sandbox] writable. There only the sockets that are newer than this process are open.
	byUser bool
}

func (u use) isEmptied() bool { return u == closed || u == home || u == private }

func (u use) isLayered() bool { return u == tool || u == cache || u == scratch }

// places has at most one for each path.
type places map[string]place

// put replaces any earlier use of the same path.
func (ps places) put(p place) {
	if p.path != "" {
		ps[p.path] = p
	}
}

// at is the innermost place that holds path.
func (ps places) at(path string) place {
	for ; ; path = filepath.Dir(path) {
		if p, found := ps[path]; found || path == filepath.Dir(path) {
			return p
		}
	}
}

// above is the innermost place that holds path, other than its own.
func (ps places) above(path string) place { return ps.at(filepath.Dir(path)) }

// sorted has each place before those inside it.
func (ps places) sorted() []place {
	return slices.SortedFunc(maps.Values(ps), func(a, b place) int { return strings.Compare(a.path, b.path) })
}

func (ps places) pathsOf(uses ...use) (found []string) {
	for _, p := range ps.sorted() {
		if slices.Contains(uses, p.use) {
			found = append(found, p.path)
		}
	}
	return found
}

func placeOf(path string, u use) place {
	return place{resolvedPath: resolve(path), named: filepath.Clean(path), use: u}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
