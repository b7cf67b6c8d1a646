package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	// maxFileSize is the largest file that is captured. A larger one is skipped.
	maxFileSize = 1 << 30
	// A scan that has read this much counts the whole workspace before it reads more.
	uncountedBytes, uncountedFiles = 64 << 20, 20_000
	// reservedDisk is left free for the journal and for the agents.
	reservedDisk = 64 << 20
)

// ErrTooLarge is wrapped by the error for a workspace that is over a limit, or that the store's disk has no room for.
var ErrTooLarge = errors.New("the workspace is too large for checkpoints")

var errFileTooLarge = errors.New("the file is too large")

// capacity is the most that a snapshot may hold, and the function that measures free disk space.
type capacity struct {
	files, bytes int64
	free         func(dir string) (uint64, error)
}

var defaultCapacity = capacity{files: 1_000_000, bytes: 20 << 30, free: paths.FreeSpace}

// sizeCount adds up the sizes of files, for a scan that reads no content.
type sizeCount struct {
	capacity
	mu                     sync.Mutex
	seenFiles, seenBytes   int64
	unstored               int64
	filesUnder, bytesUnder map[string]int64 // by the path's first component
	oversized              []string
}

// ValidateSize counts a workspace, reading no content and writing nothing, and refuses it if it is over a limit. It returns
// the files that snapshots will skip for their size, and the ignored ones that will not fit in keepLimit bytes.
// opts.Dir may be any directory that is not a repository of the user's.
func ValidateSize(ctx context.Context, opts Options, keepLimit int64) (oversized, tooMuch []string, _ error) {
	s := newStore(opts)
	c, scan, err := s.count(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	slices.Sort(c.oversized)
	err = s.withWorktree(func(tree *worktree) error {
		all, err := listIgnored(ctx, tree, scan.leftOut, nil, nil)
		for _, name := range chooseCopies(all, all, keepLimit) {
			delete(all, name)
		}
		tooMuch = unkept(all)
		return err
	})
	return c.oversized, tooMuch, err
}

// count also gives the scan, for the ignored paths that it found.
func (s *Store) count(ctx context.Context, previous *node) (*sizeCount, *scanner, error) {
	c := &sizeCount{capacity: s.capacity, filesUnder: map[string]int64{}, bytesUnder: map[string]int64{}}
	scan := &scanner{sizeCount: c}
	err := s.walk(ctx, scan, previous)
	scan.leftOut = slices.DeleteFunc(scan.leftOut, func(name string) bool { return strings.HasSuffix(name, "/") })
	return c, scan, err
}

// validateSize refuses a workspace that is over a limit, or whose new files would fill the disk.
func (s *Store) validateSize(ctx context.Context, previous *node) error {
	c, _, err := s.count(ctx, previous)
	if err != nil {
		return err
	}
	free, err := s.capacity.free(s.dir)
	if err == nil && c.unstored > 0 && uint64(c.unstored+reservedDisk) > free {
		return c.tooLarge(fmt.Sprintf("it has %d MB to store, and the disk of %s has %d MB free", c.unstored>>20, s.dir, free>>20),
			c.bytesUnder, "free some space")
	}
	return nil
}

// add counts one file, whose path is relative to the workspace.
func (c *sizeCount) add(dir *os.File, name, path string, old *node) error {
	mode, now, err := statAt(dir, name)
	if err != nil || mode == git.ModeNone {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.size > maxFileSize {
		c.oversized = append(c.oversized, path)
		return nil
	}
	top, _, _ := strings.Cut(path, "/")
	c.seenFiles, c.seenBytes = c.seenFiles+1, c.seenBytes+now.size
	c.filesUnder[top]++
	c.bytesUnder[top] += now.size
	// A file read back from the store has no fileStat, and has most likely not changed.
	modified := old != nil && old.fileStat != now && old.fileStat != (fileStat{})
	if old == nil || modified {
		c.unstored += now.size
	}
	const narrower = "work in a smaller directory"
	switch {
	case c.seenFiles > c.files:
		return c.tooLarge(fmt.Sprintf("it has over %d files", c.files), c.filesUnder, narrower)
	case c.seenBytes > c.bytes:
		return c.tooLarge(fmt.Sprintf("it holds over %d GB", c.bytes>>30), c.bytesUnder, narrower)
	}
	return nil
}

func (c *sizeCount) tooLarge(why string, shares map[string]int64, fix string) error {
	largest := slices.MaxFunc(slices.Sorted(maps.Keys(shares)), func(a, b string) int { return cmp.Compare(shares[a], shares[b]) })
	return fmt.Errorf("%w: %s, and the largest part seen is %q; name what the task does not need in .gitignore, or %s", ErrTooLarge, why, largest, fix)
}
