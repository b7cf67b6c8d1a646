package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
)

// restorer is one call of Restore. Its paths are relative to the workspace.
type restorer struct {
	displacer
	store       *Store
	workspace   string
	differences map[string]difference // by path
	leftOut     map[string]bool       // see scanner.leftOut
	needed      map[string]bool       // directories about to be written into, which keep their permissions by staying
	scopes      map[string]scope      // by directory
	returning   map[string]string     // where each path that is to be brought back has been set aside
	keepVisible bool                  // see Revert
	stayed      []string
}

// RestoreResult is what a restore did beyond making two trees alike. Its paths are relative to the workspace.
type RestoreResult struct {
	// SetAside is all that this restore or an earlier one moved out of the way and that is still there, newest first.
	SetAside []state.Displaced
	// Returned is what an earlier restore had set aside, and this one brought back.
	Returned []string
	// Stayed is the files that the restored tree lacks, and that were not deleted.
	Stayed []string
}

// Restore durably turns the workspace, known to be at tree from, into tree to, touching only the paths that differ.
//
// It overwrites or deletes a file only if from holds those very bytes. Whatever else is in the way is moved to
// .vigil-displaced-*, which snapshots ignore, and comes back with a restore to from. A file is not deleted if the
// restored ignore rules cover it, or if it was already there, left out, when to was taken.
//
// The RestoreResult holds after an error too. To finish then, or after a kill, take a snapshot and call Restore again.
func (s *Store) Restore(ctx context.Context, from, to string) (RestoreResult, error) {
	return s.restore(ctx, from, to, true, false)
}

// Revert is Restore for undoing a change that has just been made. It brings back nothing that was set aside.
// With keepVisible, for a change that may be a person's, it sets aside every file that it would overwrite or delete.
func (s *Store) Revert(ctx context.Context, from, to string, keepVisible bool) (RestoreResult, error) {
	return s.restore(ctx, from, to, false, keepVisible)
}

func (s *Store) restore(ctx context.Context, from, to string, bringBack, keepVisible bool) (result RestoreResult, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	workspace, err := s.workspace()
	if err != nil {
		return result, err
	}
	tree, err := openWorktree(workspace)
	if err != nil {
		return result, err
	}
	defer tree.close()
	r := &restorer{
		store:       s,
		workspace:   withSlash(workspace),
		displacer:   displacer{lists: s.Reader, tree: tree, from: from},
		keepVisible: keepVisible,
		differences: map[string]difference{},
		needed:      map[string]bool{},
		scopes:      map[string]scope{},
		returning:   map[string]string{},
	}
	result.Returned, err = r.run(ctx, to, bringBack)
	aside, listErr := r.listSetAside()
	for _, d := range aside {
		result.SetAside = append(result.SetAside, d.Displaced)
	}
	result.Stayed = slices.DeleteFunc(r.stayed, func(name string) bool { return !r.tree.has(name) || r.needed[name] })
	slices.Sort(result.Returned)
	if err := cmp.Or(err, listErr); err != nil {
		return result, fmt.Errorf("restore %s: %w", s.opts.Workspace, err)
	}
	return result, nil
}

func (r *restorer) run(ctx context.Context, to string, bringBack bool) (returned []string, _ error) {
	differences, err := r.store.differences(ctx, r.from, to)
	if err != nil {
		return nil, err
	}
	if r.leftOut, err = r.store.readSet(leftOutDir + "/" + to); err != nil {
		return nil, err
	}
	if r.tree.private, err = r.store.readSet(privateList); err != nil {
		return nil, err
	}
	aside, err := r.listSetAside()
	if err != nil {
		return nil, err
	}
	for _, d := range slices.Backward(aside) {
		if bringBack && d.tree == to {
			r.returning[d.Path] = d.Now
		}
	}
	if err := r.apply(ctx, differences); err != nil {
		return nil, err
	}
	returned, err = r.bringBack(ctx)
	return returned, cmp.Or(err, r.tree.sync())
}

