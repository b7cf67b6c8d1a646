package inspect

import (
	"io"
	"os"
	"slices"
	"strings"
)

// maxRead is the most that is read of any one file.
const maxRead = 1 << 20

// read gives the start of a regular file, and nothing for anything else.
func read(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxRead)) // what could be read is all there is to judge
	return content
}

// list gives up to limit entries of a directory, or none if it has more.
func list(dir string, limit int) (entries []os.DirEntry, tooMany bool) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil, false
	}
	file, err := open(dir)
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
