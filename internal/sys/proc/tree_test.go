package proc

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestEndLeavesNothing(t *testing.T) {
	const daemon = " deaf announce stay "
	for _, c := range []struct {
		name, script     string
		processes        int
		exits, needAdopt bool
	}{
		{"same group", "child" + daemon + "end" + daemon, 2, false, false},
		{"other group, no environment, root gone", "child:setpgid,bare" + daemon, 1, true, false},
		{"own session, no environment, root obeys", "child:setsid,bare" + daemon + "end announce stay", 2, false, false},
		{"double fork", "child:setsid child:setsid" + daemon, 1, true, false},
		{"double fork with no environment", "child:setsid,bare child:setsid" + daemon, 1, true, true},
		{"still forking", "deaf breed:setsid", 3, false, false},
		{"fork and exit, over and over", "hop:2000", 3, true, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.needAdopt && !inescapable() {
				t.Skip("only a subreaper or a job can be sure to find this one")
			}
			tree, out := startScript(t, newMarker(), c.script)
			out.await(t, c.processes)
			if c.exits {
				<-tree.Exited()
			}
			end(t, tree, 20*time.Millisecond)
			wantAlive(t, false, append(out.announced(), tree.Root())...)
			wantNoChildren(t)
		})
	}
}

func TestEndTouchesNothingElse(t *testing.T) {
	namesake := filepath.Join(t.TempDir(), "claude"+filepath.Ext(self))
	ostest.InstallSelf(t, namesake)
	marker := newMarker()
	tree := startTree(t, Spec{Argv: []string{namesake, "fake", "stay"}, Marker: marker})
	_, out := startOutsider(t, namesake, "announce stay", marker+"0")
	bystanders := out.await(t, 1)
	worker, err := Spawn(fake("stay"), "", nil)
	must(err)
	defer func() { must(worker.Identity().Kill()); worker.Exit() }()

	end(t, tree, obeyed)
	wantAlive(t, true, append(bystanders, worker.Identity())...)
	must(Sweep(marker))
	wantAlive(t, true, append(bystanders, worker.Identity())...)
}

func TestTreesEndApart(t *testing.T) {
	script, processes := "child:setsid child:setsid announce stay end end child child announce stay end end stay", 2
	if inescapable() {
		script, processes = "child:setsid,bare child:setsid announce stay end end "+script, 3
	}
	for _, first := range []string{"agent", "inhibitor"} {
		t.Run(first+" first", func(t *testing.T) {
			gone, goneOut := startScript(t, "", "child child announce stay end end stay")
			kept, keptOut := startScript(t, newMarker(), script)
			goneIDs, keptIDs := goneOut.await(t, 1), keptOut.await(t, processes)
			if first == "agent" {
				gone, kept, goneIDs, keptIDs = kept, gone, keptIDs, goneIDs
			}
			end(t, gone, obeyed)
			wantAlive(t, false, append(goneIDs, gone.Root())...)
			wantAlive(t, true, append(keptIDs, kept.Root())...)
		})
	}
}

func TestTreesSharingAMarkerEndApart(t *testing.T) {
	marker := newMarker()
	first, firstOut := startScript(t, marker, "child child announce stay end end stay")
	second, secondOut := startScript(t, marker, "child child announce stay end end child:setsid announce stay end stay")
	firstIDs, secondIDs := firstOut.await(t, 1), secondOut.await(t, 2)
	end(t, first, obeyed)
	wantAlive(t, false, firstIDs...)
	wantAlive(t, true, append(secondIDs, second.Root())...)
}

func TestEndAsksFirst(t *testing.T) {
	tree, out := startScript(t, "", "polite announce stay")
	out.await(t, 1)
	wantGoodbye(t, tree, out)
}

func wantGoodbye(t *testing.T, tree *Tree, out *console) {
	t.Helper()
	if exit := end(t, tree, 30*time.Second); exit != (Exit{Code: 7}) || !strings.HasSuffix(out.String(), "goodbye") {
		t.Errorf("exit %+v, output %q", exit, out)
	}
}

func TestHurryCutsTheGraceShort(t *testing.T) {
	tree, out := startScript(t, "", "child polite announce stay end deaf announce stay")
	out.await(t, 2)
	abort, ended := make(chan struct{}), make(chan Exit)
	go func() { exit, _ := tree.End(time.Hour, abort); ended <- exit }()
	eventually(t, "the child is asked to end", func() bool { return strings.HasSuffix(out.String(), "goodbye") })
	wantAlive(t, true, tree.Root())
	close(abort)
	if exit := <-ended; exit != (Exit{Code: -1, Signal: "SIGKILL"}) {
		t.Errorf("exit %+v", exit)
	}
}

