// Package inspect finds a directory's repository, and inspects a checkout that
// an agent may have tampered with. It only reads, runs no git, never blocks on a
// special file, and does a bounded amount of work.
package inspect

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

// Repository says where a checkout keeps git's files.
type Repository struct {
	// Root is the top of the checkout.
	Root string
	// GitDir holds HEAD and the index. CommonDir holds the objects and refs, and differs only in a linked worktree.
	GitDir, CommonDir string
}

// Root returns the top of the checkout that holds dir, or else dir, which must have no links in it. Like git, it passes
// over a .git directory that is no repository, such as a CLI's sandbox leaves behind, and stops at any .git file.
func Root(dir string) string {
	for root, below := dir, ""; root != below; root, below = filepath.Dir(root), root {
		dotGit := filepath.Join(root, ".git")
		info, err := os.Stat(dotGit)
		if err == nil && (!info.IsDir() || paths.Exists(filepath.Join(dotGit, "HEAD"))) {
			return root
		}
	}
	return dir
}

// Find returns the innermost repository that holds dir, passing over any that is broken.
func Find(dir string) (Repository, bool) {
	repo, found := At(dir)
	if parent := filepath.Dir(dir); !found && parent != dir {
		return Find(parent)
	}
	return repo, found
}

// At returns the repository that git would use for a checkout whose top is root.
// An agent can make that any repository at all, so use Verified to decide what may be written.
func At(root string) (Repository, bool) {
	dir := gitDir(root)
	if dir == "" || !paths.Exists(filepath.Join(dir, "HEAD")) {
		return Repository{}, false
	}
	repo := Repository{Root: filepath.Clean(root), GitDir: dir, CommonDir: commonDir(dir)}
	_, err := os.Stat(filepath.Join(repo.CommonDir, "objects"))
	return repo, err == nil
}

// Verified returns the repository that belongs to the checkout at root, or else the zero Repository. Anyone who can
// write the checkout can make its .git name any place, so a directory elsewhere counts only if it names the checkout too.
func Verified(root string) Repository {
	dotGit, dir := filepath.Join(root, ".git"), gitDir(root)
	// Links in the path that points back are not followed: one could be planted where an old worktree of another
	// repository used to be. The commondir file could be rewritten too, so git's layout says where that is.
	parent := filepath.Dir(dir)
	switch {
	case dir == "":
	case dir == dotGit:
		return Repository{Root: root, GitDir: dir, CommonDir: dir}
	case filepath.Base(parent) == "worktrees" && pathIn(filepath.Join(dir, "gitdir"), "") == dotGit && isRepository(filepath.Dir(parent)):
		return Repository{Root: root, GitDir: dir, CommonDir: filepath.Dir(parent)}
	case isRepository(dir) && workTree(dir) == root: // a submodule
		return Repository{Root: root, GitDir: dir, CommonDir: dir}
	}
	return Repository{}
}

// gitDir is the directory that root's .git is or names, unverified. It is empty if there is none.
func gitDir(root string) string {
	dir := paths.Resolved(filepath.Join(root, ".git"))
	if named := pathIn(dir, "gitdir: "); named != "" {
		dir = paths.Resolved(named)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	return dir
}

func commonDir(dir string) string {
	if named := pathIn(filepath.Join(dir, "commondir"), ""); named != "" {
		return paths.Resolved(named)
	}
	return dir
}

// workTree is the checkout that a submodule's git directory names.
func workTree(dir string) (root string) {
	for _, name := range configNames {
		for _, e := range readConfig(filepath.Join(dir, name)) {
			if e.is("core", "worktree") {
				root = Absolute(dir, e.value)
			}
		}
	}
	return root
}

func isRepository(dir string) bool {
	return paths.Exists(filepath.Join(dir, "HEAD")) && paths.Exists(filepath.Join(dir, "objects")) && paths.Exists(filepath.Join(dir, "refs"))
}

// pathIn reads a file that holds one path after a prefix.
func pathIn(file, prefix string) string {
	path, ok := strings.CutPrefix(strings.TrimRight(string(read(file)), "\r\n"), prefix)
	if !ok || path == "" {
		return ""
	}
	return Absolute(filepath.Dir(file), path)
}

// Absolute resolves a path that one of git's files gives relative to dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Head is the content of the HEAD file of the repository that holds dir, which changes with each switch of branch.
func Head(dir string) string {
	repo, found := Find(dir)
	if !found {
		return ""
	}
	return string(read(filepath.Join(repo.GitDir, "HEAD")))
}
