package git

import (
	"cmp"
	"context"
	"slices"
)

// renames maps the old path of each file that git finds renamed to its new one.
func (r Runner) renames(ctx context.Context, from, to string) (map[string]string, error) {
	out, err := r.Output(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "-l7000", "--diff-filter=R", from, to)
	found := map[string]string{}
	for record := range slices.Chunk(SplitNUL(out), 3) {
		if len(record) == 3 {
			found[record[1]] = record[2]
		}
	}
	return found, err
}

// followRenames rewrites both sides' changes so that those to one file meet under its new name.
// Moved has the paths at which ours now holds a file that the tree Ours has elsewhere.
func (r Runner) followRenames(ctx context.Context, m Merge, ours map[string]Object, theirs []Change) (moved map[string]bool, conflicts []string, _ error) {
	index := map[string]int{}
	var shared []int
	for i, c := range theirs {
		our, both := ours[c.Path]
		if index[c.Path] = i; both && isFile(c.From) && (our.Mode == ModeNone || c.To.Mode == ModeNone) {
			shared = append(shared, i)
		}
	}
	if shared == nil {
		return nil, nil, nil
	}
	ourNames, oursErr := r.renames(ctx, m.Base, m.Ours)
	theirNames, err := r.renames(ctx, m.Base, m.Theirs)
	if err := cmp.Or(oursErr, err); err != nil {
		return nil, nil, err
	}
	moved = map[string]bool{}
	for _, i := range shared {
		c := theirs[i]
		ourName, theirName := ourNames[c.Path], theirNames[c.Path]
		added, theyRenamed := index[theirName]
		_, weTook := ours[theirName]
		_, theyTook := index[ourName]
		switch {
		case theyRenamed && ourName == theirName:
			theirs[added].From = c.From
		case theyRenamed && isFile(ours[c.Path]) && !weTook:
			theirs[added].From, ours[theirName], moved[theirName] = c.From, ours[c.Path], true
			delete(ours, c.Path)
		case ourName != "" && isFile(c.To) && !theyTook:
			theirs[i].Path = ourName
		case theyRenamed:
			conflicts = append(conflicts, theirName)
		}
		if ourName != "" && ourName != theirName && c.To.Mode == ModeNone {
			conflicts = append(conflicts, ourName)
		}
	}
	return moved, conflicts, nil
}
