package checkpoint

import (
	"bufio"
	"context"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
)

const maxRefs = 500

// UserRefs reports HEAD, the stash, the current branch and the first 500 other branches and tags of the repository
// that holds the workspace. Outside a repository it returns the zero Refs.
func (s *Store) UserRefs(ctx context.Context) (state.Refs, error) {
	workspace, err := s.workspace()
	if err != nil {
		return state.Refs{}, err
	}
	repo, found := findRepo(workspace)
	if !found {
		return state.Refs{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var refs state.Refs
	list := s.userGit(ctx, repo, "for-each-ref", "--format=%(objectname) %(refname) %(HEAD)", "refs/heads", "refs/stash", "refs/tags")
	if err := list.stream(ctx, func(out *bufio.Reader) error { return readRefs(&refs, out) }); err != nil || refs.Head != "" {
		return refs, err
	}
	if refs.Head, err = s.userGit(ctx, repo, "rev-parse", "-q", "--verify", "HEAD").lookup(ctx); err != nil || refs.Head != "" {
		return refs, err
	}
	unborn, err := s.userGit(ctx, repo, "symbolic-ref", "-q", "HEAD").lookup(ctx)
	refs.Branch = strings.TrimPrefix(unborn, "refs/heads/")
	return refs, err
}

func readRefs(r *state.Refs, out *bufio.Reader) error {
	lines := bufio.NewScanner(out)
	for others := 0; lines.Scan(); {
		id, rest, _ := strings.Cut(lines.Text(), " ")
		name, mark, _ := strings.Cut(rest, " ")
		switch {
		case mark == "*":
			r.Head, r.Branch = id, strings.TrimPrefix(name, "refs/heads/")
		case name == "refs/stash":
		case others < maxRefs:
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
