package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/glob"
)

// protect puts the protected paths back as the user gave them, and replaces the scan by one of the result.
func (w *worker) protect(found *scan, after occasion) error {
	switch s := w.state; {
	case len(s.Settings.Proof.Protect) == 0:
		return nil
	case s.Checkpoints.Count == 0 && s.Parent == nil:
		return w.noteIdlePatterns(found.Tree)
	case s.Checkpoints.IsFirst():
		return nil
	}
	tracked, ignored, err := w.breaches(*found, after)
	if err != nil || len(tracked)+len(ignored) == 0 {
		return err
	}
	breach := state.Breach{Kept: found.Checkpoint, Paths: state.NamesOf(slices.Concat(tracked, ignored)), Round: w.state.Round.N}
	if err := w.journal.Append(breach); err != nil {
		return err
	}
	given, keepVisible := cmp.Or(found.Found, w.state.Checkpoints.Found), !w.state.InWorktree()
	err = w.inStore(func(ctx context.Context, store *checkpoint.Store) error {
		wanted, err := store.Overlay(ctx, "protected", found.Tree, given, func(name string) bool {
			_, isBreached := slices.BinarySearch(tracked, name)
			return isBreached
		})
		if err == nil {
			_, err = store.Revert(ctx, found.Tree, wanted, keepVisible)
		}
		if err == nil {
			_, err = store.RestoreIgnored(ctx, ignored)
		}
		return err
	})
	if err != nil {
		return err
	}
	again, err := w.snapshot()
	if err != nil {
		return err
	}
	again.Found, again.Base, again.Entangled, again.NewRefs = found.Found, found.Base, found.Entangled, found.NewRefs
	*found = again
	if tracked, _, err = w.breaches(again, after); len(tracked) > 0 {
		return fmt.Errorf("these protected paths could not be put back: %s; put them back, or resume with another --protect", state.NamesOf(tracked))
	}
	return err
}

// breaches lists, in order, the protected paths that are not as the user gave them. What the checks write is no breach.
func (w *worker) breaches(found scan, after occasion) (tracked, ignored []string, _ error) {
	protected, given, judge := glob.Patterns(w.state.Settings.Proof.Protect), cmp.Or(found.Found, w.state.Checkpoints.Found), testchange.For(w.state)
	var justWritten []string
	if after != afterOther {
		justWritten = testchange.Outputs(found.changes)
	}
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) error {
		changes, err := store.Changes(ctx, given, found.Tree)
		if err != nil {
			return err
		}
		tracked = nil
		for _, c := range changes {
			isLitter := c.Status == checkpoint.Added && (judge.IsOutput(c.Path) || slices.Contains(justWritten, c.Path))
			if protected.Match(c.Path) && !isLitter {
				tracked = append(tracked, c.Path)
			}
			if protected.Match(c.Path) && c.Status == checkpoint.Ignored {
				store.Track([]string{c.Path})
			}
		}
		compared, err := store.CompareIgnored(ctx)
		ignored = slices.DeleteFunc(compared.OnlyCopies(), func(name string) bool { return !protected.Match(name) })
		return err
	})
	slices.Sort(tracked)
	return tracked, ignored, err
}

// noteIdlePatterns names the protected patterns that match no file, as one is most likely mistyped.
func (w *worker) noteIdlePatterns(tree string) error {
	var names []string
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) error {
		files, err := store.Changes(ctx, git.EmptyTree, tree)
		names = store.IgnoredFiles(func(string) bool { return true })
		for _, file := range files {
			names = append(names, file.Path)
		}
		return err
	})
	for _, pattern := range w.state.Settings.Proof.Protect {
		if err == nil && !slices.ContainsFunc(names, glob.Patterns{pattern}.Match) {
			err = w.note("the protected pattern %s matches no file, so it only keeps new ones from being made", pattern)
		}
	}
	return err
}
