package runner

import (
	"errors"
	"io/fs"
	"os"
)

// litter is the paths at which an empty directory would be the CLI's doing.
type litter []string

// noteLitter is called before the start, so that what was there already stays.
func noteLitter(paths []string) (absent litter) {
	for _, path := range paths {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, path)
		}
	}
	return absent
}

func (l litter) remove() {
	for _, path := range l {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path) // it fails for a directory that holds anything
		}
	}
}
