package checkpoint

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
)

const (
	gitEntry      = ".git"
	ignoreFile    = ".gitignore"
	maxIgnoreFile = 16 << 20
)

// scope is the ignore rules in force in one directory. Its paths are absolute; those of directories end in a slash.
type scope struct {
	store    *Store
	repo     *repository // the innermost one, if any
	lists    []patternList
	foldCase bool
	ignored  bool // the directory itself is ignored, and so is all in it
}

// patternList is one ignore file. Later lists, like later patterns, outrank earlier ones.
type patternList struct {
	dir      string
	patterns []pattern
}

// outerScope returns the rules that reach the workspace from above it.
func (s *Store) outerScope(ctx context.Context, workspace string) scope {
	own := scope{store: s}
	// Git needs some repository in which to read the user's settings, and the store will do.
	standIn := inspect.Repository{Root: workspace, GitDir: s.dir}
	repo, found := inspect.Find(workspace)
	if found && withSlash(repo.Root) == workspace {
		return own
	}
	if !found {
		return own.withUserRules(ctx, standIn)
	}
	outer, dir := own, withSlash(repo.Root)
	for name := range strings.SplitSeq(strings.TrimSuffix(workspace[len(dir):], "/"), "/") {
		outer = outer.enter(ctx, dir, anyEntry)
		outer.ignored = outer.ignores(dir+name, name, true)
		dir += name + "/"
	}
	// An outer repository that ignores the workspace, or that tracks nothing in it and would ignore any new file, is
	// not the project's: its rules would leave nothing to capture.
	const unusualName = "vigil~probe"
	foreign := outer.ignored
	if !foreign && outer.repo != nil && outer.ignores(workspace+unusualName, unusualName, false) {
		tracked, _ := outer.repo.tracks(ctx, strings.TrimSuffix(workspace, "/")) // In doubt, capture more.
		foreign = !tracked
	}
	if foreign {
		own.repo = outer.repo
		return own.withUserRules(ctx, standIn)
	}
	return outer
}

func anyEntry(string) bool { return true }

// enter returns the scope inside dir. mayHold saves looking for entries that a listing has ruled out.
func (sc scope) enter(ctx context.Context, dir string, mayHold func(name string) bool) scope {
	if mayHold(gitEntry) {
		// As in git, no rule from outside reaches into a repository.
		if repo, found := inspect.At(dir); found {
			sc = scope{store: sc.store, repo: &repository{Repository: repo, top: dir, store: sc.store, outer: sc.repo}}
			sc = sc.withUserRules(ctx, repo).with(dir, filepath.Join(repo.CommonDir, "info", "exclude"), true)
			sc.repo.foldCase = sc.foldCase
		}
	}
	if mayHold(ignoreFile) {
		sc = sc.with(dir, dir+ignoreFile, false)
	}
	return sc
}

func (sc scope) withUserRules(ctx context.Context, repo inspect.Repository) scope {
	settings := sc.store.ignoreSettings(ctx, repo)
	sc.foldCase = settings.foldCase
	return sc.with(withSlash(repo.Root), settings.excludesFile, true)
}

// with adds the rules of an ignore file. Git follows a link to one only outside the work tree.
func (sc scope) with(dir, file string, followLink bool) scope {
	patterns := parsePatterns(string(inspect.ReadStart(file, followLink, maxIgnoreFile)), sc.foldCase)
	if len(patterns) > 0 {
		sc.lists = append(slices.Clip(sc.lists), patternList{dir: dir, patterns: patterns})
	}
	return sc
}

// ignores reports whether the rules leave out an entry of the scope's directory, were it not tracked.
func (sc scope) ignores(path, name string, isDir bool) bool {
	if sc.ignored || alwaysIgnored[name] != ordinary || isOurs(name) {
		return true
	}
	for _, list := range slices.Backward(sc.lists) {
		for i := len(list.patterns) - 1; i >= 0; i-- {
			if p := &list.patterns[i]; p.matches(path[len(list.dir):], name, isDir) {
				return !p.negated
			}
		}
	}
	return false
}
