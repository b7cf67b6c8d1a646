package runtree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/vigil/vigil/internal/git/branch"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

// AgentHome makes the directory that one agent keeps for the length of the run. As the executor it has one of
// its own, so that it can leave nothing there for the other roles to load.
func (r *Run) AgentHome(agent string, role episode.Role) (string, error) {
	if role != episode.Executor {
		agent += "/judge"
	}
	return r.makeWork("agents/" + pathKey(agent)[:8])
}

// HookSocket is where an episode's hook asks: within the agent's reach, but in no directory that it may write.
func (r *Run) HookSocket() (string, error) {
	dir, err := r.makeWork(".")
	return filepath.Join(dir, "hook.sock"), err
}

// FreshTemp empties the run's temporary directory and returns it.
func (r *Run) FreshTemp() (string, error) {
	if err := r.RemoveTemp(); err != nil {
		return "", err
	}
	if _, err := r.makeWork("."); err != nil {
		return "", err
	}
	return r.workPath("tmp"), r.home.dir.MkdirCache(r.workName("tmp"))
}

// RemoveTemp deletes the run's temporary directory.
func (r *Run) RemoveTemp() error {
	return errors.Join(r.home.dir.RemoveAll(r.workName("tmp")), nofollow.RemoveTree(paths.ShortTemp(r.workPath("tmp"))))
}

func (r *Run) makeWork(name string) (string, error) {
	return r.workPath(name), r.home.dir.MkdirAll(r.workName(name))
}

func (r *Run) workPath(name string) string {
	return filepath.Join(r.home.Path(), filepath.FromSlash(r.workName(name)))
}

func (r *Run) workName(name string) string { return path.Join(workDir, r.id, name) }

// OpenTemp opens a plain file that a sandboxed process left in the temporary directory.
func (r *Run) OpenTemp(name string) (*os.File, error) {
	return r.home.dir.Open(r.workName("tmp/" + name))
}

// CreateTemp makes a file in the temporary directory.
func (r *Run) CreateTemp(name string) (*os.File, error) {
	return r.home.dir.Create(r.workName("tmp/" + name))
}

const (
	cloneDir = "tree"
	gitDir   = "git"
)

// ClonePath is where the run with this id would have its clone.
func (h *Home) ClonePath(id string) string { return filepath.Join(h.Path(), workDir, id, cloneDir) }

// FreshClone empties the directory for the run's clone.
func (r *Run) FreshClone() (string, error) {
	if err := r.home.dir.RemoveAll(r.workName(cloneDir)); err != nil {
		return "", err
	}
	return r.makeWork(cloneDir)
}

// RetireClone moves the clone out of the way of a new one, unless there is one with this number already. It gives the new path.
func (r *Run) RetireClone(n int) (string, error) {
	from, to := r.workPath(cloneDir), r.workPath(fmt.Sprint(cloneDir, "-", n))
	if paths.Exists(to) || !paths.Exists(from) {
		return "", nil
	}
	return to, nofollow.Replacing(func() error { return os.Rename(from, to) })
}

const copyDir = "copy"

// FreshCopy empties the directory for a scratch copy of the workspace. It ends in the project's name, which some tools go by.
func (r *Run) FreshCopy() (string, error) {
	if err := r.RemoveCopy(); err != nil {
		return "", err
	}
	return r.makeWork(copyDir + "/" + filepath.Base(cmp.Or(r.spec.Repository, r.spec.Workspace)))
}

// RemoveCopy deletes the scratch copy.
func (r *Run) RemoveCopy() error { return r.home.dir.RemoveAll(r.workName(copyDir)) }

// OpenBranch opens the repository in which vigil builds the commits of a run, given its Source as that now stands.
func (r *Run) OpenBranch(git branch.Git, source *state.Source) (*branch.Repo, error) {
	if err := r.dir.MkdirAll(gitDir); err != nil {
		return nil, err
	}
	return git.Open(source, r.pathOf(gitDir), r.StorePath())
}

// storeDir holds a workspace's checkpoints, in that workspace's directory.
const storeDir = "store"

// StorePath is where the workspace's checkpoints are kept.
func (r *Run) StorePath() string { return filepath.Join(r.home.Path(), storeName(r.spec.Workspace)) }

// StoreOptions says how to open the run's checkpoints, given git's path and the run's present settings.
func (r *Run) StoreOptions(git string, s settings.Settings) checkpoint.Options {
	options := checkpoint.Options{
		Git: git, Dir: r.StorePath(), Workspace: r.spec.Workspace, Marker: r.Marker(), Home: s.Env.Values, Run: r.id, Include: s.Ignored.Include,
	}
	if parent := r.spec.Parent; parent != nil && !r.spec.InFleet() {
		options.Lenders = []string{filepath.Join(r.home.Path(), storeName(filepath.Join(r.home.ClonePath(parent.Run), r.spec.Source.Prefix)))}
	}
	if r.spec.Store != nil {
		options.Lenders = append(options.Lenders, r.home.mirrorPath(r.spec.Store.URL))
	}
	return options
}

// CheckStore refuses a checkpoint store that is missing, or that is reached through a link.
func (r *Run) CheckStore() error {
	store, err := r.home.dir.Sub(storeName(r.spec.Workspace))
	if errors.Is(err, fs.ErrNotExist) {
		return checkpoint.Lost(r.StorePath())
	} else if err != nil {
		return err
	}
	return store.Close()
}

func storeName(workspace string) string {
	return path.Join(workspacesDir, pathKey(workspace), storeDir)
}
