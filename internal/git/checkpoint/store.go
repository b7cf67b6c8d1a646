// Package checkpoint keeps byte-exact snapshots of a workspace in a private bare git store.
//
// Git is never shown the workspace: this package walks it and streams the bytes into the store, so no attribute,
// filter or hook can act on them. The user's repositories are only asked what they track and where their refs point.
// A snapshot holds regular files, their executable bit and symbolic links, inside nested repositories too. It leaves
// out .git, empty directories, special files, and ignored files and common caches that no repository tracks.
// It skips a file over 1 GB, and refuses a workspace that is too large before it has read much of it.
package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/glob"
	"github.com/vigil/vigil/internal/text/match"
)

// ErrWorkspaceGone is wrapped by the error of a call that needs the workspace when it no longer exists.
var ErrWorkspaceGone = errors.New("the workspace is gone")

// Options says where a Store lives and what it captures.
type Options struct {
	Git       string            // absolute path of git 2.30 or later
	Dir       string            // the store, outside the workspace; made if missing
	Workspace string            // the directory to capture
	Marker    string            // "NAME=value", put in each git's environment so that a crash sweep finds it
	Home      map[string]string // HOME and XDG_CONFIG_HOME, used only to find the user's global ignore file
	Run       string            // whose inventory applies, if any
	Lenders   []string          // other repositories, which outlast this one and whose objects it need not copy
	Include   glob.Patterns     // the files in that inventory that snapshots may hold once no rule ignores them
}

// Store holds the snapshots of one workspace. It is safe for concurrent use and needs no closing.
type Store struct {
	Reader
	opts     Options
	capacity capacity
	repos    sync.Map // inspect.Repository to *repoCache

	mu      sync.Mutex      // serialises whatever writes to the store or the workspace
	latest  *stored         // nil until the first snapshot, and again after a failed one
	private map[string]bool // privateList, once it has been needed

	inventory    inventory
	hasInventory bool
	keptIDs      map[string]bool // see keptBlobs
	duplicates   sync.Map        // the names that duplicateFinder has found
	committed    committedFiles
	tracked      map[string]bool // see Track
}

const (
	latestRef  = "refs/heads/latest"
	packDir    = "objects/pack"
	leftOutDir = "left-out"
)

// storeFiles are written directly, because git init would add templates and the file system's case rules.
var storeFiles = map[string]string{
	"HEAD": "ref: " + latestRef + "\n",
	// Objects only ever go into packs, which every git version syncs: one flush per snapshot, not one per file.
	"config": `[core]
	repositoryformatversion = 0
	bare = true
	compression = 1
	bigFileThreshold = 16m
	protectNTFS = false
	protectHFS = false
	quotePath = false
[fastimport]
	unpackLimit = 0
[gc]
	auto = 0
[repack]
	writeBitmaps = false
`,
	// These outrank a captured .gitattributes, so that plain git also extracts exact bytes.
	"info/attributes": "* -text -ident -filter !eol !diff !working-tree-encoding -export-ignore -export-subst\n",
}

// Open opens or makes the store. The caller must hold the workspace exclusively, because Open clears away whatever
// a killed process left behind. It runs no git, and works when the workspace is gone so that snapshots stay readable.
func Open(opts Options) (*Store, error) {
	for _, p := range []string{opts.Git, opts.Dir, opts.Workspace} {
		if !filepath.IsAbs(p) {
			return nil, fmt.Errorf("checkpoints need absolute paths for git, the store and the workspace, not %q", p)
		}
	}
	if paths.Within(paths.Resolved(opts.Dir), paths.Resolved(opts.Workspace)) {
		return nil, fmt.Errorf("the checkpoint store %s is inside the workspace; keep it somewhere else", opts.Dir)
	}
	s := newStore(opts)
	if err := cmp.Or(s.prepare(), Unstage(s.dir, ""), s.loadInventory()); err != nil {
		return nil, fmt.Errorf("open the checkpoint store: %w", err)
	}
	return s, nil
}

// OpenedWith reports whether the store has these options.
func (s *Store) OpenedWith(opts Options) bool { return reflect.DeepEqual(s.opts, opts) }

// Inspect is Open for a caller that does not hold the workspace, and so may use only what changes neither it nor the store.
func Inspect(opts Options) (*Store, error) {
	s := newStore(opts)
	return s, s.loadInventory()
}

