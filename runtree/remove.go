package runtree

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
)

// trashDir takes, in one step, what must never be seen half deleted. No run can have its name.
const trashDir = workDir + "/.trash"

// shrinkFile marks a workspace whose store holds the files of a removed run.
const shrinkFile = "shrink"

// Remove deletes a run that is down, with its work directory, its checkpoints and
// any store that no other run uses. It first asks allow, with the run's state or why
// that cannot be read. The run goes last, so a removal that was cut off can be repeated.
func (h *Home) Remove(ctx context.Context, id string, allow func(*Run, *state.State, error) error) error {
	notFound := fmt.Errorf("%w: %q", ErrNotFound, id)
	if CheckID(id) != nil {
		return notFound
	}
	run, err := h.openDir(id)
	if errors.Is(err, fs.ErrNotExist) {
		return notFound
	} else if err != nil {
		return err
	}
	defer run.Close()
	unreadable := run.decodeSpec()
	if run.spec.ID != id && h.otherCase(id) != "" {
		return notFound
	}
	run.spec.ID = id
	start, err := run.lockWhileDown(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = start.Release() }()
	reader := run.NewReader()
	if unreadable == nil {
		unreadable = reader.catchUp(nil)
	}
	if err := allow(run, reader.state, unreadable); err != nil {
		return err
	}
	if err := run.Sweep(); err != nil {
		return err
	}
	if err := cmp.Or(run.removeWork(), run.leaveCaches()); err != nil {
		return err
	}
	claim, err := h.dir.Lock(ctx, claimLock)
	if err != nil {
		return err
	}
	defer func() { _ = claim.Release() }()
	keys := []string{pathKey(run.spec.Workspace)}
	if unreadable != nil {
		if keys, err = h.dir.List(workspacesDir); err != nil {
			return err
		}
	}
	for _, key := range keys {
		if err := h.leaveStore(workspacesDir+"/"+key, id); err != nil {
			return err
		}
	}
	// Windows moves no directory that has a file open in it. For the same reason, nobody can take the lock in between.
	if runtime.GOOS == "windows" {
		_ = start.Release()
	}
	if runs, err := h.dir.List(runsDir); err == nil && len(runs) == 1 {
		_ = h.dir.RemoveAll(programsDir) // They go in time in any case.
	}
	return h.discard(runsDir + "/" + id)
}

func (r *Run) removeWork() error {
	return cmp.Or(r.RemoveTemp(), r.home.Dirs(r.spec).RemoveServiceTemps(), r.home.dir.RemoveAll(r.workName(".")), r.leavePorts())
}

// leaveStore drops a run's checkpoints from one workspace's directory, or all of it if no other run needs it.
func (h *Home) leaveStore(dir, id string) error {
	refs := dir + "/" + storeDir + "/refs/vigil"
	users, listErr := h.dir.List(refs)
	if last, owned := h.ownerOf(dir); owned {
		users = append(users, last.Run)
	}
	switch {
	case !slices.Contains(users, id), listErr != nil && !errors.Is(listErr, fs.ErrNotExist):
		return nil
	case slices.ContainsFunc(users, func(user string) bool { return user != id && h.has(user) }):
		if err := h.dir.WriteFile(dir+"/"+shrinkFile, nil); err != nil {
			return err
		}
		return errors.Join(h.dir.RemoveAll(checkpoint.RunDir(dir, id)), h.dir.RemoveAll(refs+"/"+id))
	}
	return h.discard(dir)
}

// Shrink calls shrink with each store that a removed run shared with others,
// while no run can use it. One that is in use waits for the next call.
func (h *Home) Shrink(ctx context.Context, shrink func(store string) error) error {
	claim, err := h.dir.Lock(ctx, claimLock)
	if err != nil {
		return err
	}
	defer func() { _ = claim.Release() }()
	keys, err := h.dir.List(workspacesDir)
	for _, key := range keys {
		dir := workspacesDir + "/" + key
		if _, err := h.dir.ReadFile(dir+"/"+shrinkFile, maxFileSize); err != nil {
			continue
		}
		if last, owned := h.ownerOf(dir); owned && h.evict(last) != nil {
			continue
		}
		err = errors.Join(err, shrink(filepath.Join(h.Path(), dir, storeDir)), h.dir.Remove(dir+"/"+shrinkFile))
	}
	return err
}

func (h *Home) has(id string) bool {
	_, err := os.Lstat(filepath.Join(h.Path(), runsDir, id))
	return !errors.Is(err, fs.ErrNotExist)
}

// discard moves a directory to the trash and deletes it there. The caller holds the claim lock.
func (h *Home) discard(name string) error {
	// On Windows a deleted directory may keep its name for as long as someone has it open.
	defer func() { _ = h.dir.RemoveAll(trashDir) }()
	if err := h.dir.MkdirCache(trashDir); err != nil {
		return err
	}
	bin := trashDir + "/" + rand.Text()
	from, to := filepath.Join(h.Path(), name), filepath.Join(h.Path(), bin)
	if err := nofollow.Replacing(func() error { return os.Rename(from, to) }); err != nil {
		return err
	}
	return h.dir.RemoveAll(bin)
}
