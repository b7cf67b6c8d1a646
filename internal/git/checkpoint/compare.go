package checkpoint

import (
	"bytes"
	"context"
	"path"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/text/glob"
)

// IgnoredChanges is how the ignored files differ from the inventory. Each list has its most telling paths first.
type IgnoredChanges struct {
	// Made, Changed and Deleted are files outside caches and dependency directories.
	Made, Changed, Deleted []string
	// Duplicates is those of Made that are only left out for having the content of an ignored file.
	Duplicates []string
	// ExcludesChanged is set if the repository's info/exclude has changed.
	ExcludesChanged bool

	was, now listing
}

// CompareIgnored compares what the latest snapshot left out with the inventory.
func (s *Store) CompareIgnored(ctx context.Context) (IgnoredChanges, error) {
	c := IgnoredChanges{was: s.inventory.Entries, ExcludesChanged: !bytes.Equal(s.excludes(), s.inventory.Excludes)}
	err := s.withWorktree(func(tree *worktree) (err error) {
		if c.now, err = s.listLatest(ctx, tree); err != nil {
			return err
		}
		for _, name := range c.now.sortedPaths() {
			now := c.now[name]
			switch was, existed := c.was[name]; {
			case !existed && (now.isFile() || now.Purpose == crowded):
				c.Made = append(c.Made, name)
				if _, isCopy := s.duplicates.Load(name); isCopy {
					c.Duplicates = append(c.Duplicates, name)
				}
			case existed && (was.isFile() || now.isFile()) && !s.isUnchanged(ctx, tree, name, now):
				c.Changed = append(c.Changed, name)
			}
		}
		for _, name := range c.was.sortedPaths() {
			_, listed := c.now[name]
			if was := c.was[name]; !listed && (was.isFile() || was.Purpose == crowded) && !tree.has(name) {
				c.Deleted = append(c.Deleted, name)
			}
		}
		return ctx.Err()
	})
	c.Made, c.Changed, c.Deleted = mostTelling(c.Made, c.now), mostTelling(c.Changed, c.now), mostTelling(c.Deleted, c.was)
	return c, err
}

func (s *Store) isUnchanged(ctx context.Context, tree *worktree, name string, now entry) bool {
	was := s.inventory.Entries[name]
	switch {
	case was.Mode != now.Mode || was.Size != now.Size:
		return false
	case was.Copy == "":
		return was.Modified == now.Modified
	case was.Inode == now.Inode && was.Modified == now.Modified && was.Changed == now.Changed:
		return true
	}
	return s.isAsKept(ctx, tree, name)
}

// OfUser keeps those of the changed or deleted names that neither setup nor the checks make.
func (c IgnoredChanges) OfUser(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.was[name].BySetup || c.was[name].ByChecks })
}

// NotByChecks leaves out the names of the checks' own output.
func (c IgnoredChanges) NotByChecks(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return c.was[name].ByChecks })
}

// OnlyCopies names the changed and deleted files that live on only in their copies, build output aside.
func (c IgnoredChanges) OnlyCopies() []string {
	return slices.DeleteFunc(slices.Concat(c.Changed, c.Deleted), func(name string) bool {
		return c.was[name].Copy == "" || c.was.isMadeByTools(name)
	})
}

// Uncopied names the user's changed and deleted files that have no copy.
func (c IgnoredChanges) Uncopied() []string {
	return slices.DeleteFunc(c.OfUser(slices.Concat(c.Changed, c.Deleted)), func(name string) bool { return c.was[name].Copy != "" })
}

// Matching names the ignored files that the patterns cover.
func (c IgnoredChanges) Matching(patterns glob.Patterns) []string {
	if len(patterns) == 0 {
		return nil
	}
	return slices.DeleteFunc(c.now.sortedPaths(), func(name string) bool {
		e := c.now[name]
		return (e.Mode == git.ModeDir && e.Purpose == ordinary) || !patterns.Match(name)
	})
}

// EditedDependencies lists the files that have been written since a time in dependency directories, those of a monorepo included.
func (s *Store) EditedDependencies(ctx context.Context, c IgnoredChanges, since time.Time) (edited []string, _ error) {
	err := s.withWorktree(func(tree *worktree) error {
		for _, name := range c.now.sortedPaths() {
			if c.now[name].Purpose != dependencies {
				continue
			}
			if parent, err := tree.openParent(name); err == nil {
				edited = append(edited, editedBelow(ctx, parent, name, since.UnixNano())...)
				parent.Close()
			}
		}
		return ctx.Err()
	})
	return mostTelling(append(edited, s.editedAround(ctx, since)...), nil), err
}

// Deliverable gives the swaps that take out of the workspace each ignored file that the run made, and put back each that
// it changed, but for those that count as outputs. Caches and dependency directories stay. For setup to run again,
// all goes that the user did not have. It also names what is left out.
func (c IgnoredChanges) Deliverable(isOutput func(name string) bool, forSetup bool) (swaps []Swap, leftOut []string) {
	stays, changed, changedTops := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, name := range c.Changed {
		changed[name] = true
	}
	for name, now := range c.now {
		was, existed := c.was[name]
		asFound := existed && !changed[name] && (!forSetup || !was.BySetup)
		// A cache in a directory that goes, goes with it.
		isShared := now.Purpose == dependencies || (now.Purpose == cache && name == now.Top)
		if asFound || isOutput(name) || (isShared && !forSetup) {
			for dir := name; dir != "." && !stays[dir]; dir = path.Dir(dir) {
				stays[dir] = true
			}
		}
	}
	goes := func(name string) bool {
		now, listed := c.now[name]
		return listed && !stays[name] && (forSetup || now.Purpose != cache)
	}
	for _, name := range c.now.sortedPaths() {
		if !goes(name) {
			continue
		}
		if now := c.now[name]; now.Mode != git.ModeDir || now.Purpose != ordinary {
			leftOut = append(leftOut, name)
		}
		if !goes(path.Dir(name)) {
			swaps, changedTops[c.now[name].Top] = append(swaps, Swap{Path: name, kept: c.was[name].Copy != ""}), true
		}
	}
	// Half of an old build is worse than all of it or none.
	for _, name := range c.Deleted {
		if was := c.was[name]; was.Copy != "" && changedTops[was.Top] && !isOutput(name) {
			swaps = append(swaps, Swap{Path: name, kept: true})
		}
	}
	if leftOut == nil {
		for _, swap := range swaps {
			leftOut = append(leftOut, swap.Path+"/")
		}
	}
	return swaps, mostTelling(leftOut, c.now)
}
