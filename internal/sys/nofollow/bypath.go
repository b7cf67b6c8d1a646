package nofollow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveTree deletes a directory and all in it, read-only or not. It follows links only on the way to it.
func RemoveTree(path string) error {
	parent, err := OpenRoot(filepath.Dir(path))
	if err != nil {
		return unlessMissing(err)
	}
	defer parent.Close()
	return parent.RemoveAll(filepath.Base(path))
}

// ReplaceFile durably puts a file of the user's in place in one step. One that was there keeps its permissions.
func ReplaceFile(path string, content []byte) error {
	mode := fs.FileMode(0o644)
	if old, err := os.Lstat(path); err == nil && old.Mode().IsRegular() {
		mode = old.Mode().Perm()
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".vigil-draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return Replacing(func() error { return os.Rename(draft.Name(), path) })
}
