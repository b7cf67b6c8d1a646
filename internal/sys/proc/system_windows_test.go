package proc

import (
	"os"
	"testing"

	"github.com/vigil/vigil/internal/sys/ostest"
)

// obeyed is no grace, as a process that does not listen cannot be asked here.
const obeyed = 0

func wantNoChildren(t *testing.T) {
	t.Helper()
	now, err := everyProcess()
	must(err)
	for _, p := range now.processes {
		if p.parent == os.Getpid() && !p.zombie {
			t.Errorf("child %d is left", p.pid)
		}
	}
}

func TestATreeDiesWithItsOwner(t *testing.T) {
	worker, out := startOutsider(t, self, "tree child:setsid,bare child:setsid announce stay end end announce stay end stay")
	ids := out.await(t, 2)
	must(worker.Process.Kill())
	eventually(t, "the tree is gone", func() bool { return !ids[0].Alive() && !ids[1].Alive() })
}

func TestAResidentTreeIsAskedThroughItsKeeper(t *testing.T) {
	out := newConsole(t)
	tree := startTree(t, Spec{Argv: fake("keep", "polite", "announce", "stay"), Stdout: out, Resident: true})
	out.await(t, 1)
	wantGoodbye(t, tree, out)
}

func TestEndSendsCtrlBreakToOneThatTakesNoRequest(t *testing.T) {
	ostest.SkipOnWine(t, "does not deliver Ctrl-Break")
	if len(consolePeers()) == 0 {
		t.Skip("needs a console, as a worker has")
	}
	tree, out := startScript(t, "", "interruptible announce stay")
	out.await(t, 1)
	wantGoodbye(t, tree, out)
}

func TestTerminateAdmitsThatItWasNotHeard(t *testing.T) {
	_, out := startOutsider(t, self, "announce stay")
	if id := out.await(t, 1)[0]; id.Terminate() == nil || !id.Alive() {
		t.Error("want an error, and the process alive")
	}
}

func TestAStrangerWithADeadParentsPIDHasNoChildren(t *testing.T) {
	const stranger, orphan, child = 1<<30 + 1, 1<<30 + 2, 1<<30 + 3
	seen := table{processes: []process{
		{pid: os.Getpid()}, {pid: stranger, started: 2}, {pid: orphan, parent: stranger, started: 1}, {pid: child, parent: stranger, started: 3},
	}}
	seen.forgetDeadParents()
	if got := seen.family(func(p process) bool { return p.pid == stranger }, nil); len(got) != 2 || got[child].pid == 0 {
		t.Errorf("got %v, want the stranger and its own child", got)
	}
}

func TestACrashIsNotAnExitCode(t *testing.T) {
	tree, _ := startScript(t, "", "exit:3221225477")
	<-tree.Exited()
	if exit := end(t, tree, 0); exit != (Exit{Code: -1, Signal: "exception 0xC0000005"}) {
		t.Errorf("exit %+v", exit)
	}
}
