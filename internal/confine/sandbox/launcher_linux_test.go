package sandbox

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vigil/vigil/internal/sys/paths"
)

func TestTheTargetTakesTheLaunchersPlace(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		cmd := s.confined(s.plan(), "sh", "-c", `echo $$ "$0" "$(cat)"; exit 7`, "--flag")
		cmd.Stdin = strings.NewReader("input")
		out, err := cmd.Output()
		if want := fmt.Sprintln(cmd.Process.Pid, "--flag input"); string(out) != want || exitCode(err) != 7 {
			t.Errorf("got %q and %v, want %q and 7", out, err, want)
		}
	})
}

func TestTheTargetDiesWithItsParent(t *testing.T) {
	s := newSite(t)
	cmd := s.command(s.plan().Wrap([]string{s.self, "launch-from-another-thread"}, []string{"sh", "-c", "echo ready; exec sleep 60"})...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdout, err := cmd.StdoutPipe()
	s.must(err)
	ready := make(chan error)
	var startOnAThreadThatEnds func()
	startOnAThreadThatEnds = func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // the first thread never ends
			go startOnAThreadThatEnds()
			return
		}
		err := cmd.Start()
		if err == nil {
			_, err = bufio.NewReader(stdout).ReadString('\n')
		}
		ready <- err
	}
	go startOnAThreadThatEnds()
	s.must(<-ready)
	if err := cmd.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("got %v", err)
	}
}

func TestTheLauncherFailsClosed(t *testing.T) {
	s := newSite(t)
	r, launcher, touch := s.plan(), []string{s.self, "launch"}, []string{"touch", "ran"}
	s.View = true
	viewed, tooDeep := s.plan(), touch
	for range 17 { // the kernel stacks 16 rulesets
		tooDeep = r.Wrap(launcher, tooDeep)
	}
	for name, c := range map[string]struct {
		argv []string
		code int
	}{
		"no arguments":       {launcher, 125},
		"broken rules":       {[]string{s.self, "launch", "{", "--", "touch", "ran"}, 125},
		"no namespace":       {viewed.Wrap(launcher, touch), 125},
		"zero rules":         {Ruleset{}.Wrap(launcher, touch), 125},
		"the kernel refuses": {tooDeep, 125},
		"not executable":     {r.Wrap(launcher, []string{s.write("src/project/plain", "")}), 126},
		"no such file":       {r.Wrap(launcher, []string{s.at("absent")}), 127},
		"not on PATH":        {r.Wrap(launcher, []string{"vigil-absent"}), 127},
	} {
		out, err := s.command(c.argv...).CombinedOutput()
		if exitCode(err) != c.code || !strings.HasPrefix(string(out), "vigil: ") || paths.Exists(s.Workspace+"/ran") {
			t.Errorf("%s: got %v and %q, want %d", name, err, out, c.code)
		}
	}
}

func TestProcessesOutsideAreOutOfReach(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		bystander := s.command("sleep", "60")
		s.must(bystander.Start())
		t.Cleanup(func() { _ = bystander.Process.Kill(); _ = bystander.Wait() })
		s.Env["OUTSIDE"] = strconv.Itoa(bystander.Process.Pid)
		s.free("cat /proc/$OUTSIDE/environ; kill -0 $OUTSIDE")
		s.refused("cat /proc/$OUTSIDE/environ", "permission denied")
		s.refused(": </proc/$OUTSIDE/mem", "permission denied")
		s.refused("ls /proc/$OUTSIDE/root/", "permission denied")
		s.works("sleep 60 & kill $!; cat /proc/self/environ")
		needABI(t, abiScopes)
		s.refused("kill -0 $OUTSIDE", "not permitted")
	})
}

func TestNoProgramGetsADroppedCapabilityBack(t *testing.T) {
	inBoth(t, func(t *testing.T, s *site) {
		held, err := strconv.ParseUint(strings.Fields(s.works("grep CapPrm /proc/self/status"))[1], 16, 64)
		if err != nil || held&^keptCapabilities != 0 || (held != 0 && os.Geteuid() != 0) {
			t.Errorf("holds %x, %v", held, err)
		}
	})
}

func TestASplitLeavesOutDisks(t *testing.T) {
	s := newSite(t)
	if err := unix.Mknod(s.at("disk"), unix.S_IFBLK|0o600, 0); err != nil { // no driver has this number
		t.Skipf("cannot make a device: %v", err)
	}
	s.Unrestricted = true
	s.refused(": <~/disk", "permission denied")
	s.refused(": >>~/disk", "permission denied")
}

func TestAbstractSocketsAreClosed(t *testing.T) {
	s := newSite(t)
	t.Chdir(s.Workspace) // a socket's path is short
	listen := func(network, address string) string {
		listener, err := net.Listen(network, address)
		s.must(err)
		t.Cleanup(func() { listener.Close() })
		return `"$SELF" dial ` + network + " " + listener.Addr().String()
	}
	s.works(listen("tcp", "127.0.0.1:0"))
	s.works(listen("unix", "hook.sock"))
	needABI(t, abiScopes)
	s.refused(listen("unix", "@vigil-test-"+rand.Text()), "not permitted")
	s.AbstractSockets = true
	s.works(listen("unix", "@vigil-test-"+rand.Text()))
}

func TestOlderKernelsConfineApartFromTheirGaps(t *testing.T) {
	s := newSite(t)
	s.canaries(".ssh/id " + stateFiles)
	for abi := 1; abi <= min(Probe().ABI, abiScopes); abi++ {
		s.canaries("../outside src/project/sub/file")
		r := s.plan()
		r.rules.ABI = abi
		can := func(script string) bool { return s.confined(r, "sh", "-ec", script).Run() == nil }
		if !can(": >new") || can("cat "+s.at(".ssh/id")) || can("cat "+s.State+"/token") || can(": >>"+s.at("../outside")) {
			t.Errorf("version %d does not confine", abi)
		}
		listed := strings.Join(gaps(abi), "\n")
		for gap, seen := range map[string]bool{
			"renamed":  !can(`"$SELF" rename sub/file file`),
			"truncate": can(`"$SELF" truncate ` + s.at("../outside")),
			"signal":   can("kill -0 $PPID"),
		} {
			if seen != strings.Contains(listed, gap) {
				t.Errorf("version %d: gap %q seen: %v, but the list is %q", abi, gap, seen, listed)
			}
		}
	}
}

func BenchmarkLaunch(b *testing.B) {
	s := newViewSite(b)
	s.canaries(secrets)
	crowd := func(n int) {
		for i := range n {
			s.write("sibling"+strconv.Itoa(i), "")
		}
	}
	crowd(100)
	r := s.plan()
	confined := func(b *testing.B) {
		for b.Loop() {
			s.succeed(s.confined(r, "/bin/true"))
		}
	}
	b.Run("plan", func(b *testing.B) {
		for b.Loop() {
			s.plan()
		}
	})
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			s.succeed(s.command("/bin/true"))
		}
	})
	b.Run("launcher-alone", func(b *testing.B) {
		for b.Loop() {
			_ = s.command(s.self, "launch").Run() // it starts, and refuses
		}
	})
	b.Run("confined", confined)
	crowd(10000)
	b.Run("confined-10000-siblings", confined)
}
