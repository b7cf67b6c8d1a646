package supervisor

import (
	"testing"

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
	run, start, err := home.Reserve(t.Context(), runtree.Spec{ID: "night", Task: "Do it.", Workspace: t.TempDir()})
	must(err)
	defer run.Close()
	must(start.Release())
	must(withJournal(run.NewReader(), func(journal *runtree.Writer) error {
		return journal.Append(runtree.Ended{Status: runtree.Completed, Reply: "Done."})
	}))

	must(Launcher{Supervisor: fake("fail")}.Continue(t.Context(), run.NewReader(), runtree.Command{Verb: runtree.Resume}, false))
	view, err := run.Observe()
	must(err)
	if view.Status != runtree.Completed || view.Reply != "Done." {
		t.Errorf("the run is %s, with the reply %q", view.Status, view.Reply)
	}
}
