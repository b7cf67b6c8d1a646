package supervisor

import (
	"testing"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/model/state/statetest"
	"github.com/vigil/vigil/internal/sys/ostest"
	"github.com/vigil/vigil/runtree"
)

// The run may complete between an operator's look at it and the delivery.
func TestBareResumeDoesNotReopenACompletedRun(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home, err := runtree.OpenHome(ostest.TempDir(t))
	must(err)
	defer home.Close()
	run, start, err := home.Reserve(t.Context(), state.Spec{ID: "night", Task: "Do it.", Workspace: t.TempDir()})
	must(err)
	defer run.Close()
	must(start.Release())
	must(withJournal(run.NewReader(), func(journal *runtree.Writer) error {
		for _, event := range statetest.Proof(state.Checkpoint{Tree: "a"}) {
			must(journal.Append(event))
		}
		return journal.Append(state.Ended{Status: state.Completed, Reply: "Done."})
	}))

	must(Spawner{Supervisor: fake("fail")}.Continue(t.Context(), run, state.Command{Verb: state.Resume}, false))
	seen, err := run.Observe()
	must(err)
	if seen.Status != state.Completed || seen.Reply != "Done." {
		t.Errorf("the run is %s, with the reply %q", seen.Status, seen.Reply)
	}
}
