package checkpoint

import (
	"io/fs"
	"os"
	"slices"
)

const (
	// privateList names what was ever captured while closed to other users, which git's modes cannot say: a directory
	// by its path and a slash, and a file by privateFile.
	privateList = "private"
	othersBits  = 0o077
)

func privateFile(path, id string) string { return path + " " + id }

// notePrivateDir takes a path that ends in a slash.
func (sc *scanner) notePrivateDir(dir *os.File, path string) {
	if info, err := dir.Stat(); err == nil && info.Mode()&othersBits == 0 {
		sc.note(&sc.private, path)
	}
}

// rememberPrivate adds to privateList those items that it lacks.
func (s *Store) rememberPrivate(items []string) (err error) {
	if len(items) > 0 && s.private == nil {
		if s.private, err = s.readSet(privateList); err != nil {
			return err
		}
	}
	items = slices.DeleteFunc(items, func(item string) bool { return s.private[item] })
	for _, item := range items {
		s.private[item] = true
	}
	return s.extendList(privateList, items...)
}

// withheld is the permissions that a file with this content must not get or, with no id, a directory.
func (w *worktree) withheld(name, id string) fs.FileMode {
	if id == "" && w.private[name+"/"] || w.private[privateFile(name, id)] {
		return othersBits
	}
	return 0
}
