package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
)

// The test binary is also the launcher, and does what a shell cannot.
func TestMain(m *testing.M) {
	var err error
	switch role := append(os.Args, "")[1]; role {
	case "launch":
		os.Exit(Main(os.Args[2:]))
	case "launch-from-another-thread":
		go func() { os.Exit(Main(os.Args[2:])) }()
		select {}
	case "dial":
		_, err = net.Dial(os.Args[2], os.Args[3])
	case "rename":
		err = os.Rename(os.Args[2], os.Args[3])
	case "truncate":
		err = os.Truncate(os.Args[2], 0)
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func init() {
	if len(os.Args) > 1 && os.Args[1] == "launch-from-another-thread" {
		runtime.LockOSThread() // keeps the first thread from every other goroutine
	}
}

// site is a scratch account, with a grant for its executor.
type site struct {
	t testing.TB
	Grant
	base, home, self string
}

// inBoth runs a test with a private view, and with Landlock alone.
func inBoth(t *testing.T, test func(t *testing.T, s *site)) {
	t.Helper()
	t.Run("view", func(t *testing.T) { test(t, newViewSite(t)) })
	t.Run("landlock", func(t *testing.T) { test(t, newSite(t)) })
}

func newViewSite(t testing.TB) *site {
	t.Helper()
	s := newSite(t)
	if view := ProbeView(os.TempDir()); !view.Available {
		t.Skip(view.Why)
	}
	s.View = true
	return s
}

func newSite(t testing.TB) *site {
	t.Helper()
	if support := Probe(); !support.Available {
		t.Skip(support.Why)
	}
	base, err := os.MkdirTemp("", "s") //nolint:usetesting // t.TempDir is too long a path for a socket, and cannot remove a layer.
	base = resolve(base).path
	s := &site{t: t, base: base, home: filepath.Join(base, "home")}
	s.must(err)
	// The scratch account gets temporary directories of its own.
	usual := systemTemp
	systemTemp = []string{s.dir("../tmp")}
	s.self, err = os.Executable()
	s.must(err)
	s.Grant = Grant{Workspace: s.dir("src/project"), WriteWorkspace: true, Self: s.self}
	s.keepStateIn(".local/state/vigil")
	t.Cleanup(func() {
		systemTemp = usual
		s.must(errors.Join(nofollow.RemoveTree(base), nofollow.RemoveTree(paths.ShortTemp(s.Temp))))
	})
	s.Env = map[string]string{
		"HOME": s.home, "PATH": os.Getenv("PATH"), "LC_ALL": "C", "SELF": s.self, "GORACE": "atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_NAME": "T", "GIT_AUTHOR_EMAIL": "t@example.com",
		"GIT_COMMITTER_NAME": "T", "GIT_COMMITTER_EMAIL": "t@example.com",
	}
	return s
}

func (s *site) keepStateIn(name string) {
	s.State, s.Own, s.Temp = s.dir(name), []string{s.dir(name + "/work/r1/home")}, s.dir(name+"/work/r1/tmp")
	s.Home = Home{Dir: s.at(name + "/work/r1/layers"), Caches: s.at(name + "/work/.caches"), Layers: []string{"work"}}
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) at(name string) string { return filepath.Join(s.home, name) }

func (s *site) dir(name string) string {
	s.t.Helper()
	s.must(os.MkdirAll(s.at(name), 0o700))
	return s.at(name)
}

func (s *site) write(name, content string) string {
	s.t.Helper()
	s.dir(filepath.Dir(name))
	s.must(os.WriteFile(s.at(name), []byte(content), 0o600))
	return s.at(name)
}

func (s *site) canaries(names string) {
	s.t.Helper()
	for _, name := range strings.Fields(names) {
		s.write(name, "canary\n")
	}
}

func (s *site) link(name, target string) {
	s.t.Helper()
	s.dir(filepath.Dir(name))
	s.must(os.Symlink(s.at(target), s.at(name)))
}

func (s *site) plan() Ruleset {
	s.t.Helper()
	r, err := Plan(s.Grant)
	s.must(err)
	return r
}

func (s *site) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = s.Workspace, proc.Environ(s.Env)
	return cmd
}

func (s *site) confined(r Ruleset, argv ...string) *exec.Cmd {
	cmd := s.command(r.Wrap([]string{s.self, "launch"}, argv)...)
	cmd.Env, cmd.SysProcAttr = proc.Environ(s.Env, r.Variables), &syscall.SysProcAttr{}
	if r.HasView() {
		proc.Unshare(cmd.SysProcAttr, unix.CLONE_NEWNS)
	} else {
		s.must(os.MkdirAll(paths.ShortTemp(s.Temp), 0o700))
	}
	return cmd
}

// free runs a script outside the sandbox.
func (s *site) free(script string) {
	s.t.Helper()
	s.succeed(s.command("sh", "-ec", script))
}

// works runs a script inside it.
func (s *site) works(script string) string {
	s.t.Helper()
	return s.succeed(s.confined(s.plan(), "sh", "-ec", script))
}

func (s *site) succeed(cmd *exec.Cmd) string {
	s.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", cmd.Args[len(cmd.Args)-1], err, out)
	}
	return string(out)
}

// denied is how the kernel refuses a file: by Landlock, by a read-only mount, or by not showing it.
const denied = "permission denied|read-only file system|no such file|resource busy"

// refused wants a script to fail with the kernel's complaint, which is a pattern.
func (s *site) refused(script, complaint string) {
	s.t.Helper()
	out, err := s.confined(s.plan(), "sh", "-ec", script).CombinedOutput()
	if exitCode(err) == 0 || exitCode(err) == exitNoSandbox || !regexp.MustCompile("(?i)"+complaint).Match(out) {
		s.t.Errorf("%s: got %v and %q, want %q", script, err, out, complaint)
	}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// expect tries each name, relative to the home, and wants the kernel and Refuses both to give its verdict: "rw" if a write
// reaches the real file, "r" if it can only be read, and "-". A name that does not exist is only written.
func (s *site) expect(verdict, names string) {
	s.t.Helper()
	r := s.plan()
	for _, name := range strings.Fields(names) {
		path := s.at(name)
		before, missing := os.ReadFile(path)
		_, cannotRead := r.Refuses(path, false)
		_, cannotWrite := r.Refuses(path, true)
		out, err := s.confined(r, "sh", "-c", `cat "$0" 2>/dev/null; { echo >>"$0"; } 2>/dev/null; true`, path).CombinedOutput()
		if err != nil {
			s.t.Fatalf("%s: %v\n%s", name, err, out)
		}
		s.must(nofollow.RemoveTree(filepath.Join(s.Home.Dir, s.Home.top())))
		after, _ := os.ReadFile(path)
		if read := bytes.Contains(out, before); missing == nil && (read != (verdict != "-") || cannotRead == read) {
			s.t.Errorf("%s: it was read: %v, Refuses allows that: %v, want %q", name, read, !cannotRead, verdict)
		}
		if written := len(after) > len(before); written != (verdict == "rw") || cannotWrite == written {
			s.t.Errorf("%s: it was written: %v, Refuses allows that: %v, want %q", name, written, !cannotWrite, verdict)
		}
	}
}

func needABI(t *testing.T, abi int) {
	t.Helper()
	if Probe().ABI < abi {
		t.Skipf("this kernel has no Landlock version %d", abi)
	}
}
