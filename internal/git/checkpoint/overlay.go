package checkpoint

import (
	"context"
	"path"

	"github.com/vigil/vigil/internal/git"
)

// Overlay stores the tree that is base with the wanted paths as they are in from. The run keeps it under a name,
// in place of the last one with that name.
func (s *Store) Overlay(ctx context.Context, name, base, from string, wanted func(name string) bool) (string, error) {
	differences, err := s.differences(ctx, base, from)
	if err != nil {
		return "", err
	}
	var entries []git.Entry
	for _, d := range differences {
		if wanted(d.Path) {
			entries = append(entries, git.Entry{Path: d.Path, Object: d.To})
		}
	}
	return s.amend(ctx, name, base, entries)
}

// Merge stores the tree that a merge comes to, under a name as Overlay does.
func (s *Store) Merge(ctx context.Context, name string, m git.Merge) (tree string, conflicts []string, _ error) {
	entries, conflicts, err := s.git.Merge(ctx, m)
	if err == nil {
		tree, err = s.amend(ctx, name, m.Ours, entries)
	}
	return tree, conflicts, err
}

func (s *Store) amend(ctx context.Context, name, base string, entries []git.Entry) (string, error) {
	var deletions, writes []edit
	for _, e := range entries {
		if e.Mode == git.ModeNone {
			deletions = append(deletions, edit{path: e.Path})
		} else {
			writes = append(writes, edit{path: e.Path, node: &node{mode: e.Mode, id: e.ID}})
		}
	}
	tree, _, err := (&importer{store: s.Reader}).commit(ctx, base, append(deletions, writes...))
	if err != nil {
		return "", err
	}
	return tree, s.keepAs(ctx, s.opts.Run, name, tree)
}

// Track makes later snapshots hold these files even if they are ignored, as if a repository tracked them.
func (s *Store) Track(names []string) {
	if s.tracked == nil {
		s.tracked = map[string]bool{}
	}
	for _, name := range names {
		for ; name != "."; name = path.Dir(name) {
			s.tracked[name] = true
		}
	}
}
