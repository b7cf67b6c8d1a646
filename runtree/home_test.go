package runtree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/ostest"
	"github.com/vigil/vigil/internal/sys/paths"
)

func TestOneRunAtATimeHoldsAWorkspace(t *testing.T) {
	home := newHome(t)
	first, start := reserve(t, home, "first", "/projects/app")
	for _, workspace := range []string{"/projects/app", "/projects/app/sub", "/projects"} {
		_, _, err := home.Reserve(t.Context(), state.Spec{ID: "second", Task: "task", Workspace: ostest.Abs(workspace)})
		if busy, ok := errors.AsType[*BusyError](err); !ok || busy.Run != "first" {
			t.Errorf("%s: got %v", workspace, err)
		}
	}
	if _, err := home.Open("second"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a refused run exists: %v", err)
	}
	reserve(t, home, "neighbour", "/projects/application")

	check(t, start.Release())
	reserve(t, home, "second", "/projects/app")
	if busy, ok := errors.AsType[*BusyError](first.ClaimWorkspace(t.Context())); !ok || busy.Run != "second" {
		t.Errorf("the first run could claim the workspace back: %v", busy)
	}
	if _, _, err := home.Reserve(t.Context(), state.Spec{ID: "first", Task: "task", Workspace: "/elsewhere"}); !errors.Is(err, ErrExists) {
		t.Errorf("a used id: %v", err)
	}
}

func TestFind(t *testing.T) {
	home := newHome(t)
	for _, id := range []string{"ab", "abc", "abd", "xyz"} {
		newRun(t, home, id)
	}
	for prefix, want := range map[string]string{"ab": "ab", "x": "xyz"} {
		if run := must(home.Find(prefix)); run.ID() != want || run.Close() != nil {
			t.Errorf("%q found %s", prefix, run.ID())
		}
	}
	for prefix, want := range map[string]error{"a": ErrAmbiguous, "q": ErrNotFound, "": ErrNotFound, "../runs/ab": ErrNotFound} {
		if _, err := home.Find(prefix); !errors.Is(err, want) {
			t.Errorf("%q: got %v", prefix, err)
		}
	}
	if !home.dir.IsPrivate() {
		t.Error("the state directory is open to others")
	}
}

func TestAListNeverShowsAnEarlierAttemptsStatus(t *testing.T) {
	home := newHome(t)
	run := newRun(t, home, "run", state.Ended{Status: state.Completed})
	status := func() state.Status { return must(home.List())[0].Status }
	stale := content(run, summaryFile)
	if status() != state.Completed {
		t.Errorf("got %s", status())
	}
	write(t, run, state.Commanded{Command: state.Command{ID: "c", Verb: state.Resume, Text: "more"}})
	for name, summary := range map[string][]byte{"behind": stale, "broken": []byte("{")} {
		if overwrite(t, run, summaryFile, summary); status() != state.Interrupted {
			t.Errorf("with a summary that is %s: got %s", name, status())
		}
	}
}

func TestIDsSuitEverySystem(t *testing.T) {
	for _, id := range []string{"nul", "CON", "com1.x", "a."} {
		if CheckID(id) == nil {
			t.Errorf("%q was accepted", id)
		}
	}
	tick := time.Now()
	if first, second := NewID(tick), NewID(tick); first == second || CheckID(first) != nil {
		t.Errorf("in one tick: %q and %q", first, second)
	}
}

// Windows refuses this while any handle below the run's directory is open.
func TestARunThatHasBeenUsedCanBeRemoved(t *testing.T) {
	home := newHome(t)
	run := newRun(t, home, "run", threeRounds...)
	must(run.Send(state.Command{Verb: state.Stop}))
	must(run.Observe())
	must(home.List())
	run.WatchJournal(time.Hour).Close()
	check(t, run.Close())
	check(t, home.Remove(t.Context(), "run", func(_ *Run, _ *state.State, unreadable error) error { return unreadable }))
	if left := must(home.dir.List(runsDir)); len(left) > 0 {
		t.Errorf("%q is left", left)
	}
}

func TestAWorkspaceIsHeldUnderEveryName(t *testing.T) {
	home, root := newHome(t), t.TempDir()
	app, alias := filepath.Join(root, "projects", "app"), filepath.Join(root, "alias")
	check(t, os.MkdirAll(filepath.Join(app, "sub"), 0o700))
	// A link that nobody resolves stands for a second mount or drive letter.
	if os.Symlink(filepath.Dir(app), alias) != nil || !paths.Exists(alias) {
		t.Skip("needs symbolic links")
	}
	first, start, err := home.Reserve(t.Context(), state.Spec{ID: "first", Task: "task", Workspace: app})
	check(t, err)
	defer func() { check(t, errors.Join(start.Release(), first.Close())) }()
	for _, below := range []string{".", "app", "app/sub"} {
		_, _, err := home.Reserve(t.Context(), state.Spec{ID: "second", Task: "task", Workspace: filepath.Join(alias, below)})
		if _, busy := errors.AsType[*BusyError](err); !busy {
			t.Errorf("%s: got %v", below, err)
		}
	}
}

func TestAnIDKeepsItsLetterCase(t *testing.T) {
	home := newHome(t)
	newRun(t, home, "night")
	if _, err := home.FindID("NIGHT"); !errors.Is(err, ErrNotFound) {
		t.Errorf("find: %v", err)
	}
	if err := home.Remove(t.Context(), "NIGHT", func(*Run, *state.State, error) error { return nil }); !errors.Is(err, ErrNotFound) {
		t.Errorf("remove: %v", err)
	}
	if _, _, err := home.Reserve(t.Context(), state.Spec{ID: "Night", Task: "task", Workspace: ostest.Abs("/other")}); !errors.Is(err, ErrOtherCase) {
		t.Errorf("reserve: %v", err)
	}
}

// Listing a directory allocates for each name, so that counts the work without a clock.
func TestRemovingARunTakesNoMoreWorkAmongMany(t *testing.T) {
	home, refused := newHome(t), errors.New("only looking")
	newRun(t, home, "night")
	work := func() float64 {
		return testing.AllocsPerRun(3, func() {
			if err := home.Remove(t.Context(), "night", func(*Run, *state.State, error) error { return refused }); !errors.Is(err, refused) {
				t.Fatal(err)
			}
		})
	}
	alone := work()
	for i := range 500 {
		check(t, os.Mkdir(filepath.Join(home.Path(), runsDir, fmt.Sprint("other", i)), 0o700))
	}
	if amongMany := work(); amongMany > alone+100 {
		t.Errorf("%.0f allocations alone, and %.0f among 500 runs", alone, amongMany)
	}
}
