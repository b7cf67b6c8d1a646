package policy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	globMarks = "*?["
	// dataVolume is where macOS shows the root's own directories a second time, by no link.
	dataVolume = "/System/Volumes/Data"
)

// toRooted writes an absolute path of any system as script.Abs does.
func toRooted(name string) string {
	if script.OnDrive(name) || strings.HasPrefix(name, `\\`) {
		return script.Abs("/", name, Cmd)
	}
	return script.Abs("/", name, Posix)
}

// toNative undoes toRooted, for a look at the disk.
func toNative(name string) string {
	if script.OnDrive(name) {
		return name[1:3] + "/" + strings.TrimPrefix(name[3:], "/")
	}
	return name
}

// nameMatches reports whether a shell's glob could give name. Letter case and
// the composition of accents are ignored, as some file systems do.
func nameMatches(glob, name string) bool {
	glob, name = norm.NFC.String(glob), norm.NFC.String(name)
	if strings.EqualFold(glob, name) || glob == "**" {
		return true
	}
	hiddenFromGlob := strings.HasPrefix(name, ".") && !strings.HasPrefix(glob, ".")
	if !strings.ContainsAny(glob, globMarks) || hiddenFromGlob {
		return false
	}
	matched, _ := path.Match(strings.ToLower(strings.ReplaceAll(glob, "[!", "[^")), strings.ToLower(name))
	return matched
}

// relate tells whether a glob could name dir or something in it, and whether it could name dir or something above it.
func relate(glob, dir string) (liesIn, holds bool) {
	if !path.IsAbs(glob) || !path.IsAbs(dir) {
		return false, false
	}
	for glob, dir = glob[1:], dir[1:]; glob != "" && dir != ""; {
		var pattern, name string
		pattern, glob, _ = strings.Cut(glob, "/")
		name, dir, _ = strings.Cut(dir, "/")
		if !nameMatches(pattern, name) {
			return false, false
		}
	}
	return dir == "", glob == ""
}

func liesIn(glob, dir string) bool {
	in, _ := relate(glob, dir)
	return in
}

func holds(glob, dir string) bool {
	_, above := relate(glob, dir)
	return above
}

// spellings gives a path as it is and, if that differs, with its links followed.
func (ev *evaluator) spellings(name string) []string {
	if target := ev.resolve(name); target != name {
		return []string{name, target}
	}
	return []string{name}
}

func (ev *evaluator) resolve(name string) string {
	const mostLevels, mostLinks = 64, 8
	if !path.IsAbs(name) || name == "/" || strings.Count(name, "/") > mostLevels || isSpecial(name) {
		return name
	}
	if target, ok := ev.links[name]; ok {
		return target
	}
	target := path.Join(ev.resolve(path.Dir(name)), path.Base(name))
	if strings.EqualFold(target, dataVolume) {
		return "/"
	}
	// Only Windows knows the long name for one such as APPDAT~1.
	if script.OnDrive(target) && strings.Contains(path.Base(target), "~") {
		if long, err := filepath.EvalSymlinks(toNative(target)); err == nil {
			target = toRooted(long)
		}
	}
	// A link is followed even if its target does not exist, since a write would create it.
	for range mostLinks {
		next, err := os.Readlink(toNative(target))
		if err != nil || isSpecial(target) {
			break
		}
		target = script.Abs(path.Dir(target), next, Posix)
		if dir, err := paths.Resolve(toNative(path.Dir(target))); err == nil {
			target = path.Join(toRooted(dir), path.Base(target))
		}
	}
	ev.links[name] = target
	return target
}

// isSpecial is true where links lead to vigil's own files rather than the agent's.
func isSpecial(name string) bool {
	return strings.HasPrefix(name, "/dev/") || strings.HasPrefix(name, "/proc/")
}

// throughLinks sets where each effect really lands. Removing a link leaves its target alone.
func (ev *evaluator) throughLinks(effects []effect) []effect {
	for i, e := range effects {
		if e.how >= removes && !e.slash {
			effects[i].real = path.Join(ev.resolve(path.Dir(e.path)), path.Base(e.path))
		} else {
			effects[i].real = ev.resolve(e.path)
		}
	}
	return effects
}

// touches reports whether one spelling of an effect's path lies in dir or, for an effect on a whole tree, above it.
func (e effect) touches(spelling, dir string) bool {
	in, above := relate(spelling, dir)
	return in || (above && e.onTree())
}

// reaches is touches for every spelling of both paths.
func (ev *evaluator) reaches(e effect, dir string) bool {
	for _, dir := range ev.spellings(dir) {
		for _, name := range e.spellings() {
			if e.touches(name, dir) {
				return true
			}
		}
	}
	return false
}

// matches lists the files that a glob in a path's last part gives now.
func (ev *evaluator) matches(name string) (found []string) {
	dir, glob := path.Split(name)
	if !path.IsAbs(name) || !strings.ContainsAny(glob, globMarks) {
		return nil
	}
	if listed, ok := ev.listings[name]; ok {
		return listed
	}
	// A directory that cannot be listed gives the shell nothing either.
	entries, _ := os.ReadDir(toNative(dir))
	for _, entry := range entries {
		if nameMatches(glob, entry.Name()) {
			found = append(found, dir+entry.Name())
		}
	}
	ev.listings[name] = found
	return found
}

// homes lists the user's home, and anyone else's that a path lies in.
func (ev *evaluator) homes(name string) []string {
	homes := ev.spellings(ev.Home)
	parts := strings.SplitN(strings.ToLower(name), "/", 5)
	depth := 0
	switch {
	case len(parts) > 1 && parts[1] == "root":
		depth = 2
	case len(parts) > 2 && (parts[1] == "home" || parts[1] == "users"):
		depth = 3
	case len(parts) > 3 && isDrive(parts[1]) && parts[2] == "users":
		depth = 4
	}
	// A container may keep the workspace at /home/project.
	if other := strings.Join(parts[:depth], "/"); depth > 0 && !strings.EqualFold(other, ev.Workspace) {
		homes = append(homes, other)
	}
	return slices.Compact(homes)
}

func isDrive(name string) bool { return len(name) == 2 && name[1] == ':' }
