//go:build unix

package proc

import (
	"errors"
	"syscall"
	"testing"
	"time"
)

// obeyed is a grace for processes that take the system's default way out when asked.
const obeyed = time.Minute

func wantNoChildren(t *testing.T) {
	t.Helper()
	if !adopting() {
		return
	}
	if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
		t.Errorf("a child is left: wait gave %d, %v", pid, err)
	}
}

func TestEndWakesAStoppedProcess(t *testing.T) {
	tree, out := startScript(t, "", "polite announce stay")
	must(syscall.Kill(out.await(t, 1)[0].PID, syscall.SIGSTOP))
	wantGoodbye(t, tree, out)
}

func TestSweepTakesARootWithItsSession(t *testing.T) {
	_, out := startOutsider(t, self, "child:setsid announce child child:setpgid announce stay end end stay end stay")
	ids := out.await(t, 2)
	must(Sweep("", ids[0]))
	wantAlive(t, false, ids...)
}
