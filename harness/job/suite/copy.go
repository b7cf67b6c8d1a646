package suite

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
)

// Copy says how to make a scratch copy of the workspace, with other files in place of its own.
type Copy struct {
	Store *checkpoint.Store
	// Extract writes the files, given the directories that stand for the top of the checkout and for the workspace.
	Extract func(top, workspace string) error
	// Whole means that Extract writes all of the checkout, and not only the workspace.
	Whole bool
	// ForSetup leaves the dependencies to the setup command.
	ForSetup bool
}

// InCopy gives use a Suite that works in a scratch copy. It can read the workspace, and write none of it.
func (u Suite) InCopy(ctx context.Context, c Copy, use func(Suite) error) error {
	top, err := u.run.FreshCopy()
	if err != nil {
		return err
	}
	defer func() { _ = u.run.RemoveCopy() }() // No agent can read what is left, and the next copy tries again.
	checkout := cmp.Or(u.Site.Repository, u.Site.Workspace)
	prefix, err := filepath.Rel(checkout, u.Site.Workspace)
	if err != nil {
		return err
	}
	workspace := filepath.Join(top, prefix)
	for _, step := range []func() error{
		func() error { return os.MkdirAll(workspace, 0o700) },
		func() error { return c.Extract(top, workspace) },
		func() error { return c.Store.Furnish(ctx, workspace, u.isOutput, c.ForSetup) },
		func() error { return checkpoint.LinkAround(checkout, filepath.ToSlash(prefix), top, !c.Whole) },
	} {
		if err := step(); err != nil {
			return fmt.Errorf("make a scratch copy of the workspace: %w", err)
		}
	}
	u.Site.Original, u.Site.Workspace, u.Site.Repository = checkout, workspace, top
	return use(u)
}

// Hidden runs the hidden checks on a tree. They run in a copy, so that nothing which they write is left for an agent to find.
func (u Suite) Hidden(ctx context.Context, store *checkpoint.Store, tree, files string) (results []state.CheckResult, _ error) {
	if len(u.Site.Settings.Proof.HiddenChecks) == 0 {
		return nil, nil
	}
	extract := func(_, workspace string) error { return store.Extract(ctx, tree, workspace) }
	err := u.InCopy(ctx, Copy{Store: store, Extract: extract}, func(u Suite) (err error) {
		results, err = u.HiddenHere(files)
		return err
	})
	return results, err
}

// HiddenHere lays the hidden files over a Suite's copy, and runs the hidden checks there.
func (u Suite) HiddenHere(files string) ([]state.CheckResult, error) {
	proof := u.Site.Settings.Proof
	if proof.HiddenFiles != "" {
		if err := checkpoint.LayOver(proof.HiddenFiles, u.Site.Workspace); err != nil {
			return nil, fmt.Errorf("copy the hidden files: %w", err)
		}
	}
	u.Site.Secluded = slices.DeleteFunc(slices.Clone(u.Site.Secluded), func(path string) bool { return path == proof.HiddenFiles })
	if proof.HiddenFiles != "" {
		u.Site.Settings.Sandbox.Readable = slices.Concat(u.Site.Settings.Sandbox.Readable, []string{proof.HiddenFiles})
	}
	return u.Run(files, state.HiddenCheck)
}
