package runtree

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
)

// spentFile is what a run tells its parent's other children, or its own, of its spending.
const spentFile = "spent.json"

// Share is a run's part of the budget that a parent and its children have in common.
type Share struct {
	state.Use
	// Running, in a parent's, is the children that are left out, as they speak for themselves.
	Running []string `json:"running,omitempty"`
}

// TellKin replaces the run's Share.
func (r *Run) TellKin(share Share) error { return writeJSONCache(r.dir, spentFile, share) }

func (h *Home) shareOf(id string) (share Share) {
	_ = readJSON(h.dir, runsDir+"/"+id+"/"+spentFile, &share) // It may have spent nothing yet.
	return share
}

// KinUse is what a child run's parent and its other children have used, their running episodes included.
func (r *Run) KinUse() state.Use {
	parent := r.home.shareOf(r.spec.Parent.Run)
	for _, id := range parent.Running {
		if id != r.id {
			parent.Use = parent.Plus(r.home.shareOf(id).Use)
		}
	}
	return parent.Use
}

// childProcesses lists the supervisors and workers of the run's children, which look after their own processes.
func (r *Run) childProcesses() (processes []proc.Identity) {
	for _, id := range r.home.shareOf(r.id).Running {
		if child, err := r.home.openDir(id); err == nil {
			live, _ := child.Liveness() // One that is swept is started again.
			processes = append(processes, live.Supervisor.Process, live.Worker.Process)
			_ = child.Close()
		}
	}
	return processes
}

// EachChild calls visit with each of the run's children that can be opened.
func (r *Run) EachChild(visit func(*Run) error) error {
	ids, err := r.home.dir.List(runsDir)
	for _, id := range ids {
		if !strings.HasPrefix(id, r.id+".") {
			continue
		}
		if child, openErr := r.home.Open(id); openErr == nil {
			if child.IsChildOf(r) {
				err = errors.Join(err, visit(child))
			}
			_ = child.Close()
		}
	}
	return err
}

// IsChildOf tells a child from a run that only has such an id.
func (r *Run) IsChildOf(parent *Run) bool {
	return r.spec.Parent != nil && r.spec.Parent.Run == parent.id
}

// DropWorkspace deletes the clone and all else that a finished child needed to work. Its journal and checkpoints stay.
func (r *Run) DropWorkspace(ctx context.Context) error {
	start, err := r.lockWhileDown(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = start.Release() }()
	return cmp.Or(r.removeWork(), r.home.dir.RemoveAll(workspacesDir+"/"+pathKey(r.spec.Workspace)+"/"+ownerFile))
}
