package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func init() {
	modes["adopt"] = Adopt
	modes["adopt-and-scan"] = func() error {
		kernelListsChildren = func() bool { return false }
		return Adopt()
	}
}

func TestAgainAsASubreaper(t *testing.T) {
	if adopting() {
		t.Skip("this is the repeat")
	}
	for _, mode := range []string{"adopt", "adopt-and-scan"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command(self, "-test.timeout=5m")
			cmd.Env = append(os.Environ(), modeVariable+"="+mode, quickExit)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestOrphansAreReapedAndOtherStatusesKept(t *testing.T) {
	if !adopting() {
		t.Skip("needs a subreaper")
	}
	cmd, cmdOut := startOutsider(t, self, "announce exit:5")
	zombie := cmdOut.await(t, 1)[0]
	eventually(t, "the command is a zombie", func() bool { return !zombie.Alive() })

	_, out := startScript(t, "", "child:setsid announce")
	orphan := out.await(t, 1)[0]
	eventually(t, "the orphan is reaped", func() bool { _, ok := inspect(orphan.PID); return !ok })
	if exit, ok := errors.AsType[*exec.ExitError](cmd.Wait()); !ok || exit.ExitCode() != 5 {
		t.Errorf("the command's status was lost: %v", exit)
	}
}

func TestRootDiesWithItsParent(t *testing.T) {
	parent, out := startOutsider(t, self, "tree announce stay end stay")
	root := out.await(t, 1)[0]
	must(parent.Process.Kill())
	eventually(t, "the root is dead", func() bool { return !root.Alive() })
}

func TestRootOutlivesTheThreadThatAskedForIt(t *testing.T) {
	out, started := newConsole(t), make(chan *Tree)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		tree, err := Start(Spec{Argv: fake("polite", "announce", "stay"), Stdout: out})
		must(err)
		started <- tree
	}()
	tree := <-started
	out.await(t, 1)
	if exit := end(t, tree, killTimeout); exit.Code != 7 {
		t.Errorf("exit %+v", exit)
	}
}

func TestANameCannotPoseAsAState(t *testing.T) {
	program := filepath.Join(t.TempDir(), "a) Z 1 1 (b")
	must(os.Symlink(self, program))
	_, out := startOutsider(t, program, "announce stay")
	if p, ok := inspect(out.await(t, 1)[0].PID); !ok || p.zombie || p.parent != os.Getpid() {
		t.Errorf("got %+v", p)
	}
}
