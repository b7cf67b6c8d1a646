package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
)

const (
	maxSkipped = 100
	// scanAttempts bounds the scans of a workspace that keeps changing. The last takes what it finds.
	scanAttempts = 3
)

// Snapshot is the workspace at one moment.
type Snapshot struct {
	Tree string // git tree id; the same content gives the same id
	// Skipped lists the first 100 paths that are unreadable or too large. Tree holds them as the previous snapshot did, if at all.
	Skipped []string
}

// stored is a snapshot that is in the store.
type stored struct {
	tree, commit string
	root         *node
	// leftOut and skipped are the scanner's, sorted.
	leftOut, skipped []string
}

// Snapshot captures the workspace durably. It reads only the files whose metadata changed since this Store last saw
// them, and usually starts no git if nothing changed and one if something did.
func (s *Store) Snapshot(ctx context.Context) (Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot, err := s.snapshot(ctx)
	if err != nil {
		s.latest, s.private = nil, nil // The store may be what failed, so the next call trusts nothing remembered about it.
		if _, gone := s.workspace(); errors.Is(gone, ErrWorkspaceGone) {
			return Snapshot{}, gone
		}
		return Snapshot{}, fmt.Errorf("snapshot %s: %w", s.opts.Workspace, err)
	}
	return snapshot, nil
}

func (s *Store) snapshot(ctx context.Context) (Snapshot, error) {
	if s.latest == nil {
		s.latest = s.loadLatest(ctx)
	}
	im := &importer{store: s.Reader}
	found, err := s.scanUntilStable(ctx, im)
	if err != nil {
		gitErr := im.wait()
		if errors.Is(err, errImport) {
			err = errors.Join(err, gitErr)
		}
		return Snapshot{}, err
	}
	next := &stored{tree: s.latest.tree, commit: s.latest.commit, root: found.root}
	edits := appendEdits(nil, "", s.latest.root, found.root)
	if len(edits) > 0 || next.tree == "" || im.running() {
		if next.tree, next.commit, err = im.commit(ctx, s.latest.tree, edits); err != nil {
			return Snapshot{}, err
		}
		_ = s.compact(ctx) // Compacting only saves time, so the snapshot succeeds without it.
	}
	if err := errors.Join(s.extendList(newlyIgnoredList, found.newlyIgnored...), s.rememberPrivate(found.private)); err != nil {
		return Snapshot{}, err
	}
	if err := git.WriteFile(s.dir, latestRef, next.commit+"\n"); err != nil {
		return Snapshot{}, err
	}
	// Restore reads this, to tell a file that is new from one that was there but not captured.
	slices.Sort(found.leftOut)
	if err := git.WriteFile(s.dir, leftOutDir+"/"+next.tree, strings.Join(found.leftOut, "\x00")); err != nil {
		return Snapshot{}, err
	}
	s.latest = next
	s.recent.add(next)
	slices.Sort(found.skipped)
	skipped := slices.Compact(found.skipped)
	next.leftOut, next.skipped = found.leftOut, skipped
	return Snapshot{Tree: next.tree, Skipped: skipped[:min(len(skipped), maxSkipped)]}, nil
}

func (s *Store) scanUntilStable(ctx context.Context, im *importer) (*scanner, error) {
	previous := s.latest.root
	var newlyIgnored, private []string
	for attempt := 1; ; attempt++ {
		found, err := s.scan(ctx, im, previous, attempt == scanAttempts)
		// These are noted only by the first scan that sees a change.
		found.newlyIgnored, found.private = append(found.newlyIgnored, newlyIgnored...), append(found.private, private...)
		if err != nil || !found.sawChange.Load() || attempt == scanAttempts {
			return found, err
		}
		previous, newlyIgnored, private = found.root, found.newlyIgnored, found.private
	}
}

// loadLatest reads back the last snapshot. If the store has none, or not all of it, everything is stored afresh.
func (s *Store) loadLatest(ctx context.Context) *stored {
	out, err := s.git.Output(ctx, "rev-parse", latestRef+"^{tree}", latestRef)
	ids := strings.Fields(out)
	if err != nil || len(ids) != 2 {
		return &stored{}
	}
	root, complete := &node{mode: git.ModeDir}, true
	// Asking for sizes makes git look up every blob.
	err = s.git.ListTree(ctx, func(entry git.Entry) {
		complete = complete && entry.Size >= 0
		root.insert(entry.Path, entry.Mode, entry.ID)
	}, "-r", "-l", ids[0])
	if err != nil || !complete {
		return &stored{}
	}
	return &stored{tree: ids[0], commit: ids[1], root: root}
}

// KeepCheckedOut takes a snapshot of a clone that has just been made, and keeps it for as long as the run is kept.
func (s *Store) KeepCheckedOut(ctx context.Context) (tree string, _ error) {
	snapshot, err := s.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	// From here on, what setup writes in a lockfile is the run's work too.
	_, err = s.ChangedLockfiles(ctx)
	return snapshot.Tree, cmp.Or(err, s.keepAs(ctx, s.opts.Run, "checked-out", snapshot.Tree))
}
