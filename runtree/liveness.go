package runtree

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree/view"
)

const (
	startLock      = "start.lock"
	supervisorLock = "supervisor.lock"
	workerLock     = "worker.lock"
	heartbeatFile  = "heartbeat"
)

// Lock is held by a live process, and dies with it.
type Lock struct{ file *nofollow.Lock }

// Release gives the lock up. It may be called twice.
func (l *Lock) Release() error { return l.file.Release() }

// LockStart waits for the right to start the run or to act on it while it is down.
func (r *Run) LockStart(ctx context.Context) (*Lock, error) {
	return withHolder(r.dir.Lock(ctx, startLock))
}

// LockPublishing waits until no other process is publishing the run, or reading its pull request in order to act on it.
func (r *Run) LockPublishing(ctx context.Context) (*Lock, error) {
	return withHolder(r.dir.Lock(ctx, "publish.lock"))
}

// LockSupervisor makes this process the run's supervisor, unless there is one.
func (r *Run) LockSupervisor() (*Lock, error) {
	return withHolder(r.dir.TryLock(supervisorLock))
}

func withHolder(lock *nofollow.Lock, err error) (*Lock, error) {
	if err != nil {
		return nil, err
	}
	// The note only lets others show and signal the holder. A full disk must
	// not keep the lock from the process that will record that the disk is full.
	if note, err := json.Marshal(proc.Self()); err == nil {
		_ = lock.Note(note)
	}
	return &Lock{file: lock}, nil
}

// Beat shows the supervisor that the worker is not hung. If that fails for long, the worker is only replaced.
func (r *Run) Beat() { _ = r.dir.WriteCache(heartbeatFile, nil) }

// LastBeat changes with every Beat. It is zero if there has been none.
func (r *Run) LastBeat() int64 { return stampOf(r.pathOf(heartbeatFile)).Modified }

// Holder is the process that has a lock, if any.
type Holder struct {
	Held bool
	// Process is zero for an instant after the lock is taken.
	Process proc.Identity
}

// Liveness is which of a run's processes exist.
type Liveness struct{ Starter, Supervisor, Worker Holder }

// Alive reports whether any process is looking after the run.
func (l Liveness) Alive() bool { return l.Starter.Held || l.Attended() }

// Attended reports whether there is a worker, or a supervisor to start one.
func (l Liveness) Attended() bool { return l.Supervisor.Held || l.Worker.Held }

// Liveness observes the locks. It probes them in the order that a run is handed
// from one to the next, so a handover never reads as a gap.
func (r *Run) Liveness() (Liveness, error) {
	var live Liveness
	var errs [3]error
	live.Starter, errs[0] = r.holder(startLock)
	live.Supervisor, errs[1] = r.holder(supervisorLock)
	live.Worker, errs[2] = r.holder(workerLock)
	return live, errors.Join(errs[:]...)
}

func (r *Run) holder(name string) (Holder, error) {
	held, note, err := r.dir.Holder(name)
	holder := Holder{Held: held}
	if held && json.Unmarshal(note, &holder.Process) != nil {
		holder.Process = proc.Identity{}
	}
	return holder, err
}

func (l Liveness) processes() view.Processes {
	return view.Processes{
		Alive: l.Alive(), Supervised: l.Starter.Held || l.Supervisor.Held,
		SupervisorPID: l.Supervisor.Process.PID, WorkerPID: l.Worker.Process.PID,
	}
}

// awaitExit waits until alive is false, but only for a run that has no more work, as its processes are about to exit.
func (r *Run) awaitExit(alive func(Liveness) bool) (_ *state.State, exited bool, _ error) {
	const timeout = 5 * time.Second
	reader := r.NewReader()
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if live, err := r.Liveness(); err != nil || !alive(live) {
			return nil, err == nil, err
		}
		readable := reader.catchUp(nil) == nil
		if !readable || reader.state.NeedsWorker() || time.Since(began) > timeout {
			return reader.state, false, nil
		}
	}
}
