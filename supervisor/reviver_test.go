package supervisor

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/ostest"
	"github.com/vigil/vigil/runtree"
)

// downRun is a run that is down. Its supervisor ends at once, as if it had crashed.
type downRun struct {
	*testing.T
	home *runtree.Home
	run  *runtree.Run
}

func (k downRun) must(err error) {
	k.Helper()
	if err != nil {
		k.Fatal(err)
	}
}

func newDownRun(t *testing.T, noWait bool, events ...state.Event) downRun {
	k := downRun{T: t}
	var err error
	k.home, err = runtree.OpenHome(ostest.TempDir(t))
	k.must(err)
	run, start, err := k.home.Reserve(t.Context(), state.Spec{ID: "night", Task: "Do it.", Workspace: t.TempDir(), NoWait: noWait, CreatedAt: time.Now()})
	k.must(err)
	t.Cleanup(func() { _, _ = run.Close(), k.home.Close() })
	k.must(start.Release())
	k.run = run
	k.write(events...)
	return k
}

func (k downRun) write(events ...state.Event) {
	k.Helper()
	for _, event := range events {
		k.must(withJournal(k.run.NewReader(), func(journal *runtree.Writer) error { return journal.Append(event) }))
	}
}

func newReviver() *reviver { return Spawner{Supervisor: fake("succeed")}.newReviver() }

// check wants the reviver to say these words, or with none to say nothing.
func (k downRun) check(reviver *reviver, words string) runtree.Observation {
	k.Helper()
	runs, err := k.home.List()
	k.must(err)
	var said string
	for _, run := range runs {
		if run.ID == k.run.ID() {
			if said, err = reviver.check(k.Context(), k.home, run); err != nil {
				said = err.Error()
			}
		}
	}
	if !strings.Contains(said, words) || words == "" && said != "" {
		k.Fatalf("the reviver said %q, want %q", said, words)
	}
	seen, err := k.run.Observe()
	k.must(err)
	return seen
}

var (
	working    = state.RoundStarted{Round: 1}
	terminate  = state.Commanded{Command: state.Command{ID: "term", Verb: state.Interrupt}}
	terminated = state.Ended{Status: state.Interrupted}
	blocked    = state.GateOpened{Gate: state.Gate{ID: "g1", Kind: state.BlockedGate}}
)

func TestReviverResumesOnlyWhatWasCutOff(t *testing.T) {
	for name, c := range map[string]struct {
		noWait bool
		events []state.Event
		says   string
		status state.Status
	}{
		"a crash":                       {true, []state.Event{working}, "resumed", state.Running},
		"a shutdown":                    {false, []state.Event{working, terminate, terminated}, "resumed", state.Running},
		"a shutdown that was cut short": {false, []state.Event{working, terminate}, "resumed", state.Running},
		"a shutdown at a gate":          {false, []state.Event{blocked, terminate, terminated}, "resumed", state.Waiting},
		"a crash at a gate":             {false, []state.Event{blocked}, "waits at its gate", state.Waiting},
		"a gate that needs no worker":   {true, []state.Event{blocked}, "", state.Waiting},
		"a stop":                        {false, []state.Event{state.Ended{Status: state.Stopped}}, "", state.Stopped},
		"a failure":                     {false, []state.Event{state.Ended{Status: state.Failed}}, "", state.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if seen := newDownRun(t, c.noWait, c.events...).check(newReviver(), c.says); seen.State.Status != c.status || seen.NoWait != c.noWait {
				t.Errorf("the run is %s, and no-wait is %t", seen.State.Status, seen.NoWait)
			}
		})
	}
}

func TestReviverRespectsTheOperator(t *testing.T) {
	reviver := newReviver()
	newDownRun(t, false, working, terminate, terminated).check(reviver, "")

	k := newDownRun(t, false, working)
	_, err := k.run.Send(state.Command{Verb: state.Stop})
	k.must(err)
	if seen := k.check(newReviver(), ""); seen.Status != state.Stopped {
		t.Errorf("with a stop in its inbox, the run is %s", seen.Status)
	}
}

func TestReviverLeavesARunThatHasBeenDownForADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newDownRun(t, false, working)
		time.Sleep(reviveWithin + time.Second)
		k.check(newReviver(), "")
		k.write(state.Commanded{Command: state.Command{ID: "1", Verb: state.Tell, Text: "for later"}})
		k.check(newReviver(), "")
	})
}

func TestReviverNeverLoops(t *testing.T) {
	k := newDownRun(t, false, working)
	for range maxRevivals {
		k.check(newReviver(), "resumed")
	}
	reviver := newReviver()
	k.check(reviver, "without progress")
	k.check(reviver, "")
	k.write(state.Checked{})
	k.check(reviver, "resumed")
}

func TestReviverDoesNotWaitForABusyWorkspace(t *testing.T) {
	k, reviver := newDownRun(t, false, working), newReviver()
	other, start, err := k.home.Reserve(t.Context(), state.Spec{ID: "other", Task: "Do it.", Workspace: k.run.Spec().Workspace})
	k.must(err)
	k.check(reviver, "run other is working")
	k.must(errors.Join(start.Release(), other.Close()))
	k.check(reviver, "")
}