func (r *restorer) apply(ctx context.Context, differences []difference) error {
	var ruleWrites, ruleRemovals, removals, writes []difference
	for _, d := range differences {
		r.differences[d.Path] = d
		isRule, gone := path.Base(d.Path) == ignoreFile, d.To.Mode == git.ModeNone
		switch {
		case isRule && gone:
			ruleRemovals = append(ruleRemovals, d)
		case isRule:
			ruleWrites = append(ruleWrites, d)
		case gone:
			removals = append(removals, d)
		default:
			writes = append(writes, d)
			for dir := path.Dir(d.Path); dir != "."; dir = path.Dir(dir) {
				r.needed[dir] = true
			}
		}
	}
	// The ignore files come first and the outer ones before the inner, because each decides what else may go.
	if err := r.writeAll(ctx, ruleWrites); err != nil {
		return err
	}
	slices.SortStableFunc(ruleRemovals, func(a, b difference) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	removals = append(ruleRemovals, removals...)
	for i, d := range removals {
		if err := r.remove(ctx, d); err != nil {
			return err
		}
		if i < len(ruleRemovals) {
			clear(r.scopes)
		}
	}
	return r.writeAll(ctx, writes)
}

func (r *restorer) remove(ctx context.Context, d difference) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	makesRoom := atOrAbove(d.Path, func(p string) bool { return r.returning[p] != "" })
	removable := r.tree.holds(ctx, d.Path, d.From) && (makesRoom || !r.mustKeep(ctx, d.Path))
	if !removable {
		r.stayed = append(r.stayed, d.Path)
		return ctx.Err()
	}
	take := r.tree.remove
	if r.keepVisible {
		take = r.displace
	}
	if err := take(d.Path); err != nil {
		return err
	}
	r.prune(path.Dir(d.Path))
	return nil
}

// mustKeep reports whether the restored tree would lack this file even if the file had existed then.
func (r *restorer) mustKeep(ctx context.Context, name string) bool {
	return atOrAbove(name, func(p string) bool { return r.leftOut[p] }) ||
		r.scopeOf(ctx, path.Dir(name)).ignores(r.workspace+name, path.Base(name), false)
}

// atOrAbove reports whether is holds for name or for a directory above it.
func atOrAbove(name string, is func(string) bool) bool {
	return name != "." && (is(name) || atOrAbove(path.Dir(name), is))
}

// prune removes dir and its parents as far as they are empty and have no place in the restored workspace.
func (r *restorer) prune(dir string) {
	for dir != "." && !r.leftOut[dir+"/"] && !r.needed[dir] && r.tree.remove(dir) == nil {
		dir = path.Dir(dir)
	}
}

func (r *restorer) scopeOf(ctx context.Context, dir string) scope {
	sc, known := r.scopes[dir]
	switch {
	case known:
		return sc
	case dir == ".":
		sc = r.store.outerScope(ctx, r.workspace).enter(ctx, r.workspace, anyEntry)
	default:
		sc = r.scopeOf(ctx, path.Dir(dir))
		sc.ignored = sc.ignores(r.workspace+dir, path.Base(dir), true)
		if !sc.ignored {
			sc = sc.enter(ctx, r.workspace+dir+"/", func(name string) bool { return r.tree.has(dir + "/" + name) })
		}
	}
	r.scopes[dir] = sc
	return sc
}

func (r *restorer) writeAll(ctx context.Context, writes []difference) error {
	var ids []string
	for _, d := range writes {
		ids = append(ids, d.To.ID)
	}
	clearWay := func(name string) error { return r.clearWay(ctx, name) }
	return r.store.git.ReadObjects(ctx, ids, func(i int, content io.Reader, size int64) error {
		d := writes[i]
		// A file that is newly ignored may already have the right content.
		if ctx.Err() != nil || r.tree.holds(ctx, d.Path, d.To) {
			return ctx.Err()
		}
		if err := r.tree.put(d.Path, d.To, content, size, clearWay); err != nil {
			return fmt.Errorf("write %q: %w", d.Path, err)
		}
		return nil
	})
}

func unlessMissing(err error) error {
	if isMissing(err) {
		return nil
	}
	return err
}
