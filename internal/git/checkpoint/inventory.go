package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"math"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

// An inventory is the ignored files that a run found, with copies of the user's own. It is kept beside the store and
// never in it, so that no diff, prompt or commit can be made from it. Snapshots leave out every file in it, whatever
// becomes of the ignore rules.
type inventory struct {
	Entries listing
	// Excludes is what the repository's info/exclude held.
	Excludes []byte
}

const (
	// keptDir holds the copies. Runs share the copy of a file that has not changed between them.
	keptDir = "kept"
	// runsDir has a directory for each run, with these files.
	runsDir       = "runs"
	inventoryFile = "ignored"
	beforeSetup   = "before-setup"
	maxKeptFiles  = 10_000
)

// RunDir is where a run keeps what goes with its checkpoints, given the directory that holds the store.
func RunDir(storeParent, run string) string { return path.Join(storeParent, runsDir, run) }

func (s *Store) beside(name string) string { return filepath.Join(filepath.Dir(s.dir), name) }

// save durably writes a value to a file beside the store.
func save(store, name string, value any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	return withDir(filepath.Dir(store), func(d *nofollow.Dir) error {
		if err := d.MkdirAll(path.Dir(name)); err != nil {
			return err
		}
		return d.WriteFile(name, data.Bytes())
	})
}

// load reads what save wrote, and reports whether there was any.
func load(store, name string, into any) (found bool, _ error) {
	err := withDir(filepath.Dir(store), func(d *nofollow.Dir) error {
		data, err := d.ReadFile(name, math.MaxInt64)
		if err != nil {
			return err
		}
		found = true
		if err := gob.NewDecoder(bytes.NewReader(data)).Decode(into); err != nil {
			return fmt.Errorf("%s is damaged: %w", filepath.Join(d.Path(), name), err)
		}
		return nil
	})
	return found, unlessMissing(err)
}

func (s *Store) runFile(name string) string { return path.Join(runsDir, s.opts.Run, name) }

func (s *Store) loadInventory() (err error) {
	if s.opts.Run != "" {
		s.hasInventory, err = load(s.dir, s.runFile(inventoryFile), &s.inventory)
	}
	if s.hasInventory && s.inventory.Entries == nil {
		s.inventory.Entries = listing{}
	}
	return err
}

// HasInventory reports whether KeepIgnored has been called for the run.
func (s *Store) HasInventory() bool { return s.hasInventory }

// StaysIgnored reports a path that was ignored when the run began, and that the operator has not let in since.
// A copy of such a file counts too.
func (s *Store) StaysIgnored(name string) bool {
	_, isCopy := s.duplicates.Load(name)
	return isCopy || atOrAbove(name, s.isPinned)
}

func (s *Store) isPinned(name string) bool {
	e, found := s.inventory.Entries[name]
	isPlainDir := e.Mode == git.ModeDir && e.Purpose == ordinary
	return found && !e.Skipped && !isPlainDir && !s.opts.Include.Match(name)
}

// listLatest lists what the latest snapshot left out.
func (s *Store) listLatest(ctx context.Context, tree *worktree) (listing, error) {
	if s.latest == nil {
		if _, err := s.Snapshot(ctx); err != nil {
			return nil, err
		}
	}
	return listIgnored(ctx, tree, s.latest.leftOut, s.latest.skipped, s.inventory.Entries)
}

// NoteBeforeSetup remembers which ignored paths there are, so that KeepIgnored can tell
// them from what setup makes. A second try at setup changes nothing.
func (s *Store) NoteBeforeSetup(ctx context.Context) error {
	if noted, err := load(s.dir, s.runFile(beforeSetup), new([]string)); noted || err != nil {
		return err
	}
	if _, err := s.Snapshot(ctx); err != nil {
		return err
	}
	return save(s.dir, s.runFile(beforeSetup), s.latest.leftOut)
}

