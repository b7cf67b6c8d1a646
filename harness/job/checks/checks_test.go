//go:build unix

package checks

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
)

func newJob(t *testing.T, command string) process.Job {
	t.Helper()
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return process.Job{
		Command: command, Dir: workspace, Temp: t.TempDir(),
		Env: map[string]string{"PATH": "/usr/bin:/bin"}, Marker: "CHECK_TEST=" + rand.Text(),
	}
}

func mustRun(t *testing.T, job process.Job) state.CheckResult {
	t.Helper()
	result, err := Run(job, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFailingIsToldFromNotStarting(t *testing.T) {
	const notStarted = "could not start"
	for _, c := range []struct {
		command, verdict string
		inWorkspace      bool
	}{
		{"true", "passed", false},
		{"no-such-tool || true", "passed", false},
		{"false", "failed (exit 1)", false},
		{"exit 2", "failed (exit 2)", false},
		{"exit 127", "failed (exit 127)", false},
		{"kill -9 $$", "failed (killed by a signal)", false},
		{"./misses-a-tool", "failed (exit 127)", false},
		{"no-such-tool --all", notStarted, false},
		{"-no-such-tool", notStarted, false},
		{"echo first && no-such-tool", notStarted, false},
		{"printf 'no line ending'; no-such-tool", notStarted, false},
		{"seq 100000; no-such-tool", notStarted, false},
		{"/no/such/tool", notStarted, false},
		{"echo 'unclosed", notStarted, false},
		{"if then", notStarted, false},
		{"./absent", notStarted, true},
		{"./not-executable", notStarted, true},
		{`"$PWD/absent"`, notStarted, true},
	} {
		t.Run(c.command, func(t *testing.T) {
			job := newJob(t, c.command)
			for name, mode := range map[string]os.FileMode{"misses-a-tool": 0o700, "not-executable": 0o600} {
				if err := os.WriteFile(filepath.Join(job.Dir, name), []byte("#!/bin/sh\nno-such-tool\n"), mode); err != nil {
					t.Fatal(err)
				}
			}
			got := mustRun(t, job)
			if !strings.HasPrefix(got.Verdict(), c.verdict) || got.Passed() != (c.verdict == "passed") || got.InWorkspace != c.inWorkspace {
				t.Errorf("got %q, in the workspace: %t; want %q, %t", got.Verdict(), got.InWorkspace, c.verdict, c.inWorkspace)
			}
		})
	}
}

func TestAScriptsWindowsLineEndingsAreNamed(t *testing.T) {
	for text, want := range map[string]bool{"#!/bin/sh\r\ntrue\r\n": true, "#!/no/such/shell\n": false} {
		job := newJob(t, "./check.sh")
		if err := os.WriteFile(filepath.Join(job.Dir, "check.sh"), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
		if got := mustRun(t, job); got.NotStarted == "" || strings.Contains(got.NotStarted, "line endings") != want {
			t.Errorf("%q: %s", text, got.Verdict())
		}
	}
}

func TestCheckGetsOnlyWhatItIsGiven(t *testing.T) {
	t.Setenv("INHERITED", "leaked")
	job := newJob(t, `echo "$PWD $TMPDIR $GIVEN [$INHERITED] [$(cat)]"; echo complaint >&2`)
	job.Env["GIVEN"] = "given"
	want := fmt.Sprintf("%s %s given [] []\ncomplaint\n", job.Dir, job.Temp)
	if got := mustRun(t, job).Output; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTimeoutIsNoPassWhateverTheExitCode(t *testing.T) {
	job := newJob(t, "trap 'exit 0' TERM; sleep 600 & wait")
	job.Timeout = 100 * time.Millisecond
	if got := mustRun(t, job); got.Passed() || !strings.HasPrefix(got.Verdict(), "timed out") {
		t.Errorf("got %+v", got)
	}
}

func TestStoppedCheckHasNoResultAndNoProcess(t *testing.T) {
	job := newJob(t, "sleep 600")
	stop := make(chan struct{})
	var root proc.Identity
	job.Stop, job.Started = stop, func(started proc.Identity) {
		root = started
		close(stop)
	}
	if _, err := Run(job, nil); !errors.Is(err, ErrStopped) || root.Alive() {
		t.Errorf("got %v; the shell is alive: %t", err, root.Alive())
	}
}

func TestLongOutputKeepsBothEnds(t *testing.T) {
	var log bytes.Buffer
	out := newOutput(&log)
	text := "first\n" + strings.Repeat("é", logLimit/2) + "\nlast"
	if _, err := io.CopyBuffer(out, struct{ io.Reader }{strings.NewReader(text)}, make([]byte, 4001)); err != nil {
		t.Fatal(err)
	}
	got := out.String()
	gap := fmt.Sprintf("%d bytes left out", len(text)-keepHead-keepTail+1) // the tail starts inside an é
	if !strings.HasPrefix(got, "first\n") || !strings.HasSuffix(got, "\nlast") || !strings.Contains(got, gap) || len(got) > 10<<10 || !utf8.ValidString(got) {
		t.Errorf("kept %d bytes: %.20q ... %q", len(got), got, got[len(got)-20:])
	}
	if log.String() != text[:logLimit] {
		t.Errorf("the log has %d bytes, want the first %d", log.Len(), logLimit)
	}
}

func TestLogThatCannotBeWrittenIsAnError(t *testing.T) {
	job := newJob(t, "seq 100000")
	reader, writer := io.Pipe()
	full := errors.New("the disk is full")
	reader.CloseWithError(full)
	if _, err := Run(job, writer); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
