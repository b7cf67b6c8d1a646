package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/sys/ostest"
)

// modeVariable runs the suite again as a subreaper, which cannot be undone.
const modeVariable = "PROC_TEST_MODE"

var self, _ = os.Executable()

// quickExit stops the race detector from sleeping for a second at every exit.
const quickExit = "GORACE=atexit_sleep_ms=0"

// modes set up the process before its tests run.
var modes = map[string]func() error{"": func() error { return nil }}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "fake" {
		act(os.Args[2:])
		syscall.Exit(0)
	}
	must(modes[os.Getenv(modeVariable)]())
	os.Exit(m.Run())
}

func adopting() bool { return os.Getenv(modeVariable) != "" }

func inescapable() bool { return adopting() || ostest.Windows }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func fake(script ...string) []string { return append([]string{self, "fake"}, script...) }

// act plays a script. A word such as "child" starts a process with the words
// up to the matching "end".
func act(script []string) {
	for len(script) > 0 {
		word, arg, _ := strings.Cut(script[0], ":")
		script = script[1:]
		switch word {
		case "child", "tree":
			var inner []string
			inner, script = splitBlock(script)
			startRoot(word, arg, inner)
		case "keep":
			_, _, err := NotifyEnd() // The keeper must be the last to go.
			must(err)
			exit, err := Keep(Spec{Argv: fake(script...)}, time.Minute, os.Stdin, os.Stdout)
			must(err)
			syscall.Exit(exit.Code)
		case "announce":
			fmt.Println(Self().PID, Self().Start)
		case "stay":
			time.Sleep(time.Minute)
		case "deaf":
			_, _, err := NotifyEnd()
			must(err)
		case "polite":
			asked, _, err := NotifyEnd()
			must(err)
			context.AfterFunc(asked, leave)
		case "interruptible":
			interrupts := make(chan os.Signal, 1)
			signal.Notify(interrupts, os.Interrupt)
			go func() { <-interrupts; leave() }()
		case "breed":
			for range 200 {
				startRoot("child", arg, []string{"deaf", "announce", "stay"})
				time.Sleep(5 * time.Millisecond)
			}
		case "hop":
			if n, _ := strconv.Atoi(arg); n > 0 {
				startRoot("child", "setsid", []string{"deaf", "announce", "hop:" + strconv.Itoa(n-1)})
			}
		case "cat":
			_, _ = io.Copy(os.Stdout, os.Stdin)
		case "flood":
			os.Stdout.Write(make([]byte, 4<<20))
		case "say":
			fmt.Print(arg)
		case "complain":
			fmt.Fprint(os.Stderr, arg)
		case "env":
			fmt.Print(strings.Join(os.Environ(), "\n"))
		case "exit":
			code, _ := strconv.Atoi(arg)
			syscall.Exit(code)
		default:
			panic(word)
		}
	}
}

func leave() {
	fmt.Print("goodbye")
	syscall.Exit(7)
}

func splitBlock(script []string) (inner, rest []string) {
	depth := 1
	for i, word := range script {
		switch kind, _, _ := strings.Cut(word, ":"); kind {
		case "child", "tree":
			depth++
		case "end":
			if depth--; depth == 0 {
				return script[:i], script[i+1:]
			}
		}
	}
	return script, nil
}

func startRoot(kind, options string, script []string) {
	if kind == "tree" {
		_, err := Start(Spec{Argv: fake(script...), Stdout: os.Stdout, Marker: options})
		must(err)
		return
	}
	cmd := exec.Command(self, fake(script...)[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if strings.Contains(options, "setsid") {
		cmd.SysProcAttr = ostest.Detached()
	} else if strings.Contains(options, "setpgid") {
		cmd.SysProcAttr = ostest.OwnGroup()
	}
	if strings.Contains(options, "bare") {
		cmd.Env = []string{}
	}
	must(cmd.Start())
}

// console collects output, and the processes that announce themselves in it.
type console struct {
	mu   sync.Mutex
	text []byte
}

func (c *console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text = append(c.text, data...)
	return len(data), nil
}

func (c *console) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.text)
}

func (c *console) announced() []Identity {
	var ids []Identity
	for line := range strings.Lines(c.String()) {
		var id Identity
		if _, err := fmt.Sscan(line, &id.PID, &id.Start); err == nil && strings.HasSuffix(line, "\n") {
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *console) await(t testing.TB, n int) []Identity {
	t.Helper()
	eventually(t, "the processes announce themselves", func() bool { return len(c.announced()) >= n })
	return c.announced()
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

var markers atomic.Int64

func newMarker() string { return fmt.Sprintf("PROC_TEST_MARK=%d-%d", os.Getpid(), markers.Add(1)) }

func startTree(t testing.TB, spec Spec) *Tree {
	t.Helper()
	tree, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = tree.End(0, nil) })
	return tree
}

func startScript(t testing.TB, marker, script string) (*Tree, *console) {
	t.Helper()
	out := newConsole(t)
	return startTree(t, Spec{Argv: fake(strings.Fields(script)...), Stdout: out, Marker: marker}), out
}

func newConsole(t testing.TB) *console {
	out := &console{}
	t.Cleanup(func() {
		for _, id := range out.announced() {
			_ = id.Kill()
		}
	})
	return out
}

// startOutsider starts a fake through os/exec, in this process's session.
func startOutsider(t *testing.T, program, script string, env ...string) (*exec.Cmd, *console) {
	t.Helper()
	r, w, err := os.Pipe()
	must(err)
	defer w.Close()
	cmd := exec.Command(program, fake(strings.Fields(script)...)[1:]...)
	cmd.Stdout, cmd.Env = w, append([]string{quickExit}, env...)
	must(cmd.Start())
	out := newConsole(t)
	go func() { _, _ = bufio.NewReader(r).WriteTo(out) }()
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait(); r.Close() })
	return cmd, out
}

func end(t testing.TB, tree *Tree, grace time.Duration) Exit {
	t.Helper()
	exit, err := tree.End(grace, nil)
	if err != nil {
		t.Fatal(err)
	}
	return exit
}

func wantAlive(t *testing.T, want bool, ids ...Identity) {
	t.Helper()
	for _, id := range ids {
		if id.Alive() != want {
			t.Errorf("process %d: alive is %v, want %v", id.PID, !want, want)
		}
	}
}
