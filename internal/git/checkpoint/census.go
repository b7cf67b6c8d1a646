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
	// spareDisk is left free for the journal and for the agents.
	spareDisk = 64 << 20
)

// ErrTooLarge is wrapped by the error for a workspace that is over a limit, or that the store's disk has no room for.
var ErrTooLarge = errors.New("the workspace is too large for checkpoints")

var errFileTooLarge = errors.New("the file is too large")

// capacity is the most that a snapshot may hold, and where it learns the free space.
type capacity struct {
	files, bytes int64
	free         func(dir string) (uint64, error)
}

var usualCapacity = capacity{files: 1_000_000, bytes: 20 << 30, free: paths.FreeSpace}

// census is what a scan that reads no content has found so far.
type census struct {
	capacity
	mu                     sync.Mutex
	seenFiles, seenBytes   int64
	unstored               int64
	filesUnder, bytesUnder map[string]int64 // by the path's first component
	oversized              []string
}

// Vet counts a workspace, reading no content and writing nothing, and refuses it if it is over a limit. It returns
// the files that snapshots will skip for their size. Of opts.Dir it needs only that it is no repository of the user's.
func Vet(ctx context.Context, opts Options) (oversized []string, _ error) {
	c, err := newStore(opts).count(ctx, nil)
	slices.Sort(c.oversized)
	return c.oversized, err
}

func (s *Store) count(ctx context.Context, previous *node) (*census, error) {
	c := &census{capacity: s.capacity, filesUnder: map[string]int64{}, bytesUnder: map[string]int64{}}
	return c, s.walk(ctx, &scanner{census: c}, previous)
}

// makeSureOfRoom refuses a workspace that is over a limit, or whose new files would fill the disk.
func (s *Store) makeSureOfRoom(ctx context.Context, previous *node) error {
	c, err := s.count(ctx, previous)
	if err != nil {
		return err
	}
	if free, err := s.capacity.free(s.dir); err == nil && c.unstored > 0 && uint64(c.unstored+spareDisk) > free {
		return c.refusal(fmt.Sprintf("it has %d MB to store, and the disk of %s has %d MB free", c.unstored>>20, s.dir, free>>20),
			c.bytesUnder, "free some space")
	}
	return nil
}

// add counts one file, whose path is relative to the workspace.
func (c *census) add(dir *os.File, name, path string, old *node) error {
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
	// A file read back from the store has no stamp, and has most likely not changed.
	if old == nil || old.stamp != now && old.stamp != (stamp{}) {
		c.unstored += now.size
	}
	const narrower = "work in a smaller directory"
	switch {
	case c.seenFiles > c.files:
		return c.refusal(fmt.Sprintf("it has over %d files", c.files), c.filesUnder, narrower)
	case c.seenBytes > c.bytes:
		return c.refusal(fmt.Sprintf("it holds over %d GB", c.bytes>>30), c.bytesUnder, narrower)
	}
	return nil
}

func (c *census) refusal(why string, shares map[string]int64, fix string) error {
	largest := slices.MaxFunc(slices.Sorted(maps.Keys(shares)), func(a, b string) int { return cmp.Compare(shares[a], shares[b]) })
	return fmt.Errorf("%w: %s, and the largest part seen is %q; name what the task does not need in .gitignore, or %s", ErrTooLarge, why, largest, fix)
}
