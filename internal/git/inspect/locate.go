// Package inspect inspects a git checkout that an agent may have tampered
// with. It only reads, runs no git, never blocks on a special file, and does a
// bounded amount of work.
package inspect

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

// maxRead is the most that is read of any one file.
const maxRead = 1 << 20

// Root is the top of the checkout that holds a workspace, or else the workspace.
// Like git, it passes over a .git directory that is no repository.
func Root(workspace string) string {
	workspace = paths.Resolved(workspace)
	for dir := workspace; ; dir = filepath.Dir(dir) {
		marker := filepath.Join(dir, ".git")
		if info, err := os.Stat(marker); err == nil && (!info.IsDir() || paths.Exists(filepath.Join(marker, "HEAD"))) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return workspace
		}
	}
}

// Store is the directory that commits in the checkout at root write to, or
// empty. Anyone who can write the checkout can make its .git name any place, so
// a directory elsewhere counts only if it names the checkout in return.
func Store(root string) string {
	marker, dir := filepath.Join(root, ".git"), gitDir(root)
	if dir == "" || dir == marker {
		return dir
	}
	// Links in the answering path are not followed: one could be planted where an
	// old worktree of another repository used to be.
	if pathIn(filepath.Join(dir, "gitdir"), "") == marker {
		// Git's layout decides, since the commondir file can be rewritten as well.
		common := filepath.Dir(filepath.Dir(dir))
		if filepath.Base(filepath.Dir(dir)) == "worktrees" && isRepository(common) {
			return common
		}
	}
	if isRepository(dir) && workTree(dir) == root {
		return dir
	}
	return ""
}

// gitDir is where git would look, whoever says so.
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
				root = from(dir, e.value)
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
	return from(filepath.Dir(file), path)
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// read gives the start of a regular file, and nothing for anything else.
func read(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxRead)) // what could be read is all there is to judge
	return content
}

// list gives up to limit entries of a directory, or none if it has more.
func list(dir string, limit int) (entries []os.DirEntry, tooMany bool) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil, false
	}
	file, err := open(dir)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	if entries, _ = file.ReadDir(limit + 1); len(entries) > limit {
		return nil, true
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, false
}
