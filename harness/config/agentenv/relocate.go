package agentenv

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/match"
)

// Relocate moves into a clone each path in env that leads into its checkout, so that no program is run or imported from there.
// Editable is the checkout's directories that a Python outside it imports from, and that must be found in the clone first.
func Relocate(env map[string]string, checkout, clone string, editable []string) map[string]string {
	moved := maps.Clone(env)
	for name, value := range env {
		entries := strings.Split(value, string(filepath.ListSeparator))
		for i, entry := range entries {
			if !filepath.IsAbs(entry) || name == "HOME" || name == "USERPROFILE" {
				continue
			}
			for _, spelling := range []string{paths.Resolved(entry), filepath.Clean(entry)} {
				if rest, err := filepath.Rel(checkout, spelling); err == nil && paths.Within(spelling, checkout) {
					entries[i] = filepath.Join(clone, rest)
				}
			}
		}
		moved[name] = strings.Join(entries, string(filepath.ListSeparator))
	}
	for _, dir := range slices.Backward(editable) {
		moved["PYTHONPATH"] = strings.TrimSuffix(filepath.Join(clone, dir)+string(filepath.ListSeparator)+moved["PYTHONPATH"], string(filepath.ListSeparator))
	}
	return moved
}

var (
	mappedPackage = match.Regexp(`'(\w+)': '([^']+)'`)
	pythonSites   = []string{"lib/python*/site-packages", "Lib/site-packages"}
)

// EditableInstalls lists the directories of a checkout, relative to its top, that the Pythons which env or the programs lead to
// import from. One that is itself in the checkout does not count.
func EditableInstalls(env map[string]string, programs []string, checkout string) (dirs []string) {
	prefixes := []string{env["VIRTUAL_ENV"], env["CONDA_PREFIX"], paths.Below(env["HOME"], ".local")}
	for _, name := range []string{"python", "python3", "pytest"} {
		if program, err := proc.LookPath(name, env["PATH"]); err == nil {
			programs = append(programs, program)
		}
	}
	for _, program := range programs {
		prefixes = append(prefixes, filepath.Dir(program), filepath.Dir(filepath.Dir(program)))
	}
	for _, prefix := range prefixes {
		if !filepath.IsAbs(prefix) || paths.Within(paths.Resolved(prefix), checkout) {
			continue
		}
		for _, dir := range importedDirs(prefix) {
			if rest, err := filepath.Rel(checkout, paths.Resolved(dir)); err == nil && filepath.IsAbs(dir) && filepath.IsLocal(rest) {
				dirs = append(dirs, rest)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// importedDirs reads the three forms that an editable install takes.
func importedDirs(prefix string) (dirs []string) {
	for _, site := range pythonSites {
		for _, form := range []string{"*.pth", "*.egg-link", "__editable__*finder.py"} {
			files, _ := fs.Glob(os.DirFS(prefix), site+"/"+form) // The patterns are sound.
			for _, file := range files {
				text, _ := os.ReadFile(filepath.Join(prefix, file)) // Python, too, passes over one that it cannot read.
				for line := range strings.Lines(string(text)) {
					dirs = append(dirs, strings.TrimSpace(line))
					for _, mapped := range mappedPackage().FindAllStringSubmatch(line, -1) {
						dirs = append(dirs, filepath.Dir(strings.ReplaceAll(mapped[2], `\\`, `\`)))
					}
				}
			}
		}
	}
	return dirs
}
