package runtree

import (
	"path/filepath"

	"github.com/vigil/vigil/internal/git/branch"
)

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

// OpenBranch opens the repository in which vigil builds the commits of a run that has a Source.
func (r *Run) OpenBranch(git branch.Git) (*branch.Repo, error) {
	if err := r.dir.MkdirAll(gitDir); err != nil {
		return nil, err
	}
	return git.Open(r.spec.Source, r.pathOf(gitDir), r.StorePath())
}
