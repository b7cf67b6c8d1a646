package checkpoint

import (
	"context"
	"crypto/sha1"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
)

// queryTimeout bounds a query of the user's repository, where a FIFO in place of a file would block git for ever.
const queryTimeout = 2 * time.Minute

// gitIn runs git in one of the user's repositories.
func (s *Store) gitIn(repo inspect.Repository) git.Runner {
	return git.Untrusted(s.opts.Git, repo.Root, repo.GitDir).WithEnv(s.opts.Marker)
}

// repoCache is what git has said about a repository, kept between snapshots.
type repoCache struct {
	mu       sync.Mutex
	settings *ignoreSettings
	indexSum string
	tracked  []string
	// refs is as of refsStamp.
	refs      state.Refs
	refsStamp string
}

func (s *Store) cacheFor(repo inspect.Repository) *repoCache {
	cache, _ := s.repos.LoadOrStore(repo, &repoCache{})
	return cache.(*repoCache)
}

type ignoreSettings struct {
	excludesFile string
	foldCase     bool
}

// ignoreSettings asks git once per repository, and falls back on git's defaults while it gets no answer.
func (s *Store) ignoreSettings(ctx context.Context, repo inspect.Repository) ignoreSettings {
	cache := s.cacheFor(repo)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.settings != nil {
		return *cache.settings
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	query := s.gitIn(repo)
	var settings ignoreSettings
	home, configHome := s.opts.Home["HOME"], s.opts.Home["XDG_CONFIG_HOME"]
	if home != "" {
		query = query.WithEnv("HOME=" + home)
		settings.excludesFile = filepath.Join(home, ".config", "git", "ignore")
	}
	if configHome != "" {
		query = query.WithEnv("XDG_CONFIG_HOME=" + configHome)
		settings.excludesFile = filepath.Join(configHome, "git", "ignore")
	}
	out, err := query.Lookup(ctx, "config", "-z", "--get-regexp", `^core\.(excludesfile|ignorecase)$`)
	for _, record := range git.SplitNUL(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if key == "core.ignorecase" {
			settings.foldCase = !hasValue || slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		} else if rest, inHome := strings.CutPrefix(value, "~/"); inHome {
			settings.excludesFile = filepath.Join(home, rest)
		} else {
			settings.excludesFile = inspect.Absolute(repo.Root, value)
		}
	}
	if err == nil {
		cache.settings = &settings
	}
	return settings
}

// repository is one of the user's repositories as one scan sees it.
type repository struct {
	inspect.Repository
	top      string // Root, ending in a slash
	store    *Store
	outer    *repository
	foldCase bool

	once    sync.Once
	tracked []string // sorted, and in lower case if foldCase
	err     error
}

func (r *repository) indexPath() string { return filepath.Join(r.GitDir, "index") }

// tracks reports whether the index holds an absolute path or anything below it.
func (r *repository) tracks(ctx context.Context, path string) (bool, error) {
	r.once.Do(func() { r.tracked, r.err = r.readIndex(ctx) })
	path = r.fold(path[len(r.top):])
	if _, found := slices.BinarySearch(r.tracked, path); found {
		return true, nil
	}
	i, _ := slices.BinarySearch(r.tracked, path+"/")
	return i < len(r.tracked) && strings.HasPrefix(r.tracked[i], path+"/"), r.err
}

func (r *repository) fold(text string) string {
	if r.foldCase {
		return strings.ToLower(text)
	}
	return text
}

// readIndex starts git only if the index's bytes have changed.
func (r *repository) readIndex(ctx context.Context) ([]string, error) {
	index, err := inspect.OpenRegular(r.indexPath(), true)
	if isMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer index.Close()
	hash := sha1.New()
	if _, err := io.Copy(hash, index); err != nil {
		return nil, err
	}
	cache := r.store.cacheFor(r.Repository)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if sum := string(hash.Sum(nil)); sum != cache.indexSum {
		ctx, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		out, err := r.store.gitIn(r.Repository).Output(ctx, "ls-files", "-z")
		if err != nil {
			return nil, err
		}
		cache.indexSum, cache.tracked = sum, git.SplitNUL(r.fold(out))
		slices.Sort(cache.tracked)
	}
	return cache.tracked, nil
}
