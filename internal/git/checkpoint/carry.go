package checkpoint

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// objectsOf names a store's objects as git takes them for an alternate.
func objectsOf(store string) string { return strconv.Quote(filepath.Join(store, "objects")) }

// Import copies what another store has of some work, and the tree have lacks.
func (s *Store) Import(ctx context.Context, donor string, work state.Work, have string) error {
	if err := validateTrees(work.From, work.To, have); err != nil {
		return err
	}
	wanted := []string{work.From, work.To, "^" + have}
	for _, lockfile := range work.Lockfiles {
		wanted = append(wanted, lockfile.Blob)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	packer := storeGit(s.opts.Git, s.dir).WithEnv(s.opts.Marker, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+objectsOf(donor))
	packer.Diagnose = storeGit(s.opts.Git, donor).Diagnose
	err := packer.WithStdin(strings.NewReader(strings.Join(wanted, "\n")+"\n")).Run(ctx, nil, "pack-objects", "-q", "--revs", packDir+"/pack")
	return cmp.Or(err, syncPacks(s.dir))
}

// ForgetWorkspace drops what the run has noted of a workspace that is about to be made again. Its checkpoints stay. Open the store again afterwards.
func (s *Store) ForgetWorkspace() error {
	return withDir(filepath.Dir(s.dir), func(d *nofollow.Dir) error { return d.RemoveAll(s.runFile(".")) })
}

// Marked lists the files of a tree that have a conflict marker with one of these labels.
func (r Reader) Marked(ctx context.Context, tree string, labels [2]string) (names []string, _ error) {
	out, err := r.git.Lookup(ctx, "grep", "-l", "-z", "-I", "-e", "^<<<<<<< "+labels[0], "-e", "^>>>>>>> "+labels[1], tree)
	for _, name := range git.SplitNUL(out) {
		names = append(names, strings.TrimPrefix(name, tree+":"))
	}
	return names, err
}
