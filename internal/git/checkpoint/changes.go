package checkpoint

import (
	"context"
	"slices"

	"github.com/vigil/vigil/internal/git"
)

// FileStatus is how a path differs between two snapshots.
type FileStatus string

// The statuses of a file.
const (
	Added    FileStatus = "added"
	Modified FileStatus = "modified"
	Deleted  FileStatus = "deleted"
	// Ignored is a file that was not deleted, but that an ignore rule has come to cover.
	Ignored FileStatus = "ignored"
)

// Change is one path that differs between two snapshots.
type Change struct {
	Path   string
	Status FileStatus
	// ModeOnly marks a modification that left the bytes as they were.
	ModeOnly bool
}

type difference struct {
	git.Change
	newlyIgnored bool // see markNewlyIgnored
}

// Changes lists the files and links that differ between two snapshots, sorted by path. A rename is a deletion and an
// addition.
func (r Reader) Changes(ctx context.Context, from, to string) ([]Change, error) {
	differences, err := r.differences(ctx, from, to)
	var changes []Change
	for _, d := range differences {
		changes = append(changes, d.change())
	}
	return changes, err
}

func (d difference) change() Change {
	status := Modified
	switch {
	case d.From.Mode == git.ModeNone:
		status = Added
	case d.newlyIgnored:
		status = Ignored
	case d.To.Mode == git.ModeNone:
		status = Deleted
	}
	return Change{Path: d.Path, Status: status, ModeOnly: d.From.ID == d.To.ID}
}

// renames maps each added path to the deleted one that it came from, as git sees that in a whole patch.
func (r Reader) renames(ctx context.Context, from, to string, differences []difference) (map[string]string, error) {
	has := func(status FileStatus) bool {
		return slices.ContainsFunc(differences, func(d difference) bool { return d.change().Status == status })
	}
	// A file that has come to be ignored could be taken for a source.
	if !has(Added) || !has(Deleted) || has(Ignored) {
		return nil, nil
	}
	out, err := r.git.Output(ctx, "diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", from, to)
	sources := map[string]string{}
	for rename := range slices.Chunk(git.SplitNUL(out), 3) {
		if len(rename) == 3 {
			sources[rename[2]] = rename[1]
		}
	}
	return sources, err
}

func (r Reader) differences(ctx context.Context, from, to string) ([]difference, error) {
	if err := validateTrees(from, to); err != nil || from == to {
		return nil, err
	}
	changes, known := r.recent.diff(from, to)
	if !known {
		var err error
		if changes, err = r.git.DiffTrees(ctx, from, to); err != nil {
			return nil, err
		}
	}
	differences := make([]difference, len(changes))
	for i, change := range changes {
		differences[i].Change = change
	}
	return differences, r.markNewlyIgnored(differences, to)
}
