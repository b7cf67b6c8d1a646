package runtree

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	claimLock = workspacesDir + "/claim.lock"
	ownerFile = "owner.json"
)

// owner is the run that last claimed a workspace. It holds the workspace for
// as long as any of its processes is alive, so the hold has no gap while a
// crashed worker is restarted, and needs no release.
type owner struct {
	Run       string `json:"run"`
	Workspace string `json:"workspace"`
}

// BusyError says that another run holds the workspace, or one that overlaps it.
type BusyError struct{ Run, Workspace string }

func (e *BusyError) Error() string {
	return fmt.Sprintf("run %s is working in %s; wait for it, or end it with: vigil stop %s", e.Run, e.Workspace, e.Run)
}

// Reserve creates a run and, unless it is queued, claims its workspace. The returned start lock makes
// the run count as alive until a supervisor has taken over.
func (h *Home) Reserve(ctx context.Context, spec state.Spec) (*Run, *Lock, error) {
	return h.reserve(ctx, spec, cursor{Own: true})
}

func (h *Home) reserve(ctx context.Context, spec state.Spec, stored cursor) (*Run, *Lock, error) {
	if err := CheckID(spec.ID); err != nil {
		return nil, nil, err
	}
	claim, err := h.dir.Lock(ctx, claimLock)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = claim.Release() }()

	if existing, err := h.Open(spec.ID); err == nil {
		return nil, nil, errors.Join(fmt.Errorf("%w: %s", ErrExists, spec.ID), existing.Close())
	} else if !errors.Is(err, ErrNotFound) {
		return nil, nil, err
	}
	if other := h.otherCase(spec.ID); other != "" {
		return nil, nil, fmt.Errorf("the id %s %w run %s; choose another", spec.ID, ErrOtherCase, other)
	}
	if spec.Queue == nil {
		if err := h.takeWorkspace(owner{Run: spec.ID, Workspace: spec.Workspace}); err != nil {
			return nil, nil, err
		}
	}
	if err := h.dir.MkdirAll(runsDir + "/" + spec.ID + "/" + inboxDir); err != nil {
		return nil, nil, err
	}
	run, err := h.openDir(spec.ID)
	if err != nil {
		return nil, nil, err
	}
	start, err := run.LockStart(ctx)
	if err != nil {
		return nil, nil, errors.Join(err, run.Close())
	}
	spec.Format = Format
	run.spec = spec
	if spec.Store != nil {
		err = run.setCursor(stored)
	}
	if err == nil {
		err = run.writeSpec()
	}
	if err != nil {
		return nil, nil, errors.Join(err, start.Release(), run.Close())
	}
	return run, start, nil
}

// ClaimWorkspace takes the run's workspace again. The caller holds the start lock.
func (r *Run) ClaimWorkspace(ctx context.Context) error {
	claim, err := r.home.dir.Lock(ctx, claimLock)
	if err != nil {
		return err
	}
	defer func() { _ = claim.Release() }()
	return r.home.takeWorkspace(owner{Run: r.id, Workspace: r.spec.Workspace})
}

func (h *Home) ownerOf(dir string) (last owner, owned bool) {
	owned = readJSON(h.dir, dir+"/"+ownerFile, &last) == nil
	return last, owned
}

func (h *Home) takeWorkspace(next owner) error {
	keys, err := h.dir.List(workspacesDir)
	if err != nil {
		return err
	}
	for _, key := range keys {
		dir := workspacesDir + "/" + key
		last, owned := h.ownerOf(dir)
		if !owned || last.Run == next.Run || !h.overlaps(last, next.Workspace) {
			continue
		}
		if err := h.evict(last); err != nil {
			return err
		}
		if err := h.dir.Remove(dir + "/" + ownerFile); err != nil {
			return err
		}
	}
	dir := workspacesDir + "/" + pathKey(next.Workspace)
	if err := h.dir.MkdirAll(dir); err != nil {
		return err
	}
	return writeJSONCache(h.dir, dir+"/"+ownerFile, next)
}

func (h *Home) overlaps(last owner, workspace string) bool {
	if paths.Within(last.Workspace, workspace) || paths.Within(workspace, last.Workspace) {
		return true
	}
	// Only a live run's workspace is looked at, as an old one may be on a mount that hangs.
	run, err := h.openDir(last.Run)
	if err != nil {
		return false
	}
	defer run.Close()
	live, err := run.Liveness()
	return err == nil && live.Alive() && (paths.Inside(last.Workspace, workspace) || paths.Inside(workspace, last.Workspace))
}

// evict refuses if the last owner is alive, and otherwise ends any process that it left in the workspace.
func (h *Home) evict(last owner) error {
	run, err := h.openDir(last.Run)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, nofollow.ErrUnsafe) {
		return nil
	} else if err != nil {
		return err
	}
	defer run.Close()
	// The id may have been given to a run in another workspace since.
	if run.readSpec() == nil && run.spec.Workspace != last.Workspace {
		return nil
	}
	if _, exited, err := run.awaitExit(Liveness.Alive); err != nil {
		return err
	} else if !exited {
		return &BusyError{Run: last.Run, Workspace: last.Workspace}
	}
	return run.Sweep()
}

func (r *Run) writeSpec() error {
	data, err := json.MarshalIndent(r.spec, "", "  ")
	return cmp.Or(err, r.dir.WriteFile(specFile, append(data, '\n')))
}
