package checkpoint

import (
	"bufio"
	"context"
	"strings"

	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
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
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var refs state.Refs
	query := s.gitIn(repo)
	err = query.Stream(ctx, func(out *bufio.Reader) error { return readRefs(&refs, out, most) },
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

func readRefs(r *state.Refs, out *bufio.Reader, most int) error {
	lines := bufio.NewScanner(out)
	for others := 0; lines.Scan(); {
		id, rest, _ := strings.Cut(lines.Text(), " ")
		name, mark, _ := strings.Cut(rest, " ")
		switch {
		case mark == "*":
			r.Head, r.Branch = id, strings.TrimPrefix(name, "refs/heads/")
		case name == "refs/stash":
		case others < most:
			others++
		default:
			continue
		}
		if r.Refs == nil {
			r.Refs = map[string]string{}
		}
		r.Refs[name] = id
	}
	return lines.Err()
}
