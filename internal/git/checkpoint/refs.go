package checkpoint

import (
	"bufio"
	"context"
	"crypto/sha1"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
)

const maxRefs = 500

// UserRefs reports HEAD, the stashes, the current branch and the first 500 other branches and tags of the repository
// that holds the workspace. Outside a repository it returns the zero Refs.
func (s *Store) UserRefs(ctx context.Context) (state.Refs, error) { return s.userRefs(ctx, maxRefs) }

func (s *Store) userRefs(ctx context.Context, most int) (state.Refs, error) {
	workspace, err := s.workspace()
	if err != nil {
		return state.Refs{}, err
	}
	repo, found := inspect.Find(workspace)
	if !found {
		return state.Refs{}, nil
	}
	// The stamp comes first, so that a change made meanwhile shows in the next.
	cache, stamp := s.cacheFor(repo), refsStamp(repo)
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if stamp == "" || stamp != cache.refsStamp {
		if cache.refs, err = s.askRefs(ctx, repo); err != nil {
			cache.refsStamp = ""
			return state.Refs{}, err
		}
		cache.refsStamp = stamp
	}
	refs := cache.refs
	refs.Refs, refs.Stashes = maps.Clone(refs.Refs), slices.Clone(refs.Stashes)
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(refs.Refs)), func(name string) bool { return name == "refs/stash" || name == "refs/heads/"+refs.Branch })
	for _, name := range others[min(most, len(others)):] {
		delete(refs.Refs, name)
	}
	return refs, nil
}

// refsStamp changes whenever a ref does. It is empty if the refs are too many to read sooner than git can, or are not in files.
func refsStamp(repo inspect.Repository) string {
	const mostFiles, largest = 200, 1 << 20
	sum, names := sha1.New(), []string{"packed-refs", "logs/refs/stash", "refs/stash", "refs/heads", "refs/tags"}
	sum.Write(inspect.ReadStart(filepath.Join(repo.GitDir, "HEAD"), true, largest))
	for i := 0; i < len(names); i++ {
		path := filepath.Join(repo.CommonDir, names[i])
		content := inspect.ReadStart(path, true, largest)
		if len(names) > mostFiles || len(content) == largest || paths.Exists(filepath.Join(repo.CommonDir, "reftable")) {
			return ""
		}
		fmt.Fprintf(sum, "%q %q", names[i], content)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			entries, _ := os.ReadDir(path) // Git finds no ref there either.
			for _, entry := range entries {
				names = append(names, names[i]+"/"+entry.Name())
			}
		}
	}
	return string(sum.Sum(nil))
}

func (s *Store) askRefs(ctx context.Context, repo inspect.Repository) (refs state.Refs, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	query := s.gitIn(repo)
	err = query.Stream(ctx, func(out *bufio.Reader) error { return readRefs(&refs, out) },
		"for-each-ref", "--format=%(objectname) %(refname) %(HEAD)", "refs/heads", "refs/stash", "refs/tags")
	if refs.Refs["refs/stash"] != "" {
		refs.Stashes = strings.Fields(query.OutputOrEmpty(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--"))
	}
	if err != nil || refs.Head != "" {
		return refs, err
	}
	// HEAD is detached, or else on a branch that has no commit yet.
	refs.Head, err = query.Lookup(ctx, "rev-parse", "-q", "--verify", "HEAD")
	if err != nil || refs.Head != "" {
		return refs, err
	}
	unborn, err := query.Lookup(ctx, "symbolic-ref", "-q", "HEAD")
	refs.Branch = strings.TrimPrefix(unborn, "refs/heads/")
	return refs, err
}

func readRefs(r *state.Refs, out *bufio.Reader) error {
	lines := bufio.NewScanner(out)
	for lines.Scan() {
		id, rest, _ := strings.Cut(lines.Text(), " ")
		name, mark, _ := strings.Cut(rest, " ")
		if mark == "*" {
			r.Head, r.Branch = id, strings.TrimPrefix(name, "refs/heads/")
		}
		if r.Refs == nil {
			r.Refs = map[string]string{}
		}
		r.Refs[name] = id
	}
	return lines.Err()
}
