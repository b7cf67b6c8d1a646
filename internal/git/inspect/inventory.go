package inspect

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

// maxVisits bounds each kind of thing that an inventory follows.
const maxVisits = 512

// inventory lists the files of a checkout and its submodules that control what git does.
type inventory struct {
	workspace string
	// configs are parsed, files are not, and hooks are directories. Any may be missing.
	configs      []configFile
	files, hooks []string
	// gitmodules are tracked, so a change to one shows in the diff.
	gitmodules []configFile
	visited    map[string]bool
	// truncated means that a limit was reached.
	truncated bool
}

type configFile struct {
	path    string
	entries []entry
}

func newInventory(workspace string) *inventory {
	inv := &inventory{workspace: paths.Resolved(workspace), visited: map[string]bool{}}
	inv.addCheckout(Root(inv.workspace))
	return inv
}

// name is relative for what lies in the workspace.
func (inv *inventory) name(path string) string {
	if rel, err := filepath.Rel(inv.workspace, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

func (inv *inventory) firstVisit(dir string) bool {
	if inv.visited[dir] {
		return false
	}
	if len(inv.visited) >= maxVisits {
		inv.truncated = true
		return false
	}
	inv.visited[dir] = true
	return true
}

func (inv *inventory) addCheckout(root string) {
	if !inv.firstVisit(root) {
		return
	}
	inv.files = append(inv.files, filepath.Join(root, ".git"))
	dir := gitDir(root)
	if dir == "" {
		return
	}
	inv.addRepository(dir, root)
	declared := configFile{path: filepath.Join(root, ".gitmodules")}
	declared.entries = readConfig(declared.path)
	inv.gitmodules = append(inv.gitmodules, declared)
	for _, e := range declared.entries {
		if e.is("submodule", "path") && filepath.IsLocal(e.value) {
			inv.addCheckout(filepath.Join(root, e.value))
		}
	}
	inv.addModules(filepath.Join(dir, "modules"))
}

func (inv *inventory) addRepository(dir, root string) {
	if !inv.firstVisit(dir) {
		return
	}
	common := commonDir(dir)
	inv.hooks = append(inv.hooks, filepath.Join(common, "hooks"))
	inv.files = append(inv.files, filepath.Join(common, "info"), filepath.Join(common, "info", "attributes"))
	inv.addConfig(filepath.Join(common, "config"), root)
	worktrees := []string{dir, common}
	for _, name := range inv.subdirectories(filepath.Join(common, "worktrees")) {
		worktrees = append(worktrees, filepath.Join(common, "worktrees", name))
	}
	for _, worktree := range worktrees {
		inv.addConfig(filepath.Join(worktree, "config.worktree"), root)
		if worktree == dir || worktree == common {
			inv.files = append(inv.files, filepath.Join(worktree, "commondir"))
		}
	}
}

// addModules adds the submodules that are not checked out. Their names may have slashes.
func (inv *inventory) addModules(dir string) {
	for _, name := range inv.subdirectories(dir) {
		below := filepath.Join(dir, name)
		switch {
		case inv.visited[below]:
		case paths.Exists(filepath.Join(below, "HEAD")):
			inv.addRepository(below, cmp.Or(workTree(below), below))
			inv.addModules(filepath.Join(below, "modules"))
		case inv.firstVisit(below):
			inv.addModules(below)
		}
	}
}

func (inv *inventory) subdirectories(dir string) (names []string) {
	entries, tooMany := list(dir, maxVisits)
	inv.truncated = inv.truncated || tooMany
	for _, e := range entries {
		if e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names
}

// addConfig adds path and every file that it includes, whatever the condition.
func (inv *inventory) addConfig(path, root string) {
	if !paths.Exists(path) || slices.ContainsFunc(inv.configs, func(c configFile) bool { return c.path == path }) {
		return
	}
	if len(inv.configs) >= maxVisits {
		inv.truncated = true
		return
	}
	entries := readConfig(path)
	inv.configs = append(inv.configs, configFile{path, entries})
	if target := paths.Resolved(path); target != path && paths.Within(target, inv.workspace) {
		inv.addConfig(target, root)
	}
	for _, e := range entries {
		switch {
		case e.value == "" || strings.HasPrefix(e.value, "~"):
		case e.is("include", "path") || e.is("includeif", "path"):
			inv.addConfig(Absolute(filepath.Dir(path), e.value), root)
		case e.is("core", "hookspath") && len(inv.hooks) >= maxVisits:
			inv.truncated = true
		case e.is("core", "hookspath"):
			inv.hooks = append(inv.hooks, Absolute(root, e.value))
		}
	}
}
