package checkpoint

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/vigil/vigil/internal/git"
)

// Furnish gives dir, which has the files of some tree, what a check needs of the workspace's ignored files: the user's as
// the run found them, the outputs as they are, and links to the dependencies. If setup is to run there, it gives only the
// first two. It only reads the workspace, so another run may be at work there.
func (s *Store) Furnish(ctx context.Context, dir string, isOutput func(name string) bool, forSetup bool) error {
	_, scan, err := s.count(ctx, nil)
	if err != nil {
		return err
	}
	target, err := openWorktree(dir)
	if err != nil {
		return err
	}
	defer target.close()
	return s.withWorktree(func(tree *worktree) error {
		now, err := listIgnored(ctx, tree, scan.leftOut, nil, s.inventory.Entries)
		all := listing{}
		maps.Copy(all, s.inventory.Entries)
		maps.Copy(all, now)
		for _, name := range all.sortedPaths() {
			was, existed := s.inventory.Entries[name]
			e, isThere := now[name]
			given := existed && (!forSetup || !was.BySetup)
			switch source := filepath.Join(s.opts.Workspace, name); {
			case err != nil || !target.isFree(name):
			case isThere && e.isFile() && isOutput(name):
				err = tree.read(name, func(mode string, content io.Reader, size int64) error {
					return target.put(name, git.Object{Mode: mode}, content, size, target.requireFree)
				})
			case was.Copy != "":
				err = s.putKept(target, name, target.requireFree)
			case isThere && e.Purpose == dependencies && !forSetup:
				err = target.linkDependencies(name, source)
			case isThere && given && (e.isFile() || e.Purpose == crowded):
				err = target.link(name, source)
			}
		}
		return err
	})
}

func (w *worktree) link(name, to string) error {
	if err := w.makeDir(path.Dir(name), w.requireFree); err != nil {
		return err
	}
	return os.Symlink(to, filepath.Join(w.root.Name(), name))
}

func (w *worktree) linkDependencies(name, source string) error {
	switch path.Base(name) {
	case ".tox", ".nox": // They must be written to be used, and are made again if missing.
		return nil
	case "node_modules": // Tools keep their caches in it, so it is a directory of links.
		packages, err := os.ReadDir(source)
		for _, p := range packages {
			if err == nil && whenIgnored[p.Name()] != cache {
				err = w.link(name+"/"+p.Name(), filepath.Join(source, p.Name()))
			}
		}
		return err
	}
	return w.link(name, source)
}

// LinkAround gives dir, a copy of a checkout, links to what it lacks in the directories from its top down to the workspace,
// whose path in it is prefix: .git, and above the workspace the dependencies, or with all, everything.
func LinkAround(checkout, prefix, dir string, all bool) error {
	target, err := openWorktree(dir)
	if err != nil {
		return err
	}
	defer target.close()
	workspace := path.Clean(prefix)
	for at := workspace; ; at = path.Dir(at) {
		entries, err := os.ReadDir(filepath.Join(checkout, at))
		for _, e := range entries {
			name := path.Join(at, e.Name())
			wanted := e.Name() == gitEntry || (at != workspace && (all || alwaysIgnored[e.Name()] == dependencies))
			if err == nil && wanted && target.isFree(name) {
				err = target.link(name, filepath.Join(checkout, name))
			}
		}
		if err != nil || at == "." {
			return err
		}
	}
}

// LayOver copies the files below from into dir, in place of whatever is in their way.
func LayOver(from, dir string) error {
	target, err := openWorktree(dir)
	if err != nil {
		return err
	}
	defer target.close()
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == gitEntry || alwaysIgnored[entry.Name()] == cache):
			return fs.SkipDir
		}
		info, err := os.Stat(filepath.Join(from, name))
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		file, err := os.Open(filepath.Join(from, name))
		if err != nil {
			return err
		}
		defer file.Close()
		object := git.Object{Mode: git.ModeFile}
		if info.Mode()&0o100 != 0 {
			object.Mode = git.ModeExec
		}
		return target.put(name, object, file, info.Size(), target.removeAll)
	})
}

// Extract writes a snapshot's files into dir, which is empty.
func (r Reader) Extract(ctx context.Context, tree, dir string) error {
	return cmp.Or(validateTrees(tree), r.git.Extract(ctx, tree, dir))
}
