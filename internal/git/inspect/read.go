package inspect

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// maxRead is the most that is read of any one file.
const maxRead = 1 << 20

// OpenRegular opens a file for reading, and refuses a special one without blocking on it.
func OpenRegular(path string, followLink bool) (*os.File, error) {
	flags := readFlags
	if !followLink {
		flags |= noFollow
	}
	file, err := os.OpenFile(path, flags, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, errors.Join(fmt.Errorf("%s is not a regular file", path), err)
	}
	return file, nil
}

// ReadStart returns up to limit bytes of a regular file. Like git, it takes one that it cannot read to be empty.
func ReadStart(path string, followLink bool, limit int64) []byte {
	file, err := OpenRegular(path, followLink)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, limit))
	return content
}

// read is ReadStart that does not even open a link or a special file.
func read(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return ReadStart(path, false, maxRead)
}

// list gives up to limit entries of a directory, or none if it has more.
func list(dir string, limit int) (entries []os.DirEntry, tooMany bool) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil, false
	}
	file, err := os.OpenFile(dir, readFlags|noFollow, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	entries, _ = file.ReadDir(limit + 1)
	if len(entries) > limit {
		return nil, true
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, false
}
