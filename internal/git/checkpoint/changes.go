package checkpoint

import (
	"context"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/git/nulsep"
)

// Ignored is the status of a file that was not deleted, but that an ignore rule has come to cover.
const Ignored = "ignored"

// Change is one path that differs between two snapshots.
type Change struct {
	Path   string
	Status string // added, modified, deleted or Ignored
	// ModeOnly marks a modification that left the bytes as they were.
	ModeOnly bool
}

// version is what one snapshot holds at a path; its mode is modeNone if nothing.
type version struct{ mode, id string }

type difference struct {
	path     string
	from, to version
	hidden   bool // see markHidden
}

// Changes lists the files and links that differ between two snapshots, sorted by path. A rename is a deletion and an
// addition.
func (s *Store) Changes(ctx context.Context, from, to string) ([]Change, error) {
	differences, err := s.differences(ctx, from, to)
	var changes []Change
	for _, d := range differences {
		changes = append(changes, d.change())
	}
	return changes, err
}

func (d difference) change() Change {
	status := "modified"
	switch {
	case d.from.mode == modeNone:
		status = "added"
	case d.hidden:
		status = Ignored
	case d.to.mode == modeNone:
		status = "deleted"
	}
	return Change{Path: d.path, Status: status, ModeOnly: d.from.id == d.to.id}
}

// renames maps each added path that holds just what a deleted one held to that path.
func renames(differences []difference) map[string]string {
	deleted, sources := map[version][]string{}, map[string]string{}
	for _, d := range differences {
		if d.to.mode == modeNone && !d.hidden {
			deleted[d.from] = append(deleted[d.from], d.path)
		}
	}
	for _, d := range differences {
		if paths := deleted[d.to]; d.from.mode == modeNone && len(paths) > 0 {
			sources[d.path], deleted[d.to] = paths[0], paths[1:]
		}
	}
	return sources
}

func (s *Store) differences(ctx context.Context, from, to string) ([]difference, error) {
	if err := checkTrees(from, to); err != nil || from == to {
		return nil, err
	}
	out, err := s.git(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", from, to).output(ctx)
	if err != nil {
		return nil, err
	}
	var differences []difference
	for rest := nulsep.Split(out); len(rest) > 0; rest = rest[2:] {
		meta := strings.Fields(strings.TrimPrefix(rest[0], ":"))
		if len(rest) < 2 || len(meta) != 5 {
			return nil, fmt.Errorf("git diff-tree gave the unexpected record %q", rest[0])
		}
		differences = append(differences, difference{path: rest[1], from: version{meta[0], meta[2]}, to: version{meta[1], meta[3]}})
	}
	return differences, s.markHidden(differences, to)
}
