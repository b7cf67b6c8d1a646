package supervisor

import (
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
)

func sleepingHolder(t *testing.T) runtree.Holder {
	t.Helper()
	child, err := proc.Spawn(append([]string{self}, fake("sleep")...), t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = child.Identity().Kill()
		<-child.Exited()
	})
	return runtree.Holder{Held: true, Process: child.Identity()}
}

func TestForceKillsNoMoreThanItMust(t *testing.T) {
	stop, abort := state.Command{Verb: state.Stop}, state.Command{Verb: state.Abort}
	for name, c := range map[string]struct {
		command                      state.Command
		acknowledged, replaced       bool
		waited                       time.Duration
		workerLives, supervisorLives bool
	}{
		"a stop not yet seen":          {stop, false, false, 4 * time.Second, true, true},
		"a stop ignored":               {stop, false, false, 6 * time.Second, false, true},
		"a stop with a new worker":     {stop, false, true, 9 * time.Second, true, true},
		"a stop ignored twice":         {stop, false, true, 11 * time.Second, false, false},
		"a stop being carried out":     {stop, true, false, 59 * time.Second, true, true},
		"a stop that never ends":       {stop, true, false, 61 * time.Second, false, false},
		"an abort ignored":             {abort, false, false, 3 * time.Second, false, true},
		"an abort that never ends":     {abort, true, false, 11 * time.Second, false, false},
		"a denial, which means a stop": {state.Command{Verb: state.Answer, Gate: "g1", Deny: true}, false, false, 6 * time.Second, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			seen := runtree.Observation{Liveness: runtree.Liveness{Supervisor: sleepingHolder(t), Worker: sleepingHolder(t)}}
			force := forceFor(c.command, &state.Gate{ID: "g1", Kind: state.BlockedGate})
			force.replaced = c.replaced
			if err := force.apply(seen, c.acknowledged, c.waited); err != nil {
				t.Fatal(err)
			}
			if worker, supervisor := seen.Worker.Process.Alive(), seen.Supervisor.Process.Alive(); worker != c.workerLives || supervisor != c.supervisorLives {
				t.Errorf("the worker lives: %t; the supervisor: %t", worker, supervisor)
			}
		})
	}
}

func TestForceSparesWhoeverTidiesUp(t *testing.T) {
	force := forceFor(state.Command{Verb: state.Abort}, nil)
	frozen, next := sleepingHolder(t), sleepingHolder(t)
	livesAfter := func(worker runtree.Holder, waited time.Duration) bool {
		if err := force.apply(runtree.Observation{Liveness: runtree.Liveness{Worker: worker}}, false, waited); err != nil {
			t.Fatal(err)
		}
		return worker.Process.Alive()
	}
	if livesAfter(frozen, 5*time.Second) || !livesAfter(next, 6*time.Second) {
		t.Error("the wait that one holder caused was not charged to it alone")
	}
	if !cleaningUp(runtree.Liveness{Starter: next, Worker: next}) || cleaningUp(runtree.Liveness{Starter: next, Worker: frozen}) || cleaningUp(runtree.Liveness{}) {
		t.Error("only the holder of both the start lock and the journal is tidying")
	}
	if livesAfter(next, 8*time.Second) {
		t.Error("a holder that ignores the abort in its turn is spared")
	}
}

func TestOnlyEndingARunUsesForce(t *testing.T) {
	for _, verb := range []state.Verb{state.Tell, state.Answer, state.Resume} {
		if forceFor(state.Command{Verb: verb, Gate: "g1"}, &state.Gate{ID: "g1", Kind: state.BlockedGate}) != nil {
			t.Errorf("%s would kill a slow worker", verb)
		}
	}
	for name, open := range map[string]*state.Gate{
		"a tool call":            {ID: "g1", Kind: state.ToolGate},
		"a gate that has lapsed": nil,
		"a gate before this one": {ID: "g2", Kind: state.BlockedGate},
	} {
		if forceFor(state.Command{Verb: state.Answer, Gate: "g1", Deny: true}, open) != nil {
			t.Errorf("denying %s would kill a slow worker", name)
		}
	}
}

func TestKillSparesAProcessThatReusedThePid(t *testing.T) {
	stranger := sleepingHolder(t)
	stale := runtree.Holder{Held: true, Process: proc.Identity{PID: stranger.Process.PID, Start: "earlier"}}
	if err := kill(stale); err != nil || !stranger.Process.Alive() {
		t.Errorf("got %v; the stranger lives: %t", err, stranger.Process.Alive())
	}
}
