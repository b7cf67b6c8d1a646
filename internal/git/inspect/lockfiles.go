package inspect

import (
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
	for dir := workspace; paths.Inside(dir, top); {
		dir = filepath.Dir(dir)
		for manifest, names := range lockfiles {
			for _, name := range names {
				if paths.Exists(filepath.Join(dir, manifest)) {
					found = append(found, filepath.Join(dir, name))
				}
			}
		}
	}
	slices.Sort(found)
	return found
}
