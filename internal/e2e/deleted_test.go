//go:build unix

package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

func TestARunEndsWhenItsDirectoryIsDeleted(t *testing.T) {
	t.Parallel()
	asks := func(r *rig) {
		r.script(rule{Role: manager, Times: 1, Answer: planToAsk})
		r.startRun("--detach").exits(exitOK)
		r.reachesGate("question")
	}
	works := func(r *rig) {
		r.script(r.heldExecutor())
		r.startRun("--detach").exits(exitOK)
		r.call(executor, 1)
	}
	deleteRun := func(r *rig) error { return os.RemoveAll(r.runFile(".")) }
	for name, c := range map[string]struct {
		begin  func(*rig)
		remove func(*rig) error
	}{
		"at a gate":          {asks, deleteRun},
		"in an episode":      {works, deleteRun},
		"with all the state": {asks, func(r *rig) error { return os.RemoveAll(r.state) }},
		"by a move to a bin": {asks, func(r *rig) error { return os.Rename(r.state, filepath.Join(r.root, "bin", "state")) }},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.set("notify.kind", "command")
			r.set("notify.command", "true")
			r.set("notify.on", []string{"end"})
			c.begin(r)
			r.withRun(func(run *runtree.Run) {
				r.waitFor("a notifier", func() bool { return len(run.Notifiers()) == 1 })
			})
			must(t, c.remove(r))
			r.requireNoProcess()
			if _, err := os.Lstat(r.runFile(".")); err == nil {
				t.Error("the run's directory is back")
			}
		})
	}
}

func TestFollowingADeletedRunEnds(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Times: 1, Answer: planToAsk})
	following := r.startRun()
	r.reachesGate("question")
	must(t, os.RemoveAll(r.state))
	contains(t, following.exits(exitFailed), "deleted or moved")
	r.requireNoProcess()
}

func TestADeletedRunLeavesItsNamesakeAlone(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Times: 1, Answer: planToAsk}, r.heldExecutor())
	r.startRun("--detach").exits(exitOK)
	r.reachesGate("question")
	var old runtree.Liveness
	r.withRun(func(run *runtree.Run) {
		var err error
		old, err = run.Liveness()
		must(t, err)
	})
	// Held still, so that the old run finds the new one at work.
	r.freeze(old.Worker.Process.PID)
	must(t, os.RemoveAll(r.state))
	r.startRun("--detach").exits(exitOK)
	r.call(executor, 1)
	r.signal(old.Worker.Process.PID, syscall.SIGCONT)
	r.waitFor("the old supervisor to end", func() bool { return !old.Supervisor.Process.Alive() })
	r.release()
	r.runBecomes(runID, state.Completed)
	r.played(manager, manager, executor, auditor, reporter)
}

func TestALiveRunEndsWhenItsJournalIsDamaged(t *testing.T) {
	r := newRig(t)
	r.script(r.heldExecutor())
	following := r.startRun()
	r.call(executor, 1)
	journal, err := os.OpenFile(r.runFile("journal.jsonl"), os.O_WRONLY, 0)
	must(t, err)
	_, err = journal.WriteAt([]byte("X"), 300)
	must(t, errors.Join(err, journal.Close()))
	contains(t, following.exits(exitFailed), "is damaged", "journal.jsonl")
	r.requireNoProcess()
	contains(t, r.vigil(exitOK, "list"), "damaged")
	r.played(manager, executor)
}
