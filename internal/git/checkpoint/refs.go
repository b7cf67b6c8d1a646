package checkpoint

import (
	"bufio"
	"context"
	"fmt"
	"strings"
)

const maxRefs = 500

// Refs is where the user's repository pointed.
type Refs struct {
	Head   string            `json:"head,omitempty"`   // commit id; empty before the first commit
	Branch string            `json:"branch,omitempty"` // such as "main"; empty if HEAD is detached
	Refs   map[string]string `json:"refs,omitempty"`   // full name, such as "refs/heads/main", to object id
}

// Position names where HEAD is, such as "main at 1a2b3c4d5e6f". It is empty outside a repository.
func (r Refs) Position() string {
	if r.Branch == "" || r.Head == "" {
		return fmt.Sprintf("%s%.12s", r.Branch, r.Head)
	}
	return fmt.Sprintf("%s at %.12s", r.Branch, r.Head)
}

// UserRefs reports HEAD, the stash, the current branch and the first 500 other branches and tags of the repository
// that holds the workspace. Outside a repository it returns the zero Refs.
func (s *Store) UserRefs(ctx context.Context) (Refs, error) {
	workspace, err := s.workspace()
	if err != nil {
		return Refs{}, err
	}
	repo, found := findRepo(workspace)
	if !found {
		return Refs{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var refs Refs
	list := s.userGit(ctx, repo, "for-each-ref", "--format=%(objectname) %(refname) %(HEAD)", "refs/heads", "refs/stash", "refs/tags")
	if err := list.stream(ctx, refs.read); err != nil || refs.Head != "" {
		return refs, err
	}
	if refs.Head, err = s.userGit(ctx, repo, "rev-parse", "-q", "--verify", "HEAD").lookup(ctx); err != nil || refs.Head != "" {
		return refs, err
	}
	unborn, err := s.userGit(ctx, repo, "symbolic-ref", "-q", "HEAD").lookup(ctx)
	refs.Branch = strings.TrimPrefix(unborn, "refs/heads/")
	return refs, err
}

func (r *Refs) read(out *bufio.Reader) error {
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
