package dashboard

import (
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"sync"
	"syscall"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/runtree"
)

const (
	// cachedRuns bounds the runs that are kept while nobody is looking at them.
	cachedRuns = 32
	warmRuns   = 8
)

// runCache keeps the indexes of the runs that were looked at last.
type runCache struct {
	home *runtree.Home

	mu sync.Mutex
	// kept runs from the least to the most recently used.
	kept []*runIndex
}

func newRunCache(home *runtree.Home) *runCache { return &runCache{home: home} }

// take returns a run, caught up with its journal. The caller puts it back.
func (s *runCache) take(id string) (*runIndex, error) {
	c, err := s.find(id)
	if err == nil {
		if err = c.catchUp(); err == nil {
			return c, nil
		}
		s.discard(c)
	}
	switch {
	case errors.Is(err, errOutdated):
		return s.take(id)
	case errors.Is(err, nofollow.ErrUnsafe), errors.Is(err, syscall.ENOTDIR), errors.Is(err, fs.ErrPermission):
		return nil, problemf(http.StatusUnprocessableEntity, "run %s is damaged: %v", id, err)
	}
	return nil, err
}

func (s *runCache) find(id string) (*runIndex, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var c *runIndex
	if i := s.index(id); i >= 0 {
		c = s.kept[i]
		s.kept = slices.Delete(s.kept, i, i+1)
	} else {
		run, err := s.home.Open(id)
		if err != nil {
			return nil, err
		}
		c = newRunIndex(run)
	}
	c.users++
	s.kept = append(s.kept, c)
	if idle := slices.IndexFunc(s.kept, func(c *runIndex) bool { return c.users == 0 }); idle >= 0 && len(s.kept) > cachedRuns {
		s.drop(s.kept[idle])
	}
	return c, nil
}

func (s *runCache) release(c *runIndex) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.users--; len(s.kept) > cachedRuns && c.users == 0 || !slices.Contains(s.kept, c) {
		s.drop(c)
	}
}

// discard puts back an index that is of no further use.
func (s *runCache) discard(c *runIndex) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.users--
	s.drop(c)
}

// forget lets go of a run that was removed.
func (s *runCache) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.index(id); i >= 0 {
		s.drop(s.kept[i])
	}
}

func (s *runCache) index(id string) int {
	return slices.IndexFunc(s.kept, func(c *runIndex) bool { return c.run.ID() == id })
}

// drop leaves the closing to the last user, if there is one.
func (s *runCache) drop(c *runIndex) {
	s.kept = slices.DeleteFunc(s.kept, func(other *runIndex) bool { return other == c })
	if c.users == 0 {
		_ = c.run.Close()
	}
}

func (s *runCache) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.kept) > 0 {
		s.drop(s.kept[0])
	}
}