func newStore(opts Options) *Store {
	reader := Reader{dir: opts.Dir, git: storeGit(opts.Git, opts.Dir).WithEnv(opts.Marker), recent: &recentTrees{}}
	return &Store{Reader: reader, opts: opts, capacity: defaultCapacity}
}

// prepare makes whatever the store lacks, and cleans up after a killed process.
func (s *Store) prepare() error {
	parent, name := filepath.Dir(s.dir), filepath.Base(s.dir)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	err := withDir(parent, func(d *nofollow.Dir) error {
		return cmp.Or(d.MkdirAll(path.Join(name, packDir)), d.MkdirAll(path.Join(name, "refs")))
	})
	if err != nil {
		return err
	}
	for name, text := range storeFiles {
		if err := git.WriteFile(s.dir, name, text); err != nil {
			return err
		}
	}
	var alternates string
	for _, lender := range s.opts.Lenders {
		alternates += objectsOf(lender) + "\n"
	}
	if alternates != "" {
		if err := git.WriteFile(s.dir, "objects/info/alternates", alternates); err != nil {
			return err
		}
	}
	return withDir(s.dir, removeLeftovers)
}

func withDir(dir string, do func(*nofollow.Dir) error) error {
	d, err := nofollow.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	return do(d)
}

// removeLeftovers deletes locks, temporary files, emptied refs and half-written packs. No finished snapshot needs them.
func removeLeftovers(d *nofollow.Dir) error {
	store := os.DirFS(d.Path())
	empty := func(name string) bool {
		info, err := fs.Stat(store, name)
		return errors.Is(err, fs.ErrNotExist) || (err == nil && info.Size() == 0)
	}
	return fs.WalkDir(store, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		base, ext := entry.Name(), path.Ext(name)
		switch {
		case ext == ".lock", ext == ".keep",
			strings.HasPrefix(base, "tmp_"), strings.HasPrefix(base, ".tmp-"), strings.HasPrefix(base, "fast_import_crash_"),
			strings.HasPrefix(name, "refs/") && empty(name),
			path.Dir(name) == packDir && (empty(stem(name)+".pack") || empty(stem(name)+".idx")):
			return d.Remove(name)
		}
		return nil
	})
}

var runID = match.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

func validateTrees(trees ...string) error {
	for _, tree := range trees {
		if !git.IsObjectID(tree) {
			return fmt.Errorf("%q is not a checkpoint's tree id", tree)
		}
	}
	return nil
}

// Keep durably points refs/vigil/<run>/<n> at a commit of tree, replacing what it pointed at before.
func (s *Store) Keep(ctx context.Context, run string, n int, tree string) error {
	return s.keepAs(ctx, run, strconv.Itoa(n), tree)
}

func (s *Store) keepAs(ctx context.Context, run, name, tree string) error {
	if !runID().MatchString(run) || strings.Contains(run, "..") || strings.HasSuffix(run, ".") || strings.HasSuffix(run, ".lock") {
		return fmt.Errorf("run id %q cannot name a checkpoint; use letters, digits, and inner dots, dashes or underscores", run)
	}
	if err := validateTrees(tree); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	commit, err := s.commitOf(ctx, tree)
	if err != nil {
		return fmt.Errorf("keep checkpoint %s: %w", name, err)
	}
	return git.WriteFile(s.dir, path.Join("refs/vigil", run, name), commit+"\n")
}

func (s *Store) commitOf(ctx context.Context, tree string) (string, error) {
	if s.latest != nil && s.latest.tree == tree {
		return s.latest.commit, nil
	}
	_, commit, err := (&importer{store: s.Reader}).commit(ctx, tree, nil)
	return commit, err
}

// workspace returns the workspace's path with links resolved, as git would see it.
func (s *Store) workspace() (string, error) {
	dir := paths.Resolved(s.opts.Workspace)
	info, err := os.Stat(dir)
	if isMissing(err) || (err == nil && !info.IsDir()) {
		return "", fmt.Errorf("%w: %s", ErrWorkspaceGone, s.opts.Workspace)
	}
	return dir, err
}

func (s *Store) withWorktree(use func(*worktree) error) error {
	workspace, err := s.workspace()
	if err != nil {
		return err
	}
	tree, err := openWorktree(workspace)
	if err != nil {
		return err
	}
	defer tree.close()
	return use(tree)
}