// KeepIgnored takes the ignored files that the latest snapshot found, and that last changed within a period, to be
// the user's: it puts them in the inventory, and copies them, up to limit bytes in all.
func (s *Store) KeepIgnored(ctx context.Context, period state.Period, limit int64) error {
	var before []string
	hadSetup, err := load(s.dir, s.runFile(beforeSetup), &before)
	if err != nil {
		return err
	}
	return s.withWorktree(func(tree *worktree) error {
		now, err := s.listLatest(ctx, tree)
		if err != nil {
			return err
		}
		next := inventory{Entries: listing{}, Excludes: s.inventory.Excludes}
		maps.Copy(next.Entries, s.inventory.Entries)
		if !s.hasInventory {
			next.Excludes = s.excludes()
		}
		added := listing{}
		for name, e := range now {
			if period.Covers(time.Unix(0, e.Changed)) {
				_, wasThere := slices.BinarySearch(before, e.Top)
				e.BySetup = next.Entries[name].BySetup || (hadSetup && !s.hasInventory && !wasThere)
				added[name], next.Entries[name] = e, e
			}
		}
		if err := s.copyAll(ctx, tree, next.Entries, chooseCopies(added, next.Entries, limit)); err != nil {
			return err
		}
		if err := save(s.dir, s.runFile(inventoryFile), next); err != nil {
			return err
		}
		s.inventory, s.hasInventory, s.keptIDs = next, true, nil
		return nil
	})
}

// NoteWrittenByChecks takes the user's ignored files that have changed so far to be the checks' output. It is for the baseline.
func (s *Store) NoteWrittenByChecks(ctx context.Context) error {
	compared, err := s.CompareIgnored(ctx)
	if err != nil || len(compared.Changed) == 0 {
		return err
	}
	for _, name := range compared.Changed {
		e := s.inventory.Entries[name]
		e.ByChecks = true
		s.inventory.Entries[name] = e
	}
	return save(s.dir, s.runFile(inventoryFile), s.inventory)
}

// isMadeByTools reports an ignored file that is no person's work.
func (l listing) isMadeByTools(name string) bool {
	return l[name].ByChecks || l[name].BySetup || buildOutput().MatchString(name)
}

func (s *Store) excludes() []byte {
	repo, found := inspect.Find(paths.Resolved(s.opts.Workspace))
	if !found {
		return nil
	}
	return inspect.ReadStart(filepath.Join(repo.CommonDir, "info", "exclude"), true, maxIgnoreFile)
}

func (e entry) wantsCopy() bool { return e.isFile() && !e.BySetup && !e.Skipped }

// chooseCopies picks the files among added that there is room for beside the copies that all has. The smallest
// ignored paths come first, so that a large directory cannot crowd out a .env file, and build output last.
func chooseCopies(added, all listing, limit int64) (chosen []string) {
	const overhead = 4 << 10
	room, weight := maxKeptFiles, map[string]int64{}
	for name, e := range all {
		if e.Copy != "" {
			room, limit = room-1, limit-e.Size
		}
		weight[e.Top] += e.Size + overhead
		if buildOutput().MatchString(name) {
			weight[e.Top] |= 1 << 60
		}
	}
	names := added.sortedPaths()
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(weight[added[a].Top], weight[added[b].Top]), cmp.Compare(added[a].Size, added[b].Size))
	})
	for _, name := range names {
		if e := added[name]; e.wantsCopy() && room > 0 && e.Size <= limit {
			chosen, room, limit = append(chosen, name), room-1, limit-e.Size
		}
	}
	return chosen
}

// unkept names the user's ignored files that have no copy: one by one, or by their directory where there are many.
func unkept(all listing) (names []string) {
	const mostByName = 3
	byTop := map[string][]string{}
	for _, name := range all.sortedPaths() {
		if e := all[name]; (e.wantsCopy() && e.Copy == "") || (e.Purpose == crowded && !e.BySetup) {
			byTop[e.Top] = append(byTop[e.Top], name)
		}
	}
	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		if len(byTop[top]) > mostByName {
			byTop[top] = []string{top}
		}
		names = append(names, byTop[top]...)
	}
	return names
}

// Unkept names the user's ignored files and directories that the run has no whole copy of.
func (s *Store) Unkept() []string { return unkept(s.inventory.Entries) }

// IgnoredFiles lists the wanted files in the inventory.
func (s *Store) IgnoredFiles(wanted func(name string) bool) (names []string) {
	for name, e := range s.inventory.Entries {
		if e.isFile() && wanted(name) {
			names = append(names, name)
		}
	}
	return names
}

// ReadKept gives the start of the copy of an ignored file, if it has one.
func (s *Store) ReadKept(name string, limit int64) []byte {
	if e := s.inventory.Entries[name]; e.Copy != "" && e.Mode != git.ModeLink {
		return inspect.ReadStart(s.copyPath(e), false, limit)
	}
	return nil
}
