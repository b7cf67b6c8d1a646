package runtree

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t testing.TB) *Home {
	home := must(OpenHome(filepath.Join(t.TempDir(), "state")))
	t.Cleanup(func() { _ = home.Close() })
	return home
}

// reserve leaves the run alive until the lock is released.
func reserve(t testing.TB, home *Home, id, workspace string) (*Run, *Lock) {
	run, start, err := home.Reserve(t.Context(), state.Spec{ID: id, Task: "task", Workspace: ostest.Abs(workspace)})
	check(t, err)
	t.Cleanup(func() { _, _ = start.Release(), run.Close() })
	return run, start
}

// newRun is a run with these events and no process.
func newRun(t testing.TB, home *Home, id string, events ...state.Event) *Run {
	run, start := reserve(t, home, id, "/workspaces/"+id)
	check(t, start.Release())
	write(t, run, events...)
	return run
}

func write(t testing.TB, run *Run, events ...state.Event) {
	journal := must(run.OpenWriter(t.Context()))
	for _, event := range events {
		check(t, journal.Append(event))
	}
	check(t, journal.Close())
}

func content(run *Run, name string) []byte { return must(os.ReadFile(run.pathOf(name))) }

func overwrite(t testing.TB, run *Run, name string, data []byte) {
	check(t, os.WriteFile(run.pathOf(name), data, 0o600))
}

func recordTypes() (names []string) {
	for _, event := range state.Kinds() {
		names = append(names, state.Record{Event: event}.Type())
	}
	return names
}
