package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/adapters"
)

// makeFiles sets up Home and Temp. An earlier episode could write there, so
// whatever stands in a file's way is replaced and never written through.
func makeFiles(request adapters.Request, files []adapters.File) error {
	for _, file := range files {
		if err := makeFile(request, file); err != nil {
			return fmt.Errorf("prepare %s for the agent: %w", file.Path, err)
		}
	}
	return nil
}

func makeFile(request adapters.Request, file adapters.File) error {
	for _, dir := range []string{request.Temp, request.Home} {
		if name, ok := under(dir, file.Path); ok && (name != "." || file.Dir) {
			root, err := openOwnDirectory(dir)
			if err != nil {
				return err
			}
			defer root.Close()
			return place(root, name, file)
		}
	}
	return errors.New("it is outside the agent's home and temporary directories")
}

func under(dir, path string) (name string, ok bool) {
	name, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsAbs(dir) || !filepath.IsLocal(name) {
		return "", false
	}
	return name, true
}

// openOwnDirectory makes dir if need be, in place of anything else of that name.
func openOwnDirectory(dir string) (*os.Root, error) {
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		if err := os.Remove(dir); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(dir)
}

func place(root *os.Root, name string, file adapters.File) error {
	if err := makeDirectory(root, filepath.Dir(name)); err != nil {
		return err
	}
	if file.Fresh {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	if file.Dir {
		return makeDirectory(root, name)
	}
	old, err := root.Lstat(name)
	exists := err == nil
	if exists && file.CopyOf != "" && (old.IsDir() || old.Mode().IsRegular()) {
		return nil
	}

	// The draft's name is fixed, so that the next attempt clears what a crash left.
	draft := filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+".partial")
	if err := root.RemoveAll(draft); err != nil {
		return err
	}
	if err := writeDraft(root, draft, file); err != nil {
		return errors.Join(err, root.RemoveAll(draft))
	}
	if exists {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	return root.Rename(draft, name)
}

func writeDraft(root *os.Root, draft string, file adapters.File) error {
	switch {
	case file.CopyOf != "":
		home, err := root.Stat(".")
		if err != nil {
			return err
		}
		return copyTree(root, draft, file.CopyOf, []fs.FileInfo{home})
	case file.LoginOf != "":
		return copyLogin(root, draft, file)
	case file.LinkTo != "":
		return link(root, draft, file.LinkTo)
	default:
		return root.WriteFile(draft, file.Content, 0o600)
	}
}

// makeDirectory makes every component a real directory. A Root alone would
// follow a link that stays inside it.
func makeDirectory(root *os.Root, name string) error {
	if name == "." {
		return nil
	}
	if err := makeDirectory(root, filepath.Dir(name)); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil {
		if info.IsDir() {
			return nil
		}
		if err := root.Remove(name); err != nil {
			return err
		}
	}
	return root.Mkdir(name, 0o700)
}

// copyTree follows links. Within a tree it leaves out dangling ones, special
// files, and the directories in above, which would make the copy endless.
func copyTree(root *os.Root, name, source string, above []fs.FileInfo) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return copyFile(root, name, source, 0o600|info.Mode()&0o100)
	case !info.IsDir():
		return fmt.Errorf("%s is neither a file nor a directory", source)
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	if err := root.Mkdir(name, 0o700); err != nil {
		return err
	}
	above = append(slices.Clip(above), info)
	for _, entry := range entries {
		child := filepath.Join(source, entry.Name())
		target, err := os.Stat(child)
		switch {
		case err != nil && entry.Type() == fs.ModeSymlink:
			continue
		case err != nil:
			return err
		case !target.IsDir() && !target.Mode().IsRegular(),
			slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, target) }):
			continue
		}
		if err := copyTree(root, filepath.Join(name, entry.Name()), child, above); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(root *os.Root, name, source string, mode fs.FileMode) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(to, from); err == nil {
		err = to.Sync() // a copy is made only once, so a power cut must not leave it empty
	}
	return errors.Join(err, to.Close())
}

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
