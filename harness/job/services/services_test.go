package services

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "keep" {
		os.Exit(Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

// idles is up while the file "up" exists, and ends when a line is written to the pipe "crash".
const idles = `trap 'rm up; exit' TERM; rm -f crash; mkfifo crash; echo listening; : > up; (read -r _ < crash) & wait; rm up; echo oops; exit 3`

func newService(t *testing.T, command, ready string) *Service {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	dir := t.TempDir()
	s := &Service{
		Service: settings.Service{Name: "web", Command: command, Ready: ready, Timeout: 2 * time.Minute},
		Job: process.Job{
			Dir: dir, Temp: dir, Marker: "SERVICES_TEST=" + dir,
			Env: map[string]string{"PATH": os.Getenv("PATH"), "GORACE": "atexit_sleep_ms=0"},
		},
		Keeper: []string{self, "keep"},
		OpenLog: func() (*os.File, error) {
			return os.OpenFile(filepath.Join(dir, "log"), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
		},
	}
	t.Cleanup(func() { must(t, s.End(nil)) })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *Service) path(name string) string { return filepath.Join(s.Job.Dir, name) }

func (s *Service) comesUpAs(t *testing.T, work int64, want state.ServiceStatus) {
	t.Helper()
	got, err := s.EnsureUp(work, nil, nil)
	if want.Name = s.Name; got != want || err != nil {
		t.Fatalf("got %+v (%v), want %+v", got, err, want)
	}
}

func TestAServiceIsRestartedOnlyForCause(t *testing.T) {
	s := newService(t, idles, "test -f up")
	s.comesUpAs(t, 0, state.ServiceStatus{Started: state.FirstStart})
	s.comesUpAs(t, 0, state.ServiceStatus{})
	s.comesUpAs(t, 1, state.ServiceStatus{Started: state.AfterChange})

	must(t, os.WriteFile(s.path("crash"), []byte("\n"), 0o600))
	<-s.running.Exited()
	s.comesUpAs(t, 2, state.ServiceStatus{Started: state.AfterFailure, Output: "listening\noops"})

	s.NoRestart = true
	s.comesUpAs(t, 3, state.ServiceStatus{})
	root := s.running.Root()
	must(t, s.End(nil))
	if _, err := os.Stat(s.path("up")); err == nil || root.Alive() {
		t.Error("the service was not asked to end, or its keeper is left")
	}
	if log, _ := os.ReadFile(s.path("log")); bytes.Count(log, []byte("listening")) != 3 {
		t.Errorf("the log lacks one of the three starts:\n%s", log)
	}
}

func TestAHungServiceIsEndedAndReported(t *testing.T) {
	s := newService(t, idles, "test -f up && test ! -f hung")
	s.comesUpAs(t, 0, state.ServiceStatus{Started: state.FirstStart})
	root := s.running.Root()
	must(t, os.WriteFile(s.path("hung"), nil, 0o600))
	s.Timeout = time.Millisecond
	status, err := s.EnsureUp(0, nil, nil)
	must(t, err)
	if status.Problem != "it was not ready within 1ms" || root.Alive() || s.running != nil {
		t.Errorf("got %+v; the old one is alive: %t; the new one: %t", status, root.Alive(), s.running != nil)
	}
}

func TestWhyAServiceIsDown(t *testing.T) {
	for _, c := range []struct{ command, ready, want string }{
		{"echo port in use; exit 4", "echo refused; false", "it ended (exit 4) port in use\nThe readiness check printed: refused"},
		{"true", "false", "left no process"},
		{"no-such-server", "false", "it ended (exit 127)"},
		{idles, "no-such-client", "its readiness check could not start"},
		{idles, "true", "passes before it is started"},
	} {
		s := newService(t, c.command, c.ready)
		status, err := s.EnsureUp(0, nil, nil)
		if got := status.Problem + " " + status.Output; err != nil || !strings.Contains(got, c.want) || s.running != nil {
			t.Errorf("%s: got %q (%v), want %q and no process", c.command, got, err, c.want)
		}
	}
}

func TestAStopEndsTheWaitForReadiness(t *testing.T) {
	s := newService(t, "echo started > waiting; sleep 600", "false")
	stop := make(chan struct{})
	go func() {
		for _, err := os.Stat(s.path("waiting")); err != nil && t.Context().Err() == nil; _, err = os.Stat(s.path("waiting")) {
			time.Sleep(time.Millisecond)
		}
		close(stop)
	}()
	if _, err := s.EnsureUp(0, stop, nil); !errors.Is(err, checks.ErrStopped) {
		t.Errorf("got %v", err)
	}
}

func TestALogKeepsItsNewestOutputWithinItsLimit(t *testing.T) {
	s := newService(t, "", "")
	for _, letter := range []string{"a", "b", "c"} {
		l, err := openLog(s.OpenLog)
		must(t, err)
		for range 3 {
			_, err = l.Write(bytes.Repeat([]byte(letter), logKept))
			must(t, err)
		}
		must(t, l.file.Close())
	}
	stored, err := os.ReadFile(s.path("log"))
	must(t, err)
	if len(stored) > logLimit || !bytes.HasPrefix(stored, []byte("[... earlier")) || !bytes.HasSuffix(stored, bytes.Repeat([]byte("c"), 3*logKept)) {
		t.Errorf("the log has %d bytes, from %.40q", len(stored), stored)
	}
}
