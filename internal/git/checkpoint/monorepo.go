package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/inspect"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

// lockfilesFile, among a run's files, maps each lockfile above the workspace to what it held when the run began.
const lockfilesFile = "lockfiles"

func (s *Store) readLockfiles() (top string, found map[string][]byte) {
	workspace := paths.Resolved(s.opts.Workspace)
	top, found = inspect.Root(workspace), map[string][]byte{}
	for _, file := range inspect.Lockfiles(top, workspace) {
		if content := inspect.ReadStart(file, false, maxFileSize); len(content) > 0 {
			found[filepath.ToSlash(strings.TrimPrefix(file, top+string(filepath.Separator)))] = content
		}
	}
	return top, found
}

// ChangedLockfiles stores those above the workspace that have changed since the run's first call, unless git ignores them.
func (s *Store) ChangedLockfiles(ctx context.Context) (changed []state.Lockfile, _ error) {
	top, now := s.readLockfiles()
	if top == paths.Resolved(s.opts.Workspace) {
		return nil, nil
	}
	var before map[string][]byte
	if noted, err := load(s.dir, s.runFile(lockfilesFile), &before); err != nil || !noted {
		return nil, cmp.Or(err, save(s.dir, s.runFile(lockfilesFile), now))
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		file := withSlash(top) + name
		in := s.outerScope(ctx, withSlash(path.Dir(file))).enter(ctx, withSlash(path.Dir(file)), anyEntry)
		if bytes.Equal(now[name], before[name]) || (in.ignores(file, path.Base(name), false) && !in.tracks(ctx, file)) {
			continue
		}
		blob, err := s.git.WithStdin(bytes.NewReader(now[name])).Output(ctx, "hash-object", "-w", "--stdin")
		// A ref keeps it for as long as the run is kept.
		if err := cmp.Or(err, git.WriteFile(s.dir, path.Join("refs/vigil", s.opts.Run, "lockfile-"+blob), blob+"\n")); err != nil {
			return nil, err
		}
		changed = append(changed, state.Lockfile{Path: name, Blob: blob, Was: blobOf(ctx, before[name])})
	}
	return changed, nil
}

// RestoreLockfiles puts back those that the run changed, unless they have been changed again since.
func (s *Store) RestoreLockfiles(ctx context.Context, changed []state.Lockfile) error {
	var before map[string][]byte
	_, err := load(s.dir, s.runFile(lockfilesFile), &before)
	top, now := s.readLockfiles()
	for _, lockfile := range changed {
		switch file := filepath.Join(top, lockfile.Path); {
		case err != nil || blobOf(ctx, now[lockfile.Path]) != lockfile.Blob:
		case before[lockfile.Path] == nil:
			err = os.Remove(file)
		default:
			err = nofollow.ReplaceFile(file, before[lockfile.Path])
		}
	}
	return err
}

// blobOf is empty for a file that is not there.
func blobOf(ctx context.Context, content []byte) string {
	if content == nil {
		return ""
	}
	blob, _ := hashBlob(ctx, bytes.NewReader(content), int64(len(content))) // It fails only if ctx has.
	return blob
}

// LockfileConflicts lists, relative to the workspace, those of some changed lockfiles that have changed otherwise here.
func (s *Store) LockfileConflicts(ctx context.Context, changed []state.Lockfile) (names []string) {
	top, now := s.readLockfiles()
	for _, lockfile := range changed {
		if blob := blobOf(ctx, now[lockfile.Path]); blob != lockfile.Was && blob != lockfile.Blob {
			name, _ := filepath.Rel(paths.Resolved(s.opts.Workspace), filepath.Join(top, lockfile.Path)) // Both are absolute.
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}

// TakeLockfiles makes the changes that are not in conflict.
func (s *Store) TakeLockfiles(ctx context.Context, changed []state.Lockfile) (err error) {
	top, now := s.readLockfiles()
	for _, lockfile := range changed {
		if err == nil && blobOf(ctx, now[lockfile.Path]) == lockfile.Was {
			var content bytes.Buffer
			if err = s.git.Run(ctx, &content, "cat-file", "blob", lockfile.Blob); err == nil {
				err = nofollow.ReplaceFile(filepath.Join(top, lockfile.Path), content.Bytes())
			}
		}
	}
	return err
}

// editedAround lists, relative to the workspace, the files written since a time in the dependency directories above and beside it.
func (s *Store) editedAround(ctx context.Context, since time.Time) (edited []string) {
	workspace := paths.Resolved(s.opts.Workspace)
	for _, dir := range inspect.InstallDirs(inspect.Root(workspace), workspace) {
		name, _ := filepath.Rel(workspace, dir) // Both are absolute.
		if alwaysIgnored[filepath.Base(dir)] != dependencies {
			continue
		}
		if parent, err := os.Open(filepath.Dir(dir)); err == nil {
			edited = append(edited, editedBelow(ctx, parent, filepath.ToSlash(name), since.UnixNano())...)
			parent.Close()
		}
	}
	return edited
}
