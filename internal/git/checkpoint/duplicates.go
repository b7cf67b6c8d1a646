package checkpoint

import (
	"context"
	"os"
	"sync"
)

// shortestDuplicate is the size below which two files may well be alike by chance.
const shortestDuplicate = 16

// keptBlobs gives the blob ids of the user's own ignored files, but for any whose content is among the files of tree too.
func (s *Store) keptBlobs(ctx context.Context, tree *node) map[string]bool {
	if s.keptIDs != nil || tree == nil {
		return s.keptIDs
	}
	s.keptIDs = map[string]bool{}
	for name, e := range s.inventory.Entries {
		if e.Copy == "" || e.Size < shortestDuplicate || !s.isPinned(name) || s.inventory.Entries.isMadeByTools(name) {
			continue
		}
		// A copy that cannot be read cannot be recognised.
		if kept, err := os.Open(s.copyPath(e)); err == nil {
			id, _ := hashBlob(ctx, kept, e.Size)
			s.keptIDs[id] = true
			kept.Close()
		}
	}
	for left := []*node{tree}; len(left) > 0 && len(s.keptIDs) > 0; {
		last := left[len(left)-1]
		delete(s.keptIDs, last.id)
		left = append(left[:len(left)-1], last.children...)
	}
	return s.keptIDs
}

// duplicateFinder gives a scan the test for a new file that is only an ignored one under another name. Snapshots leave that out too.
func (s *Store) duplicateFinder(ctx context.Context, previous *node) func(name, id string) bool {
	kept := sync.OnceValue(func() map[string]bool { return s.keptBlobs(ctx, previous) })
	return func(name, id string) bool {
		if s.opts.Include.Match(name) || !kept()[id] {
			s.duplicates.Delete(name)
			return false
		}
		s.duplicates.Store(name, true)
		return true
	}
}
