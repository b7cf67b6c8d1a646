package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

// ownDescriptors lead somewhere else in each process.
var ownDescriptors = strings.Fields(`/dev/stdin /dev/stdout /dev/stderr /dev/fd /proc/self /proc/thread-self`)

// Refuses reports whether the kernel would refuse to read or write a path, which
// may be relative to the workspace. Setting is the one that would allow it, and
// is empty when none would: for vigil's state and a read-only workspace.
func (r Ruleset) Refuses(path string, write bool) (setting string, refused bool) {
	if !filepath.IsAbs(path) {
		path = r.workspace + "/" + path
	}
	if len(r.rules.Areas) == 0 || withinAny(filepath.Clean(path), ownDescriptors) {
		return "", false
	}
	path = resolve(path).path
	switch {
	case path == "" || slices.ContainsFunc(r.rules.Areas, func(a area) bool { return a.allows(path, write) }):
		return "", false
	case within(path, r.state) || (write && (withinAny(path, r.readOnly) || holdsAny(path, r.readOnly))):
		return "", true
	case write:
		return "[sandbox] writable", true
	}
	return "[sandbox] readable", true
}

func (a area) allows(path string, write bool) bool {
	hasRight := a.Read
	if write {
		hasRight = a.Write
	}
	if !hasRight || !within(path, string(a.Path)) {
		return false
	}
	holes := a.holes()
	if withinAny(path, holes) {
		return false
	}
	if !write || len(holes) == 0 {
		return true
	}
	// Nothing can be made in a split directory.
	for !paths.Exists(path) {
		path = filepath.Dir(path)
	}
	return !holdsAny(path, holes)
}

func (a area) holes() []string {
	holes := make([]string, len(a.Holes))
	for i, hole := range a.Holes {
		holes[i] = string(hole)
	}
	return holes
}
