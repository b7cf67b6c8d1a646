package branch

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// exactBytes keeps files as they are stored, so that a checkpoint is also a commit's tree.
const exactBytes = "* -text -ident -filter !eol !working-tree-encoding\n"

// Clone fills an empty directory with the base commit on the run's branch. The
// clone has its own copy of every object, no remote, and the user's identity.
func (g Git) Clone(ctx context.Context, s *state.Source, dir string) error {
	clone := g.in(dir).WithEnv("GIT_ALLOW_PROTOCOL=file", "GIT_DEFAULT_REF_FORMAT=files")
	if err := clone.Run(ctx, nil, "init", "-q", "--template=", "--initial-branch="+s.Branch); err != nil {
		return err
	}
	info := filepath.Join(dir, ".git", "info")
	if err := errors.Join(os.MkdirAll(info, 0o700),
		os.WriteFile(filepath.Join(info, "attributes"), []byte(exactBytes), 0o600),
		os.WriteFile(filepath.Join(info, "exclude"), readGitFile(s, "info/exclude"), 0o600)); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"config", "--", "user.name", s.Name},
		{"config", "--", "user.email", s.Email},
		{"fetch", "-q", "--update-shallow", "--update-head-ok", "--no-write-fetch-head", "--no-recurse-submodules", s.Repository, s.Base + ":refs/heads/" + s.Branch},
		{"reset", "-q", "--hard", s.Base},
	} {
		if err := clone.Run(ctx, nil, args...); err != nil {
			return err
		}
	}
	return nil
}

// readGitFile gives a plain file of the user's git directory, or nothing.
func readGitFile(s *state.Source, name string) []byte {
	dir, err := nofollow.OpenRoot(s.GitDir)
	if err != nil {
		return nil
	}
	defer dir.Close()
	data, _ := dir.ReadFile(name, 1<<20)
	return data
}
