package sandbox

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// A package manager installs at the root of a monorepo, whichever package it is run in. So a workspace that is
// one package may write the dependency directories and the lockfiles around it, and nothing else there.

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
	for _, dir := range inspect.InstallDirs(p.top, p.workspace) {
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
		written := inspect.ReadStart(filepath.Join(r.upperOf(top.path), strings.TrimPrefix(file, top.path)), false, math.MaxInt32)
		if len(written) == 0 || bytes.Equal(written, inspect.ReadStart(file, false, math.MaxInt32)) {
			continue
		}
		if err := nofollow.ReplaceFile(file, written); err != nil {
			return fmt.Errorf("save %s: %w", file, err)
		}
	}
	return nil
}
