// Package branch turns a run's checkpoints into commits, and carries them to
// the user's repository and its remote. Commits are made in a bare repository
// that no agent can reach. Git is never run in an agent's clone once the agent
// has had it, and in the user's repository no hook, filter or monitor runs.
package branch

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// Repo is vigil's own repository for one run. It borrows the objects of the
// user's repository and of the checkpoint store, and nothing else of theirs.
type Repo struct {
	// Joined is other people's commits that the branch has merged. A publication does not count them as its own.
	Joined []string

	source *state.Source
	user   Git
	dir    string
	bare   git.Runner
}

// Open makes the repository in dir, which exists, if it is not there yet.
func (g Git) Open(s *state.Source, dir, store string) (*Repo, error) {
	if _, err := os.Stat(filepath.Join(s.GitDir, "objects")); err != nil {
		return nil, fmt.Errorf("the repository %s is gone; put it back", s.Repository)
	}
	r := &Repo{source: s, user: g, dir: dir, bare: g.in(dir).WithEnv("GIT_DIR=" + dir)}
	files := map[string]string{
		"HEAD":                    "ref: refs/heads/" + s.Branch + "\n",
		"config":                  "[core]\n\trepositoryformatversion = 0\n\tbare = true\n",
		"objects/info/alternates": strconv.Quote(filepath.Join(s.GitDir, "objects")) + "\n" + strconv.Quote(filepath.Join(store, "objects")) + "\n",
		"refs/base":               s.Base + "\n",
	}
	if shallow := readGitFile(s, "shallow"); len(shallow) > 0 {
		files["shallow"] = string(shallow)
	}
	for name, text := range files {
		if err := git.WriteFile(dir, name, text); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// ImportPack imports a pack that an agent may have made, and returns the parents
// for a commit that keeps both the branch's tip and the agent's head.
func (r *Repo) ImportPack(ctx context.Context, pack io.Reader, head, tip string) ([]string, error) {
	if !git.IsObjectID(head) {
		return nil, errors.New("its HEAD is no commit")
	}
	if err := r.bare.WithStdin(pack).Run(ctx, nil, "index-pack", "--stdin", "--strict"); err != nil {
		return nil, err
	}
	shared, err := r.bare.Output(ctx, "merge-base", tip, head)
	switch {
	case err != nil:
		return nil, fmt.Errorf("its HEAD shares no history with the branch: %w", err)
	case shared == head:
		return []string{tip}, nil
	case shared == tip:
		return []string{head}, nil
	}
	return []string{tip, head}, nil
}

// Commit puts a tree on top of its parents. A lone parent that has that tree is returned as it is.
func (r *Repo) Commit(ctx context.Context, tree string, parents []string, message string, at time.Time) (string, error) {
	if len(parents) == 1 && r.bare.OutputOrEmpty(ctx, "rev-parse", parents[0]+"^{tree}") == tree {
		return parents[0], nil
	}
	args, author := []string{"commit-tree", "--no-gpg-sign", tree}, r.bare.WithStdin(strings.NewReader(message))
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		author = author.WithEnv(who+"NAME="+r.source.Name, who+"EMAIL="+r.source.Email, who+"DATE="+at.Local().Format(time.RFC3339))
	}
	return author.Output(ctx, args...)
}

// Pack writes the objects that a commit has, and that neither the base has nor the commit have, if that is given.
func (r *Repo) Pack(ctx context.Context, commit, have string, out io.Writer) error {
	return r.bare.WithStdin(strings.NewReader(commit+"\n^"+r.source.Base+"\n^"+cmp.Or(have, r.source.Base)+"\n")).Run(ctx, out, "pack-objects", "-q", "--revs", "--stdout")
}

func (r *Repo) ref() string { return "refs/heads/" + r.source.Branch }

func (r *Repo) isAncestor(ctx context.Context, older, newer string) bool {
	return r.bare.Succeeds(ctx, "merge-base", "--is-ancestor", older, newer)
}

// Deliver moves the run's branch in the user's repository from last, which may
// be empty, to a commit. It leaves alone a branch that is checked out, or was
// moved other than along the run's own commits.
func (r *Repo) Deliver(ctx context.Context, commit, last string) error {
	user, ref := r.user.in(r.source.Repository), r.ref()
	if err := git.WriteFile(r.dir, ref, commit+"\n"); err != nil {
		return err
	}
	found, err := user.Output(ctx, "for-each-ref", "--format=%(objectname) %(worktreepath)", ref)
	now, checkedOut, _ := strings.Cut(found, " ")
	if err != nil || now == commit {
		return err
	}
	if err := r.send(ctx, commit, now); err != nil {
		return err
	}
	if checkedOut != "" {
		return fmt.Errorf("it is checked out in %s; to catch up there: git merge %.12s", checkedOut, commit)
	}
	moved := now != "" && now != last
	alongRun := func() bool {
		return r.isAncestor(ctx, cmp.Or(last, r.source.Base), now) && r.isAncestor(ctx, now, commit)
	}
	if moved && !alongRun() {
		return fmt.Errorf("it has been moved; to catch up on it: git merge %.12s", commit)
	}
	move := func() error {
		return user.WithSetting("core.filesRefLockTimeout", "1000").Run(ctx, nil, "update-ref", "--no-deref", "-m", "vigil", ref, commit, now)
	}
	if err = move(); err != nil && r.removeOwnLock(ctx, commit) {
		return move()
	}
	return err
}

// send gives the user's repository the objects of a commit, apart from those of one that it has.
func (r *Repo) send(ctx context.Context, commit, have string) error {
	packed, packer := io.Pipe()
	defer packed.Close()
	go func() { packer.CloseWithError(r.Pack(ctx, commit, have, packer)) }()
	// As in git fetch, a few objects are unpacked: a pack for each round would slow every git command there.
	const headerSize, unpackLimit = 12, 100
	pack, receive := bufio.NewReader(packed), []string{"index-pack", "--stdin"}
	if header, err := pack.Peek(headerSize); err == nil && binary.BigEndian.Uint32(header[headerSize-4:]) < unpackLimit {
		receive = []string{"unpack-objects", "-q"}
	}
	return r.user.in(r.source.Repository).WithStdin(pack).Run(ctx, nil, receive...)
}

// removeOwnLock removes the lock that an earlier move of the branch left when it was killed. It has none of the user's
// commits in it, and has outlasted a wait that no git at work would have.
func (r *Repo) removeOwnLock(ctx context.Context, commit string) (removed bool) {
	dir, err := nofollow.OpenRoot(r.source.GitDir)
	if err != nil {
		return false
	}
	defer dir.Close()
	content, err := dir.ReadFile(r.ref()+".lock", 1<<10)
	target := strings.TrimSpace(string(content))
	return err == nil && (target == "" || (git.IsObjectID(target) && r.isAncestor(ctx, target, commit))) && dir.Remove(r.ref()+".lock") == nil
}

// Git is the program, and the operator's environment to run it in.
type Git struct {
	Path string
	Env  map[string]string
	// CredentialHelper, if set, is for a user who has none.
	CredentialHelper string
}

func (g Git) in(dir string) git.Runner { return git.AsUser(g.Path, dir, g.Env) }
