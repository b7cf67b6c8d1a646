package sandbox

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

// A package manager installs at the root of a monorepo, whichever package it is run in. So a workspace that is
// one package may write the dependency directories and the lockfiles around it, and nothing else there.

// manifests maps a file that can make a directory such a root to the directories that its tools install into.
var manifests = map[string][]string{
	"package.json": {"node_modules"}, ".yarnrc.yml": {".yarn/cache", ".yarn/unplugged"}, "uv.lock": {".venv"}, "Cargo.toml": {"target"},
}

// above lists the directories from the workspace's parent up to the top of the checkout.
func above(top, workspace string) (dirs []string) {
	for dir := workspace; dir != top && within(dir, top); dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}

// installDirs lists the dependency directories around a workspace, whether or not they exist yet.
func installDirs(top, workspace string) (found []string) {
	for _, dir := range above(top, workspace) {
		for manifest, names := range manifests {
			for _, name := range names {
				if paths.Exists(filepath.Join(dir, manifest)) {
					found = append(found, filepath.Join(dir, name))
				}
			}
		}
		if !paths.Exists(filepath.Join(dir, "package.json")) {
			continue
		}
		// The other packages have dependencies of their own.
		for _, pattern := range []string{"*/package.json", "*/*/package.json"} {
			others, _ := fs.Glob(os.DirFS(dir), pattern)
			for _, other := range others {
				own := filepath.Join(dir, filepath.Dir(other))
				if !strings.Contains(other, "node_modules/") && !within(own, workspace) && (paths.Exists(own+"/node_modules") || paths.Exists(dir+"/pnpm-workspace.yaml")) {
					found = append(found, own+"/node_modules")
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// openMonorepo opens the rest of the checkout, given how the workspace may be used.
func (p *planner) openMonorepo(how use) {
	if p.View {
		p.Variables["GIT_DISCOVERY_ACROSS_FILESYSTEM"] = "1" // The workspace is a mount of its own.
	}
	// Lockfiles are replaced by renaming, which takes a directory that can be written.
	if p.View && how != readOnly {
		p.places.put(placeOf(p.top, scratch))
	} else {
		p.places.put(placeOf(p.top, readOnly))
	}
	if how != writable {
		return
	}
	for _, dir := range installDirs(p.top, p.workspace) {
		if installed := placeOf(dir, writable); installed.path == dir {
			installed.connects = true
			p.places.put(installed)
			p.rules.Make = append(p.rules.Make, rawPath(dir))
		}
	}
	for _, file := range inspect.Lockfiles(p.top, p.workspace) {
		if lockfile := placeOf(file, writable); p.View {
			p.lockfiles = append(p.lockfiles, file)
		} else if lockfile.path == file {
			p.places.put(lockfile)
		}
	}
}

// Finish is for when the process has ended. It copies the lockfiles that it wrote above the workspace to their places.
func (r Ruleset) Finish() error {
	for _, file := range r.lockfiles {
		top := r.places.at(file)
		written := inspect.ReadStart(filepath.Join(r.scratchLayer(top.path), upperDir, strings.TrimPrefix(file, top.path)), false, math.MaxInt32)
		if len(written) == 0 || bytes.Equal(written, inspect.ReadStart(file, false, math.MaxInt32)) {
			continue
		}
		if err := nofollow.ReplaceFile(file, written); err != nil {
			return fmt.Errorf("save %s: %w", file, err)
		}
	}
	return nil
}
