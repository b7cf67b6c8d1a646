package checkpoint

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/nofollow"
	"github.com/vigil/vigil/internal/nulsep"
)

// restorer is one call of Restore. Its paths are relative to the workspace.
type restorer struct {
	store     *Store
	workspace string
	tree      *worktree
	leftOut   map[string]bool  // see scanner.leftOut
	needed    map[string]bool  // directories about to be written into, which keep their permissions by staying
	scopes    map[string]scope // by directory
}

// Restore durably turns the workspace, known to be at tree from, into tree to, touching only the paths that differ.
//
// It deletes a file only if from holds those very bytes, the restored ignore rules do not cover it, and it was not
// already there, left out, when to was taken. A directory with uncaptured content, or a file too large to capture,
// that stands where a file belongs is renamed to .vigil-displaced-*, which snapshots ignore. After a kill, take a
// snapshot and call Restore again.
func (s *Store) Restore(ctx context.Context, from, to string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	workspace, err := s.workspace()
	if err != nil {
		return err
	}
	differences, err := s.differences(ctx, from, to)
	if err != nil || len(differences) == 0 {
		return err
	}
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	r := &restorer{
		store:     s,
		workspace: withSlash(workspace),
		tree:      &worktree{root: root, touched: map[string]bool{}},
		needed:    map[string]bool{},
		scopes:    map[string]scope{},
	}
	if r.leftOut, err = s.leftOutOf(to); err == nil {
		err = r.apply(ctx, differences)
	}
	if err != nil {
		return fmt.Errorf("restore %s: %w", s.opts.Workspace, err)
	}
	return nil
}

func (s *Store) leftOutOf(tree string) (map[string]bool, error) {
	paths := map[string]bool{}
	return paths, withDir(s.opts.Dir, func(d *nofollow.Dir) error {
		data, err := d.ReadFile(leftOutDir+"/"+tree, math.MaxInt64)
		for _, name := range nulsep.Split(string(data)) {
			paths[name] = true
		}
		return unlessMissing(err)
	})
}

func (r *restorer) apply(ctx context.Context, differences []difference) error {
	var ruleWrites, ruleRemovals, removals, writes []difference
	for _, d := range differences {
		switch isRule, gone := path.Base(d.path) == ignoreFile, d.to.mode == modeNone; {
		case isRule && gone:
			ruleRemovals = append(ruleRemovals, d)
		case isRule:
			ruleWrites = append(ruleWrites, d)
		case gone:
			removals = append(removals, d)
		default:
			writes = append(writes, d)
			for dir := path.Dir(d.path); dir != "."; dir = path.Dir(dir) {
				r.needed[dir] = true
			}
		}
	}
	// The ignore files come first and the outer ones before the inner, because each decides what else may go.
	if err := r.writeAll(ctx, ruleWrites); err != nil {
		return err
	}
	slices.SortStableFunc(ruleRemovals, func(a, b difference) int { return strings.Count(a.path, "/") - strings.Count(b.path, "/") })
	removals = append(ruleRemovals, removals...)
	for i, d := range removals {
		if err := r.remove(ctx, d); err != nil {
			return err
		}
		if i < len(ruleRemovals) {
			clear(r.scopes)
		}
	}
	if err := r.writeAll(ctx, writes); err != nil {
		return err
	}
	return r.tree.sync()
}

func (r *restorer) remove(ctx context.Context, d difference) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for p := d.path; p != "."; p = path.Dir(p) {
		if r.leftOut[p] {
			return nil
		}
	}
	if !r.tree.holds(ctx, d.path, d.from) || r.scopeOf(ctx, path.Dir(d.path)).ignores(r.workspace+d.path, path.Base(d.path), false) {
		return ctx.Err()
	}
	if err := r.tree.remove(d.path); err != nil {
		return err
	}
	r.prune(path.Dir(d.path))
	return nil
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
		if sc.hidden = sc.ignores(r.workspace+dir, path.Base(dir), true); !sc.hidden {
			sc = sc.enter(ctx, r.workspace+dir+"/", anyEntry)
		}
	}
	r.scopes[dir] = sc
	return sc
}

func (r *restorer) writeAll(ctx context.Context, writes []difference) error {
	if len(writes) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, d := range writes {
		ids.WriteString(d.to.id + "\n")
	}
	blobs := r.store.git(ctx, "cat-file", "--batch")
	blobs.Stdin = strings.NewReader(ids.String())
	return blobs.stream(ctx, func(out *bufio.Reader) error {
		for _, d := range writes {
			if err := r.write(d, out); err != nil {
				return fmt.Errorf("write %q: %w", d.path, err)
			}
		}
		return nil
	})
}

func (r *restorer) write(d difference, out *bufio.Reader) error {
	header, err := out.ReadString('\n')
	if err != nil {
		return err
	}
	size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, d.to.id+" blob ")), 10, 64)
	if err != nil {
		return fmt.Errorf("the store has lost its content: git said %q", header)
	}
	if err := r.tree.put(d.path, d.to.mode, io.LimitReader(out, size), size); err != nil {
		return err
	}
	_, err = out.Discard(len("\n"))
	return err
}

func unlessMissing(err error) error {
	if isMissing(err) {
		return nil
	}
	return err
}
