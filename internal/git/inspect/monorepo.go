package inspect

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/sys/paths"
)

// lockfiles maps a manifest to the files that installing from it may write beside it.
var lockfiles = map[string][]string{
	"package.json":   strings.Fields(`package-lock.json pnpm-lock.yaml yarn.lock bun.lock .pnp.cjs .pnp.loader.mjs`),
	"pyproject.toml": {"uv.lock"}, "Cargo.toml": {"Cargo.lock"}, "go.work": {"go.work.sum"},
}

// Lockfiles lists those that a package manager may write above a workspace, up to the top of its checkout. They need not exist.
func Lockfiles(top, workspace string) (found []string) {
	for _, dir := range above(top, workspace) {
		found = append(found, besideManifests(dir, lockfiles)...)
	}
	slices.Sort(found)
	return found
}

// installedInto maps a file that can make a directory the root of a monorepo to the directories that its tools install into.
var installedInto = map[string][]string{
	"package.json": {"node_modules"}, ".yarnrc.yml": {".yarn/cache", ".yarn/unplugged"}, "uv.lock": {".venv"}, "Cargo.toml": {"target"},
}

// above lists the directories from the workspace's parent up to the top of the checkout.
func above(top, workspace string) (dirs []string) {
	for dir := workspace; dir != top && paths.Within(dir, top); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}

// besideManifests gives the paths that a table has for the manifests in a directory.
func besideManifests(dir string, table map[string][]string) (found []string) {
	for manifest, names := range table {
		if !paths.Exists(filepath.Join(dir, manifest)) {
			continue
		}
		for _, name := range names {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}

// InstallDirs lists the dependency directories around a workspace, whether or not they exist yet.
func InstallDirs(top, workspace string) (found []string) {
	for _, dir := range above(top, workspace) {
		found = append(found, besideManifests(dir, installedInto)...)
		if !paths.Exists(filepath.Join(dir, "package.json")) {
			continue
		}
		// The other packages have dependencies of their own.
		for _, pattern := range []string{"*/package.json", "*/*/package.json"} {
			others, _ := fs.Glob(os.DirFS(dir), pattern)
			for _, other := range others {
				own := filepath.Join(dir, filepath.Dir(other))
				if !strings.Contains(other, "node_modules/") && !paths.Within(own, workspace) && (paths.Exists(filepath.Join(own, "node_modules")) || paths.Exists(filepath.Join(dir, "pnpm-workspace.yaml"))) {
					found = append(found, filepath.Join(own, "node_modules"))
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
