package supervisor

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

func (k downRun) await(what string, holds func(runtree.Observation) bool) runtree.Observation {
	k.Helper()
	for began := time.Now(); ; time.Sleep(controlPoll) {
		seen, err := k.run.Observe()
		k.must(err)
		if holds(seen) {
			return seen
		}
		if time.Since(began) > time.Minute {
			log, _ := os.ReadFile(k.run.LogPath())
			k.Fatalf("gave up waiting for %s; the run is %s (%s)\n%s", what, seen.Status, seen.Reason, log)
		}
	}
}

func (k downRun) awaitRound(round int) runtree.Observation {
	k.Helper()
	seen := k.await("a worker's round", func(seen runtree.Observation) bool { return seen.Round.N == round && seen.Worker.Process.PID != 0 })
	k.Cleanup(func() { k.must(kill(seen.Supervisor, seen.Worker)) })
	return seen
}

func TestADetachedRunLivesAndObeys(t *testing.T) {
	k, spawner := newDownRun(t, false), Spawner{Supervisor: fake("supervisor")}
	k.must(exec.Command(self, "fake", "starter", k.home.Path(), k.run.ID()).Run())
	k.must(kill(k.awaitRound(1).Worker))
	seen := k.awaitRound(2)

	k.must(kill(seen.Supervisor))
	k.must((Spawner{}).Send(t.Context(), k.run, state.Command{Verb: state.Tell, Text: "go on"}))
	if !seen.Worker.Process.Alive() {
		t.Fatal("the worker did not outlive its supervisor")
	}
	k.must((Spawner{}).Send(t.Context(), k.run, state.Command{Verb: state.Stop}))
	k.await("the stop", func(seen runtree.Observation) bool { return seen.Status == state.Stopped && !seen.Alive() })

	k.must(spawner.Continue(t.Context(), k.run, state.Command{Verb: state.Resume}, false))
	k.must(k.awaitRound(3).Supervisor.Process.Terminate())
	k.await("the request to reach the worker", func(seen runtree.Observation) bool { return seen.Reason == "asked to end" && !seen.Alive() })
}

// Windows reports exit 0 for a process that went with its job.
func TestAWorkerThatExitsWellWithWorkLeftHasCrashed(t *testing.T) {
	k := newDownRun(t, false, working)
	k.must(Spawner{Worker: fake("quitter")}.Supervise(t.Context(), k.run))
	if seen, err := k.run.Observe(); err != nil || seen.Status != state.Completed {
		t.Errorf("the run is %s (%v)", seen.Status, err)
	}
}
