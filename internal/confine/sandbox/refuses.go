package sandbox

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

// ownDescriptors lead somewhere else in each process.
var ownDescriptors = strings.Fields(`/dev/stdin /dev/stdout /dev/stderr /dev/fd /proc/self /proc/thread-self`)

// Refuses reports whether a path, which may be relative to the workspace, is out of the process's reach: it cannot be
// read, or a write to it would fail or be thrown away. Setting is the one that would allow it, and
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
	case path == "" || r.allows(path, write):
		return "", false
	case within(path, r.state) || withinAny(path, r.secluded) || (write && (withinAny(path, r.readOnly) || holdsAny(path, r.readOnly))):
		return "", true
	case write:
		return "[sandbox] writable", true
	}
	return "[sandbox] readable", true
}

func (r Ruleset) allows(path string, write bool) bool {
	if r.rules.View == nil {
		return slices.ContainsFunc(r.rules.Areas, func(a area) bool { return a.allows(path, write) })
	}
	switch in := r.places.at(path); {
	case write:
		return in.use == writable || (in.use == private && !r.hides(path)) || withinAny(path, devices)
	case in.use == private || (in.use == readOnly && in.source != ""):
		return !r.hides(path)
	default:
		return in.use != closed && (in.use != home || !r.hides(path))
	}
}

// hides reports a path in an emptied place that the user has, or vigil, and that the process cannot see.
func (r Ruleset) hides(path string) bool {
	if in := r.places.at(path); in.source != "" && paths.Exists(in.source+strings.TrimPrefix(path, in.path)) {
		return false
	}
	leadsToOpen := slices.ContainsFunc(r.places.pathsOf(settingsFile, readOnly, tool, cache, scratch, writable), func(open string) bool { return within(open, path) })
	return within(path, r.state) || (paths.Exists(path) && !leadsToOpen)
}

// RefusesSocket reports whether the process cannot connect to a Unix socket.
func (r Ruleset) RefusesSocket(path string) bool {
	in := r.places.at(resolve(path).path)
	isClosed := r.rules.View != nil || (r.rules.ABI >= abiSockets && !r.rules.OpenSockets)
	return isClosed && in.use != socket && (!in.connects || in.use == private || (in.byUser && !isNewer(path, processStart)))
}

// Filters reports whether the process reads a settings file without some of what it holds.
func (r Ruleset) Filters(path string) bool {
	path = resolve(path).path
	return r.places[path].use == settingsFile && !bytes.Equal(readSettings(path), inspect.ReadStart(path, false, maxSettings))
}

// Filtered lists the settings files that have lost a token.
func (r Ruleset) Filtered() []string {
	return slices.DeleteFunc(r.places.pathsOf(settingsFile), func(path string) bool { return !r.Filters(path) })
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

// Emptied lists the homes and temporary directories in which the process sees only what is opened to it.
func (r Ruleset) Emptied() []string { return r.places.pathsOf(home, private) }

// LeftByOpening names what a launch would add to the private /tmp, and leave there, to show a path of the user's /tmp. It is empty for nothing.
func (r Ruleset) LeftByOpening(path string) (left string) {
	in := r.places.at(path)
	for ; in.use == private && path != in.path; path = filepath.Dir(path) {
		if own := in.source + strings.TrimPrefix(path, in.path); !paths.Exists(own) {
			left = own
		}
	}
	return left
}
