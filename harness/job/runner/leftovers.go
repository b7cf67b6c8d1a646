package runner

import (
	"errors"
	"io/fs"
	"os"
)

// leftoverDirs lists the paths that did not exist before the episode, and where the CLI may leave an empty directory.
type leftoverDirs []string

// noteLeftoverDirs is called before the start, so that what was there already stays.
func noteLeftoverDirs(paths []string) (absent leftoverDirs) {
	for _, path := range paths {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, path)
		}
	}
	return absent
}

func (l leftoverDirs) remove() {
	for _, path := range l {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path) // it fails for a directory that holds anything
		}
	}
}
