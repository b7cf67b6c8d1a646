package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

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

func newSite(t testing.TB) *site {
	t.Helper()
	if support := Probe(); !support.Available {
		t.Skip(support.Why)
	}
	base := resolve(t.TempDir()).path
	s := &site{t: t, base: base, home: filepath.Join(base, "home")}
	// The scratch account gets temporary directories of its own.
	usual := systemTemp
	systemTemp = []string{s.dir("../tmp")}
	t.Cleanup(func() { systemTemp = usual })
	var err error
	s.self, err = os.Executable()
	s.must(err)
	s.Grant = Grant{
		Workspace: s.dir("src/project"), WriteWorkspace: true, State: s.dir(".local/state/vigil"),
		Own: []string{s.at(".local/state/vigil/work/r1/home"), s.at(".local/state/vigil/work/r1/tmp")},
	}
	s.Env = map[string]string{
		"HOME": s.home, "PATH": os.Getenv("PATH"), "TMPDIR": s.Own[1], "LC_ALL": "C", "SELF": s.self, "GORACE": "atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_NAME": "T", "GIT_AUTHOR_EMAIL": "t@example.com",
		"GIT_COMMITTER_NAME": "T", "GIT_COMMITTER_EMAIL": "t@example.com",
	}
	return s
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
	return s.command(r.Wrap([]string{s.self, "launch"}, argv)...)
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

// refused wants a script to fail with the kernel's complaint.
func (s *site) refused(script, complaint string) {
	s.t.Helper()
	out, err := s.confined(s.plan(), "sh", "-ec", script).CombinedOutput()
	if exitCode(err) == 0 || exitCode(err) == exitNoSandbox || !strings.Contains(strings.ToLower(string(out)), complaint) {
		s.t.Errorf("%s: got %v and %q, want %q", script, err, out, complaint)
	}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// expect tries each name, relative to the home, and wants the kernel and Refuses both to give its
// verdict: "rw", "r" or "-". A name that does not exist is only written.
func (s *site) expect(verdict, names string) {
	s.t.Helper()
	r := s.plan()
	for _, name := range strings.Fields(names) {
		path := s.at(name)
		for _, try := range []struct {
			write  bool
			script string
		}{{false, `: <"$0"`}, {true, `: >>"$0"`}} {
			if !try.write && !paths.Exists(path) {
				continue
			}
			want := verdict == "rw" || verdict == "r" && !try.write
			_, refused := r.Refuses(path, try.write)
			out, err := s.confined(r, "sh", "-c", try.script, path).CombinedOutput()
			if err != nil && !strings.Contains(string(out), "Permission denied") {
				s.t.Fatalf("%s: %v\n%s", name, err, out)
			}
			if (err == nil) != want || refused == want {
				s.t.Errorf("%s, write %v: the kernel allows it: %v, Refuses allows it: %v, want %v", name, try.write, err == nil, !refused, want)
			}
		}
	}
}

func needABI(t *testing.T, abi int) {
	t.Helper()
	if Probe().ABI < abi {
		t.Skipf("this kernel has no Landlock version %d", abi)
	}
}
