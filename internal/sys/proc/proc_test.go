package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestIdentityIsMoreThanAPID(t *testing.T) {
	_, out := startOutsider(t, self, "polite announce stay")
	id := out.await(t, 1)[0]
	wantAlive(t, true, id, Self())
	_, ticks, _ := strings.Cut(id.Start, ":")
	for _, stale := range []Identity{{id.PID, id.Start + "0"}, {id.PID, "earlier-boot:" + ticks}, {PID: id.PID}, {}} {
		wantAlive(t, false, stale)
		if err := errors.Join(stale.Terminate(), stale.Kill(), Sweep("", stale)); err != nil {
			t.Error(err)
		}
	}
	wantAlive(t, true, id)

	must(id.Terminate())
	eventually(t, "the zombie counts as dead", func() bool { return !id.Alive() })
	if p, ok := inspect(id.PID); !ok || !p.zombie {
		t.Errorf("want a zombie, got %+v", p)
	}
	must(id.Kill())
}

func TestSpawn(t *testing.T) {
	t.Setenv("PROC_TEST_INHERITED", "yes")
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(err)
	defer log.Close()
	child, err := Spawn(fake("cat", "env", "complain:trouble", "exit:4"), t.TempDir(), log)
	must(err)
	<-child.Exited()
	text, _ := os.ReadFile(log.Name())
	if child.Exit().Code != 4 || !strings.Contains(string(text), "PROC_TEST_INHERITED=yes") || !strings.HasSuffix(string(text), "trouble") {
		t.Errorf("exit %+v, %d bytes of log", child.Exit(), len(text))
	}
	if child.process.session != child.Identity().PID && child.process.session != 0 {
		t.Errorf("it is in session %d, not its own", child.process.session)
	}
}

func TestSweepAfterACrash(t *testing.T) {
	marker := newMarker()
	script := "tree:" + marker + " child:setsid child:bare announce stay end announce stay end child announce stay end"
	processes := 4
	if inescapable() {
		script, processes = script+" child:setsid,bare announce stay end", 5
	}
	worker, out := startOutsider(t, self, script+" announce stay end stay")
	ids := out.await(t, processes)
	live, liveOut := startScript(t, "", "child child announce stay end end stay")
	kept := append(liveOut.await(t, 1), live.Root())
	must(worker.Process.Kill())
	_ = worker.Wait()

	must(Sweep(marker))
	if ostest.Windows { // The system is ending them by their job, and the unmarked are not Sweep's to wait for.
		eventually(t, "the job is empty", func() bool { return !slices.ContainsFunc(ids, Identity.Alive) })
	}
	wantAlive(t, false, ids...)
	wantAlive(t, true, kept...)
}

func TestSweepFindsTheMarkedAndARootsDescendants(t *testing.T) {
	marker := newMarker()
	_, marked := startOutsider(t, self, "child:setsid announce stay", marker)
	_, rooted := startOutsider(t, self, "announce child:setsid announce stay end stay")
	ids := append(rooted.await(t, 2), marked.await(t, 1)...)
	must(Sweep(marker, ids[0]))
	wantAlive(t, false, ids...)
}

func TestFamilyStaysWithinBounds(t *testing.T) {
	// Pids that no system hands out: nothing here is ever signalled.
	const ancestor, sibling, shell, job, otherJob, marked, mate = 1<<30 + 1, 1<<30 + 2, 1<<30 + 3, 1<<30 + 4, 1<<30 + 5, 1<<30 + 6, 1<<30 + 7
	const deadLeader = 1<<30 + 8
	seen := table{processes: []process{
		{pid: ancestor, session: ancestor},
		{pid: os.Getpid(), parent: ancestor, session: ownSession()},
		{pid: sibling, parent: ancestor, session: ancestor},
		{pid: shell, session: shell},
		{pid: job, parent: shell, session: shell},
		{pid: otherJob, parent: shell, session: shell},
		{pid: marked, session: deadLeader},
		{pid: mate, session: deadLeader},
	}}
	got := seen.family(func(p process) bool {
		return p.pid == ancestor || p.pid == os.Getpid() || p.pid == job || p.pid == marked
	}, nil)
	if len(got) != 3 || got[job].pid == 0 || got[marked].pid == 0 || got[mate].pid == 0 {
		t.Errorf("got %v, want only the job, the marked process and its mate", got)
	}
}

func TestAProcessThatCannotBeEndedIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := terminator{
			scan: func(group) (group, bool, error) { return group{42: {pid: 42}}, true, nil },
			kill: func(process) error { return os.ErrPermission },
		}.run(0, nil)
		if !errors.Is(err, os.ErrPermission) || !strings.Contains(err.Error(), "[42]") {
			t.Errorf("got %v", err)
		}
	})
}

func TestLookPath(t *testing.T) {
	workspace, decoys, bin := t.TempDir(), t.TempDir(), t.TempDir()
	t.Chdir(workspace)
	name := fileNames("tool")[0]
	tool := filepath.Join(bin, name)
	must(errors.Join(
		os.WriteFile(name, nil, 0o700), os.WriteFile(tool, nil, 0o700),
		os.WriteFile(filepath.Join(decoys, "tool"), nil, 0o600), os.Mkdir(filepath.Join(decoys, "dir"), 0o700)))
	path := strings.Join([]string{"", ".", decoys, bin}, string(os.PathListSeparator))
	for program, want := range map[string]string{
		"tool": tool, tool: tool, "./tool": "", "dir": "", "": "", filepath.Join(decoys, "tool"): "",
	} {
		if got, err := LookPath(program, path); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", program, got, err)
		}
	}
	if _, err := LookPath("absent", path); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
