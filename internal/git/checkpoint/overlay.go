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
	var deletions, writes []edit
	for _, d := range differences {
		switch {
		case !wanted(d.Path):
		case d.To.Mode == git.ModeNone:
			deletions = append(deletions, edit{path: d.Path})
		default:
			writes = append(writes, edit{path: d.Path, node: &node{mode: d.To.Mode, id: d.To.ID}})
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
