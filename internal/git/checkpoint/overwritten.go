package checkpoint

import (
	"bytes"
	"context"
	"hash/maphash"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/sys/paths"
)

// maxCompared is how much of a file is searched for the user's lines.
const maxCompared = 4 << 20

// committedFiles is the ids of the workspace's files in one of the user's commits.
type committedFiles struct {
	commit string
	ids    map[string]string
}

// Overwritten names the files that held uncommitted work of the user's in tree found, some of which tree now lacks.
// Commit is the user's last, and is empty if there is none. All files are then uncommitted, and one counts only if nothing of it is left.
func (s *Store) Overwritten(ctx context.Context, commit, found, now string) (names []string, _ error) {
	differences, err := s.differences(ctx, found, now)
	if err != nil {
		return nil, err
	}
	stillThere := map[string]bool{}
	for _, d := range differences {
		stillThere[d.To.ID] = true
	}
	differences = slices.DeleteFunc(differences, func(d difference) bool {
		return d.From.Mode == git.ModeNone || d.newlyIgnored || stillThere[d.From.ID]
	})
	if len(differences) == 0 {
		return nil, nil
	}
	user, committed := s.committedIn(ctx, commit)
	differences = slices.DeleteFunc(differences, func(d difference) bool {
		return committed[d.Path] == d.From.ID || atOrAbove(path.Dir(d.Path), func(dir string) bool { return committed[dir] != "" })
	})
	var ids, committedIDs []string
	for _, d := range differences {
		ids = append(ids, d.From.ID)
		if d.To.Mode != git.ModeNone {
			ids = append(ids, d.To.ID)
		}
		if id := committed[d.Path]; id != "" {
			committedIDs = append(committedIDs, id)
		}
	}
	// A commit that cannot be read has none of the user's lines.
	old, _ := lineSets(ctx, user, committedIDs)
	sets, err := lineSets(ctx, s.git, ids)
	for _, d := range differences {
		theirs, base, lost, kept := sets[d.From.ID], old[committed[d.Path]], 0, 0
		for line := range theirs {
			if sets[d.To.ID][line] {
				kept++
			} else if !base[line] {
				lost++
			}
		}
		// Work that only deleted lines is lost when the file is as it was committed.
		undone := d.To.ID == committed[d.Path] && len(theirs) != len(base)
		if undone || (lost > 0 && (commit != "" || kept == 0)) {
			names = append(names, d.Path)
		}
	}
	return names, err
}

// committedIn also has the path of each submodule. It is empty if the commit cannot be read.
func (s *Store) committedIn(ctx context.Context, commit string) (git.Runner, map[string]string) {
	workspace := paths.Resolved(s.opts.Workspace)
	repo, found := inspect.Find(workspace)
	if !found || commit == "" {
		return git.Runner{}, nil
	}
	if s.committed.commit != commit {
		ctx, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		prefix, ids := strings.TrimPrefix(withSlash(workspace), withSlash(repo.Root)), map[string]string{}
		err := s.gitIn(repo).ListTree(ctx, func(e git.Entry) {
			if name, inside := strings.CutPrefix(e.Path, prefix); inside {
				ids[name] = e.ID
			}
		}, "-r", commit)
		if err != nil {
			return git.Runner{}, nil
		}
		s.committed = committedFiles{commit, ids}
	}
	return s.gitIn(repo), s.committed.ids
}

// lineSets gives each blob's lines, as hashes, without the space around them.
func lineSets(ctx context.Context, repo git.Runner, ids []string) (map[string]map[uint64]bool, error) {
	sets := map[string]map[uint64]bool{}
	return sets, repo.ReadObjects(ctx, ids, func(i int, content io.Reader, _ int64) error {
		text, err := io.ReadAll(io.LimitReader(content, maxCompared))
		sets[ids[i]] = map[uint64]bool{}
		for line := range bytes.Lines(text) {
			if line = bytes.TrimSpace(line); len(line) > 0 {
				sets[ids[i]][maphash.Bytes(lineSeed, line)] = true
			}
		}
		return err
	})
}

var lineSeed = maphash.MakeSeed()

// IsBack reports whether the workspace has a file as the run found it: as its copy, or else as tree found has it.
func (s *Store) IsBack(ctx context.Context, found, name string) (back bool) {
	err := s.withWorktree(func(tree *worktree) error {
		if s.inventory.Entries[name].Copy != "" {
			back = s.isAsKept(ctx, tree, name)
			return nil
		}
		file, err := s.Find(ctx, found, name)
		back = tree.holds(ctx, name, git.Object{Mode: file.mode, ID: file.id})
		return err
	})
	return err == nil && back
}
