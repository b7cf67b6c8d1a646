package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
)

// maxListed is the most entries that are listed below one ignored directory.
const maxListed = 100_000

var errCrowded = errors.New("too many files to list")

// entry is an ignored file, link or directory. Its fields are stored in inventories.
type entry struct {
	Mode                    string
	Purpose                 purpose
	Inode                   uint64
	Size, Modified, Changed int64
	// Top is the outermost ignored path that it lies in.
	Top string
	// Skipped marks one that is not ignored, but too large or unreadable.
	Skipped bool
	// BySetup marks what the setup command made, as opposed to what the user had.
	BySetup bool
	// ByChecks marks a file that the checks rewrote at the baseline, such as a report or a built program.
	ByChecks bool
	// Copy names its copy in keptDir, if it has one, and Perm is then its permissions.
	Copy string
	Perm fs.FileMode
}

func (e entry) isFile() bool { return e.Mode != git.ModeDir && e.Purpose == ordinary }

// listing is all that a snapshot left out, by path.
type listing map[string]entry

func (l listing) sortedPaths() []string { return slices.Sorted(maps.Keys(l)) }

// listIgnored walks what a scan left out, reading no content. It passes over what cannot be read, and enters no
// cache, no dependency directory, and none that known has as crowded.
func listIgnored(ctx context.Context, tree *worktree, leftOut, skipped []string, known listing) (listing, error) {
	all := listing{}
	for _, top := range leftOut {
		top, isEmptyDir := strings.CutSuffix(top, "/")
		parent, err := tree.openParent(top)
		if err != nil {
			continue
		}
		_, isSkipped := slices.BinarySearch(skipped, top)
		l := lister{found: listing{}, known: known, like: entry{Top: top, Skipped: isSkipped || isEmptyDir}}
		// What an empty directory has in it was left out by its own name.
		if errors.Is(l.add(ctx, parent, top, !isEmptyDir), errCrowded) {
			dir := l.found[top]
			dir.Purpose = crowded
			l.found = listing{top: dir}
		}
		parent.Close()
		maps.Copy(all, l.found)
	}
	return all, ctx.Err()
}

type lister struct {
	found, known listing
	like         entry
}

func (l *lister) add(ctx context.Context, parent *os.File, name string, enter bool) error {
	base := path.Base(name)
	mode, stat, err := statAt(parent, base)
	if err != nil || mode == git.ModeNone || isOurs(base) {
		return nil //nolint:nilerr // It is gone, or nothing can be known of it.
	}
	e := l.like
	e.Mode, e.Inode, e.Size, e.Modified, e.Changed = mode, stat.inode, stat.size, stat.modified, stat.changed
	var children []string
	var dir *os.File
	if mode != git.ModeDir {
		e.Purpose = purposeOf(base, nil)
	} else if dir, err = openAt(parent, base, true); err == nil && enter {
		children, _ = dir.Readdirnames(-1) // As with a file above.
		e.Purpose = purposeOf(base, func(child string) bool { return slices.Contains(children, child) })
	}
	defer dir.Close()
	switch was, existed := l.known[name]; {
	case was.Purpose == crowded:
		e.Purpose = crowded
	case l.known != nil && (!existed || was.Purpose == ordinary) && mayBeSource(base, children):
		e.Purpose = ordinary
	}
	l.found[name] = e
	if e.Purpose != ordinary {
		return nil
	}
	for _, child := range children {
		if len(l.found) > maxListed || ctx.Err() != nil {
			return errCrowded
		}
		if err := l.add(ctx, dir, name+"/"+child, true); err != nil {
			return err
		}
	}
	return nil
}

// editedBelow lists the files in a dependency directory that have been written since a time, in Unix nanoseconds.
func editedBelow(ctx context.Context, parent *os.File, name string, since int64) (edited []string) {
	base := path.Base(name)
	mode, stat, err := statAt(parent, base)
	switch {
	case err != nil || ctx.Err() != nil || alwaysIgnored[base] == cache || whenIgnored[base] == cache:
		return nil
	case mode != git.ModeDir && stat.changed > since:
		return []string{name}
	case mode != git.ModeDir:
		return nil
	}
	dir, err := openAt(parent, base, true)
	if err != nil {
		return nil
	}
	defer dir.Close()
	children, _ := dir.Readdirnames(-1) // What cannot be listed is passed over.
	slices.Sort(children)
	for _, child := range children {
		edited = append(edited, editedBelow(ctx, dir, name+"/"+child, since)...)
	}
	return edited
}

// mostTelling orders paths so that the first few say the most: one from each ignored directory in turn, and build output last.
func mostTelling(names []string, l listing) []string {
	const last = 1 << 30
	rank, taken := map[string]int{}, map[string]int{}
	for _, name := range names {
		top := cmp.Or(l[name].Top, path.Dir(name))
		if rank[name] = taken[top]; buildOutput().MatchString(name) {
			rank[name] += last
		}
		taken[top]++
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return rank[a] - rank[b] })
}
