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

// deniedPermissions returns the permissions that a restored file with this content must not get. A directory has no id.
func (w *worktree) deniedPermissions(name, id string) fs.FileMode {
	isPrivateDir := id == "" && w.private[name+"/"]
	if isPrivateDir || w.private[privateFile(name, id)] {
		return othersBits
	}
	return 0
}
