package inspect

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

// maxVisits bounds each kind of thing that a survey follows.
const maxVisits = 512

// survey is where a checkout and its submodules keep what steers git.
type survey struct {
	workspace string
	// configs are parsed, files are not, and hooks are directories. Any may be missing.
	configs      []configFile
	files, hooks []string
	// gitmodules are tracked, so a change to one shows in the diff.
	gitmodules []configFile
	visited    map[string]bool
	// cut means that a bound was reached.
	cut bool
}

type configFile struct {
	path    string
	entries []entry
}

func newSurvey(workspace string) *survey {
	s := &survey{workspace: paths.Resolved(workspace), visited: map[string]bool{}}
	s.checkout(Root(s.workspace))
	return s
}

// name is relative for what lies in the workspace.
func (s *survey) name(path string) string {
	if rel, err := filepath.Rel(s.workspace, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

func (s *survey) firstVisit(dir string) bool {
	if s.visited[dir] {
		return false
	}
	if len(s.visited) >= maxVisits {
		s.cut = true
		return false
	}
	s.visited[dir] = true
	return true
}

func (s *survey) checkout(root string) {
	if !s.firstVisit(root) {
		return
	}
	s.files = append(s.files, filepath.Join(root, ".git"))
	dir := gitDir(root)
	if dir == "" {
		return
	}
	s.repository(dir, root)
	declared := configFile{path: filepath.Join(root, ".gitmodules")}
	declared.entries = readConfig(declared.path)
	s.gitmodules = append(s.gitmodules, declared)
	for _, e := range declared.entries {
		if e.is("submodule", "path") && filepath.IsLocal(e.value) {
			s.checkout(filepath.Join(root, e.value))
		}
	}
	s.modules(filepath.Join(dir, "modules"))
}

func (s *survey) repository(dir, root string) {
	if !s.firstVisit(dir) {
		return
	}
	common := commonDir(dir)
	s.hooks = append(s.hooks, filepath.Join(common, "hooks"))
	s.files = append(s.files, filepath.Join(common, "info"), filepath.Join(common, "info", "attributes"))
	s.config(filepath.Join(common, "config"), root)
	worktrees := []string{dir, common}
	for _, name := range s.subdirectories(filepath.Join(common, "worktrees")) {
		worktrees = append(worktrees, filepath.Join(common, "worktrees", name))
	}
	for _, worktree := range worktrees {
		s.config(filepath.Join(worktree, "config.worktree"), root)
		if worktree == dir || worktree == common {
			s.files = append(s.files, filepath.Join(worktree, "commondir"))
		}
	}
}

// modules finds the submodules that are not checked out. Their names may have slashes.
func (s *survey) modules(dir string) {
	for _, name := range s.subdirectories(dir) {
		switch below := filepath.Join(dir, name); {
		case s.visited[below]:
		case paths.Exists(filepath.Join(below, "HEAD")):
			s.repository(below, cmp.Or(workTree(below), below))
			s.modules(filepath.Join(below, "modules"))
		case s.firstVisit(below):
			s.modules(below)
		}
	}
}

func (s *survey) subdirectories(dir string) (names []string) {
	entries, tooMany := list(dir, maxVisits)
	s.cut = s.cut || tooMany
	for _, e := range entries {
		if e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names
}

// config takes in every file that path includes, whatever the condition.
func (s *survey) config(path, root string) {
	if !paths.Exists(path) || slices.ContainsFunc(s.configs, func(c configFile) bool { return c.path == path }) {
		return
	}
	if len(s.configs) >= maxVisits {
		s.cut = true
		return
	}
	entries := readConfig(path)
	s.configs = append(s.configs, configFile{path, entries})
	if target := paths.Resolved(path); target != path && paths.Within(target, s.workspace) {
		s.config(target, root)
	}
	for _, e := range entries {
		switch {
		case e.value == "" || strings.HasPrefix(e.value, "~"):
		case e.is("include", "path") || e.is("includeif", "path"):
			s.config(Absolute(filepath.Dir(path), e.value), root)
		case e.is("core", "hookspath") && len(s.hooks) >= maxVisits:
			s.cut = true
		case e.is("core", "hookspath"):
			s.hooks = append(s.hooks, Absolute(root, e.value))
		}
	}
}
