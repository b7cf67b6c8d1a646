package runtree

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/vigil/vigil/internal/git/checkpoint"
)

// storeDir holds a workspace's checkpoints, in that workspace's directory.
const storeDir = "store"

// StorePath is where the workspace's checkpoints are kept.
func (r *Run) StorePath() string { return filepath.Join(r.home.Path(), r.storeName()) }

// CheckStore refuses a checkpoint store that is missing, or that is reached through a link.
func (r *Run) CheckStore() error {
	store, err := r.home.dir.Sub(r.storeName())
	if errors.Is(err, fs.ErrNotExist) {
		return checkpoint.Lost(r.StorePath())
	} else if err != nil {
		return err
	}
	return store.Close()
}

func (r *Run) storeName() string {
	return path.Join(workspacesDir, pathKey(r.spec.Workspace), storeDir)
}
