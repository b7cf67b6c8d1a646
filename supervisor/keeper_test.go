package supervisor

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vigil/vigil/internal/sys/ostest"
	"github.com/vigil/vigil/runtree"
)

// kept is a run that is down. Its supervisor ends at once, as if it had crashed.
type kept struct {
	*testing.T
	home *runtree.Home
	run  *runtree.Run
}

func (k kept) must(err error) {
	k.Helper()
	if err != nil {
		k.Fatal(err)
	}
}

func newKept(t *testing.T, noWait bool, events ...runtree.Event) kept {
	k := kept{T: t}
	var err error
	k.home, err = runtree.OpenHome(ostest.TempDir(t))
	k.must(err)
	run, start, err := k.home.Reserve(t.Context(), runtree.Spec{ID: "night", Task: "Do it.", Workspace: t.TempDir(), NoWait: noWait, CreatedAt: time.Now()})
	k.must(err)
	t.Cleanup(func() { _, _ = run.Close(), k.home.Close() })
	k.must(start.Release())
	k.run = run
	k.write(events...)
	return k
}

func (k kept) write(events ...runtree.Event) {
	k.Helper()
	for _, event := range events {
		k.must(withJournal(k.run.NewReader(), func(journal *runtree.Writer) error { return journal.Append(event) }))
	}
}

func newKeeper() *Keeper { return Launcher{Supervisor: fake("succeed")}.NewKeeper() }

// tend wants the keeper to say these words, or with none to say nothing.
func (k kept) tend(keeper *Keeper, words string) runtree.View {
	k.Helper()
	runs, err := k.home.List()
	k.must(err)
	var said string
	for _, run := range runs {
		if run.ID == k.run.ID() {
			if said, err = keeper.Tend(k.Context(), k.home, run); err != nil {
				said = err.Error()
			}
		}
	}
	if !strings.Contains(said, words) || words == "" && said != "" {
		k.Fatalf("the keeper said %q, want %q", said, words)
	}
	view, err := k.run.Observe()
	k.must(err)
	return view
}

var (
	working    = runtree.RoundStarted{Round: 1}
	terminate  = runtree.Commanded{Command: runtree.Command{ID: "term", Verb: runtree.Interrupt}}
	terminated = runtree.Ended{Status: runtree.Interrupted}
	blocked    = runtree.GateOpened{Gate: runtree.Gate{ID: "g1", Kind: runtree.BlockedGate}}
)

func TestKeeperResumesOnlyWhatWasCutOff(t *testing.T) {
	for name, c := range map[string]struct {
		noWait bool
		events []runtree.Event
		says   string
		status runtree.Status
	}{
		"a crash":                       {true, []runtree.Event{working}, "resumed", runtree.Running},
		"a shutdown":                    {false, []runtree.Event{working, terminate, terminated}, "resumed", runtree.Running},
		"a shutdown that was cut short": {false, []runtree.Event{working, terminate}, "resumed", runtree.Running},
		"a shutdown at a gate":          {false, []runtree.Event{blocked, terminate, terminated}, "resumed", runtree.Waiting},
		"a crash at a gate":             {false, []runtree.Event{blocked}, "waits at its gate", runtree.Waiting},
		"a gate that needs no worker":   {true, []runtree.Event{blocked}, "", runtree.Waiting},
		"a stop":                        {false, []runtree.Event{runtree.Ended{Status: runtree.Stopped}}, "", runtree.Stopped},
		"a failure":                     {false, []runtree.Event{runtree.Ended{Status: runtree.Failed}}, "", runtree.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if view := newKept(t, c.noWait, c.events...).tend(newKeeper(), c.says); view.State.Status != c.status || view.NoWait != c.noWait {
				t.Errorf("the run is %s, and no-wait is %t", view.State.Status, view.NoWait)
			}
		})
	}
}

func TestKeeperRespectsTheOperator(t *testing.T) {
	keeper := newKeeper()
	newKept(t, false, working, terminate, terminated).tend(keeper, "")

	k := newKept(t, false, working)
	_, err := k.run.Send(runtree.Command{Verb: runtree.Stop})
	k.must(err)
	if view := k.tend(newKeeper(), ""); view.Status != runtree.Stopped {
		t.Errorf("with a stop in its inbox, the run is %s", view.Status)
	}
}

func TestKeeperLeavesARunThatHasBeenDownForADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKept(t, false, working)
		time.Sleep(reviveWithin + time.Second)
		k.tend(newKeeper(), "")
		k.write(runtree.Commanded{Command: runtree.Command{ID: "1", Verb: runtree.Tell, Text: "for later"}})
		k.tend(newKeeper(), "")
	})
}

func TestKeeperNeverLoops(t *testing.T) {
	k := newKept(t, false, working)
	for range maxRevivals {
		k.tend(newKeeper(), "resumed")
	}
	keeper := newKeeper()
	k.tend(keeper, "without progress")
	k.tend(keeper, "")
	k.write(runtree.Checked{})
	k.tend(keeper, "resumed")
}

func TestKeeperDoesNotWaitForABusyWorkspace(t *testing.T) {
	k, keeper := newKept(t, false, working), newKeeper()
	other, start, err := k.home.Reserve(t.Context(), runtree.Spec{ID: "other", Task: "Do it.", Workspace: k.run.Spec().Workspace})
	k.must(err)
	k.tend(keeper, "run other is working")
	k.must(errors.Join(start.Release(), other.Close()))
	k.tend(keeper, "")
}
