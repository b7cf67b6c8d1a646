package checkpoint

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/vigil/vigil/internal/git"
)

// recentTrees is the first snapshot that a Store took and its last few, which it compares without starting git.
// They share the nodes of the files that are alike.
type recentTrees struct {
	mu    sync.Mutex
	trees []*stored
}

func (r *recentTrees) add(snapshot *stored) {
	// Git is quicker on a large tree, as it passes over the directories that are alike.
	const most, largest = 4, 5000
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.find(snapshot.tree) == nil && snapshot.root.fitsIn(new(largest)) {
		if r.trees = append(r.trees, snapshot); len(r.trees) > most {
			r.trees = slices.Delete(r.trees, 1, 2)
		}
	}
}

func (r *recentTrees) find(tree string) *node {
	if at := slices.IndexFunc(r.trees, func(s *stored) bool { return s.tree == tree }); at >= 0 {
		return r.trees[at].root
	}
	return nil
}

// diff is as git.Runner.DiffTrees, if both trees are known.
func (r *recentTrees) diff(from, to string) (changes []git.Change, known bool) {
	if r == nil {
		return nil, false
	}
	r.mu.Lock()
	older, newer := r.find(from), r.find(to)
	r.mu.Unlock()
	if older == nil || newer == nil {
		return nil, false
	}
	changes = appendChanges(nil, "", older, newer)
	slices.SortFunc(changes, func(a, b git.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, true
}

// appendChanges adds those at and below a path. Either node may be nil.
func appendChanges(changes []git.Change, name string, older, newer *node) []git.Change {
	if older == newer {
		return changes
	}
	if from, to := older.object(), newer.object(); from != to {
		changes = append(changes, git.Change{Path: name, From: from, To: to})
	}
	for _, child := range older.entries() {
		if now := newer.child(child.name); now != child {
			changes = appendChanges(changes, path.Join(name, child.name), child, now)
		}
	}
	for _, child := range newer.entries() {
		if older.child(child.name) == nil {
			changes = appendChanges(changes, path.Join(name, child.name), nil, child)
		}
	}
	return changes
}

// noObject is what git's diffs have for a file that is not there.
var noObject = git.Object{Mode: git.ModeNone, ID: strings.Repeat("0", 40)}

func (n *node) object() git.Object {
	if n == nil || n.mode == git.ModeDir {
		return noObject
	}
	return git.Object{Mode: n.mode, ID: n.id}
}

// fitsIn takes a tree's nodes from room, and reports whether there was enough.
func (n *node) fitsIn(room *int) bool {
	*room--
	return *room >= 0 && !slices.ContainsFunc(n.children, func(child *node) bool { return !child.fitsIn(room) })
}
