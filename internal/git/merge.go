package git

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
)

// Merge says how to bring the changes from Base to Theirs into Ours. All three are trees.
type Merge struct {
	Base, Ours, Theirs string
	// Labels name ours and theirs in conflict markers. With none, a file in conflict is taken from Theirs.
	Labels [2]string
	// Only, if set, picks the paths.
	Only func(name string) bool
}

// Merge gives the entries to change in Ours, and the paths in conflict. It follows renamed files, and runs no merge driver.
// Where one side deleted a file that the other changed, the file stays.
func (r Runner) Merge(ctx context.Context, m Merge) (entries []Entry, conflicts []string, _ error) {
	ours, oursErr := r.DiffTrees(ctx, m.Base, m.Ours)
	theirs, err := r.DiffTrees(ctx, m.Base, m.Theirs)
	if err := cmp.Or(oursErr, err); err != nil {
		return nil, nil, err
	}
	changed, dirs := map[string]Object{}, map[string]bool{}
	for _, c := range ours {
		changed[c.Path] = c.To
		for dir := path.Dir(c.Path); dir != "." && c.To.Mode != ModeNone; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	theirs = slices.DeleteFunc(theirs, func(c Change) bool { return m.Only != nil && !m.Only(c.Path) })
	moved, conflicts, err := r.followRenames(ctx, m, changed, theirs)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range theirs {
		our, both := changed[c.Path]
		merged, clean := c.To, true
		switch {
		case both && our == c.To && !moved[c.Path]:
			continue
		case c.To.Mode != ModeNone && (dirs[c.Path] || isBelowAFile(c.Path, changed)):
			// A path cannot be a file and a directory at once.
			merged, clean = Object{}, false
		case !both:
		case isFile(our) && isFile(c.To):
			if merged, clean, err = r.mergeFile(ctx, c.From, our, c.To, m.Labels); err != nil {
				return nil, nil, err
			}
		case c.To.Mode == ModeNone:
			merged, clean = our, false
		default:
			clean = false
		}
		if !clean {
			if conflicts = append(conflicts, c.Path); m.Labels[0] == "" {
				merged = c.To
			}
		}
		if merged != (Object{}) {
			entries = append(entries, Entry{Path: c.Path, Object: merged})
		}
	}
	slices.Sort(conflicts)
	return entries, slices.Compact(conflicts), nil
}

func isFile(o Object) bool { return o.Mode == ModeFile || o.Mode == ModeExec }

func isBelowAFile(name string, changed map[string]Object) bool {
	dir := path.Dir(name)
	object, found := changed[dir]
	return dir != "." && ((found && object.Mode != ModeNone) || isBelowAFile(dir, changed))
}

// mergeFile gives theirs for a file that is not text.
func (r Runner) mergeFile(ctx context.Context, base, ours, theirs Object, labels [2]string) (merged Object, clean bool, _ error) {
	if merged = theirs; theirs.Mode == base.Mode {
		merged.Mode = ours.Mode
	}
	dir, err := os.MkdirTemp("", "vigil-merge-")
	if err != nil {
		return merged, false, err
	}
	defer os.RemoveAll(dir)
	var files []string
	for i, side := range []Object{ours, base, theirs} {
		var content bytes.Buffer
		if files = append(files, filepath.Join(dir, strconv.Itoa(i))); isFile(side) {
			err = r.Run(ctx, &content, "cat-file", "blob", side.ID)
		}
		if err := cmp.Or(err, os.WriteFile(files[i], content.Bytes(), 0o600)); err != nil {
			return merged, false, err
		}
	}
	if ours.ID == base.ID || theirs.ID == base.ID || ours.ID == theirs.ID {
		merged.ID = map[bool]string{true: ours.ID, false: theirs.ID}[theirs.ID == base.ID]
		return merged, true, nil
	}
	var content bytes.Buffer
	err = r.Run(ctx, &content, append([]string{"-c", "merge.conflictStyle=diff3", "merge-file", "-p", "-L", labels[0], "-L", "before either", "-L", labels[1]}, files...)...)
	if clean = err == nil; ctx.Err() != nil || WasKilled(err) {
		return merged, false, err
	} else if !clean && content.Len() == 0 {
		return merged, false, nil
	}
	merged.ID, err = r.WithStdin(&content).Output(ctx, "hash-object", "-w", "--no-filters", "--stdin")
	return merged, clean, err
}
