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
	"github.com/vigil/vigil/supervisor/operator"
)

// cachedRuns bounds the runs that are kept while nobody is looking at them.
const cachedRuns = 32

// runCache keeps the indexes of the runs that were looked at last.
type runCache struct {
	home     *runtree.Home
	operator operator.Operator

	mu sync.Mutex
	// lru runs from the least to the most recently used.
	lru []*runIndex
}

// take returns a run, caught up with its journal. The caller releases it.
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
		c = s.lru[i]
		s.lru = slices.Delete(s.lru, i, i+1)
	} else {
		run, err := s.home.Open(id)
		if err != nil {
			return nil, err
		}
		c = newRunIndex(run, s.operator)
	}
	c.users++
	s.lru = append(s.lru, c)
	if idle := slices.IndexFunc(s.lru, func(c *runIndex) bool { return c.users == 0 }); idle >= 0 && len(s.lru) > cachedRuns {
		s.drop(s.lru[idle])
	}
	return c, nil
}

func (s *runCache) release(c *runIndex) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.users--
	if surplus := len(s.lru) > cachedRuns && c.users == 0; surplus || !slices.Contains(s.lru, c) {
		s.drop(c)
	}
}

// discard releases an index and evicts it.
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
		s.drop(s.lru[i])
	}
}

func (s *runCache) index(id string) int {
	return slices.IndexFunc(s.lru, func(c *runIndex) bool { return c.run.ID() == id })
}

// drop leaves the closing to the last user, if there is one.
func (s *runCache) drop(c *runIndex) {
	s.lru = slices.DeleteFunc(s.lru, func(other *runIndex) bool { return other == c })
	if c.users == 0 {
		_ = c.run.Close()
	}
}

func (s *runCache) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.lru) > 0 {
		s.drop(s.lru[0])
	}
}
