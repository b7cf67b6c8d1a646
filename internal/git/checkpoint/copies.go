package checkpoint

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

func (s *Store) copyPath(e entry) string { return filepath.Join(s.beside(keptDir), e.Copy) }

// copyAll durably copies the named files, and notes the copies in all. A file that cannot be read, or that the disk has no room for, gets none.
func (s *Store) copyAll(ctx context.Context, tree *worktree, all listing, names []string) error {
	if len(names) == 0 {
		return nil
	}
	if err := withDir(filepath.Dir(s.dir), func(d *nofollow.Dir) error { return d.MkdirAll(keptDir) }); err != nil {
		return err
	}
	free, err := s.capacity.free(s.dir)
	if err != nil {
		return err
	}
	slices.Sort(names)
	room, made := int64(free)-reservedDisk, []string(nil)
	for _, name := range names {
		e := all[name]
		e.Copy = fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, name, " ", e.Inode, e.Size, e.Modified, e.Changed)))
		info, err := tree.lstat(name)
		if err == nil && !paths.Exists(s.copyPath(e)) {
			if room -= e.Size; room < 0 || copyOut(tree, name, s.copyPath(e)+unsynced) != nil {
				continue
			}
			made = append(made, s.copyPath(e))
		}
		if err == nil {
			e.Perm = info.Mode().Perm()
			all[name] = e
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return cmp.Or(finishCopies(made), syncDir(s.beside(keptDir)))
}

// unsynced ends the name of a copy until it is durable.
const unsynced = ".new"

// finishCopies syncs many files at once, which lets the file system share the work.
func finishCopies(files []string) error {
	const atOnce = 32
	errs := make([]error, atOnce)
	var syncs sync.WaitGroup
	for i := range atOnce {
		syncs.Go(func() {
			for j := i; j < len(files) && errs[i] == nil; j += atOnce {
				if errs[i] = syncFile(files[j] + unsynced); errs[i] == nil {
					errs[i] = os.Rename(files[j]+unsynced, files[j])
				}
			}
		})
	}
	syncs.Wait()
	return cmp.Or(errs...)
}

func syncFile(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func syncDir(name string) error {
	dir, err := os.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return nofollow.SyncDir(dir)
}

// copyOut writes a file's content, or a link's target, to a private file.
func copyOut(tree *worktree, name, to string) error {
	_ = os.Remove(to) // A killed process may have left it.
	return tree.read(name, func(_ string, content io.Reader, _ int64) error {
		source, _, _ := content.(*io.SectionReader).Outer()
		if file, isFile := source.(*os.File); isFile {
			if cloneFile(file, to) {
				return os.Chmod(to, 0o600)
			}
			content = file // From one file to another, Linux shares the blocks if it can.
		}
		file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	})
}

// isAsKept reports whether a file has the content of its copy.
func (s *Store) isAsKept(ctx context.Context, tree *worktree, name string) bool {
	e := s.inventory.Entries[name]
	kept, err := os.Open(s.copyPath(e))
	if err != nil {
		return false
	}
	defer kept.Close()
	id, err := hashBlob(ctx, kept, e.Size)
	return err == nil && tree.holds(ctx, name, git.Object{Mode: e.Mode, ID: id})
}

// putKept writes a file's copy in its place, with the permissions and the time that it had.
func (s *Store) putKept(tree *worktree, name string, clearWay func(string) error) error {
	e := s.inventory.Entries[name]
	kept, err := os.Open(s.copyPath(e))
	if err != nil {
		return fmt.Errorf("the copy of %s is gone: %w", name, err)
	}
	defer kept.Close()
	info, err := kept.Stat()
	if err != nil {
		return err
	}
	// It is closed to other users until it has its own permissions.
	tree.private = map[string]bool{privateFile(name, e.Copy): true}
	if err := tree.put(name, git.Object{Mode: e.Mode, ID: e.Copy}, kept, info.Size(), clearWay); err != nil || e.Mode == git.ModeLink {
		return err
	}
	return tree.at(name, func(dir *os.Root, base string) error {
		return errors.Join(dir.Chtimes(base, time.Time{}, time.Unix(0, e.Modified)), dir.Chmod(base, e.Perm))
	})
}

// RestoreIgnored brings back those of the named files that have a copy, and sets aside what is in their place.
func (s *Store) RestoreIgnored(ctx context.Context, names []string) (restored []string, _ error) {
	err := s.withWorktree(func(tree *worktree) error {
		aside := &displacer{lists: s.Reader, tree: tree, from: noTree}
		for _, name := range names {
			if s.inventory.Entries[name].Copy == "" {
				continue
			}
			if err := cmp.Or(ctx.Err(), s.putKept(tree, name, aside.displaceIfThere)); err != nil {
				return fmt.Errorf("restore %s: %w", name, err)
			}
			restored = append(restored, name)
		}
		return tree.sync()
	})
	return restored, err
}

// removeUnusedCopies deletes the copies that no run's inventory names.
func removeUnusedCopies(store string) error {
	return withDir(filepath.Dir(store), func(d *nofollow.Dir) error {
		runs, runsErr := d.List(runsDir)
		copies, copiesErr := d.List(keptDir)
		used, err := map[string]bool{}, errors.Join(unlessMissing(runsErr), unlessMissing(copiesErr))
		for _, run := range runs {
			var inv inventory
			_, loadErr := load(store, path.Join(runsDir, run, inventoryFile), &inv)
			err = errors.Join(err, loadErr)
			for _, e := range inv.Entries {
				used[e.Copy] = true
			}
		}
		for _, name := range copies {
			if err == nil && !used[name] {
				err = d.Remove(keptDir + "/" + name)
			}
		}
		return err
	})
}