func TestInputAndOutputArriveWhole(t *testing.T) {
	input, out := strings.Repeat("line\r\n\x00é", 1<<17), &console{}
	tree := startTree(t, Spec{Argv: fake("cat", "complain:b", "say:c", "exit:3"), Stdin: input, Stdout: out, Stderr: out})
	<-tree.Exited()
	if exit := end(t, tree, 0); exit.Code != 3 || out.String() != input+"bc" {
		t.Errorf("exit %+v, %d bytes for %d", exit, len(out.String()), len(input)+2)
	}
}

// gated holds the first write back, so that the rest is still in the pipe when the tree ends.
type gated struct {
	console
	open <-chan time.Time
}

func (g *gated) Write(data []byte) (int, error) {
	if g.String() == "" {
		<-g.open
	}
	return g.console.Write(data)
}

func TestEndDrainsWithoutEOF(t *testing.T) {
	open := make(chan time.Time, 1)
	out := &gated{open: open}
	spec := Spec{Argv: fake(slices.Repeat([]string{"say:word"}, 2000)...), Stdin: strings.Repeat("unread", 1<<18), Stdout: out}
	cmd, err := spec.command()
	must(err)
	p := &pipes{}
	must(p.connect(cmd, spec))
	defer p.closeChildEnds() // until then they stand for a holder outside the tree
	cmd.SysProcAttr = nil    // On Windows they would leave it suspended.
	must(cmd.Run())
	time.AfterFunc(10*time.Millisecond, func() { open <- time.Now() })
	if err := p.finish(); err != nil || len(out.String()) != 8000 {
		t.Errorf("got %d bytes, %v", len(out.String()), err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestWriterErrorIsReportedAndBlocksNothing(t *testing.T) {
	tree := startTree(t, Spec{Argv: fake("flood"), Stdout: fullDisk{}})
	<-tree.Exited()
	if exit, err := tree.End(0, nil); exit != (Exit{}) || !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("exit %+v, error %v", exit, err)
	}
}

func TestEnvironmentIsOnlyWhatWasGiven(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	link, out := filepath.Join(t.TempDir(), "link"), &console{}
	if ostest.HasSymlinks() {
		must(os.Symlink(dir, link))
	} else {
		link = dir
	}
	env := []string{"A=1", "PWD=/stale", "OLDPWD=/older", "MARK=inherited"}
	tree := startTree(t, Spec{Argv: fake("env"), Dir: link, Env: env, Marker: "MARK=new", Stdout: out})
	<-tree.Exited()
	end(t, tree, 0)
	got := slices.DeleteFunc(strings.Split(out.String(), "\n"), func(v string) bool {
		// What every Windows program is given, and what Wine adds.
		return ostest.Windows && regexp.MustCompile(`(?i)^(SystemRoot=|SystemDrive=|NoDefaultCurrentDirectoryInExePath=|WINE)`).MatchString(v)
	})
	if slices.Sort(got); !slices.Equal(got, []string{"A=1", "MARK=new", "PWD=" + dir}) {
		t.Errorf("got %q", got)
	}
}

func TestStartSaysWhatIsWrong(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for want, spec := range map[string]Spec{
		"no program":           {},
		"not an absolute path": {Argv: []string{"sh"}},
		"missing":              {Argv: []string{missing}, Stdin: strings.Repeat("x", 1<<20), Stdout: &console{}},
		"working directory":    {Argv: fake(), Dir: missing},
		"not a directory":      {Argv: fake(), Dir: self},
		"NAME=value":           {Argv: fake(), Marker: "word"},
	} {
		if _, err := Start(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkEndWithNothingLeft(b *testing.B) {
	program, err := LookPath("true", os.Getenv("PATH"))
	if err != nil {
		b.Skip(err)
	}
	var ending time.Duration
	for b.Loop() {
		tree, err := Start(Spec{Argv: []string{program}, Stdout: &console{}, Stderr: &console{}, Marker: newMarker()})
		must(err)
		<-tree.Exited()
		began := time.Now()
		end(b, tree, time.Second)
		ending += time.Since(began)
	}
	b.ReportMetric(float64(ending.Microseconds())/float64(b.N), "µs/end")
}
