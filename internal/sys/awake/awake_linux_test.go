package awake

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/sys/proc"
)

var self, _ = os.Executable()

func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "systemd-inhibit":
		syscall.Exit(fakeInhibit(filepath.Dir(os.Args[0]), os.Args[1:]))
	case "holder":
		_, err := Hold("a test")
		must(err)
		fmt.Println("held")
		time.Sleep(time.Minute)
	default:
		os.Exit(m.Run())
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// call is what the fake tool records of one use.
type call struct {
	Args, Env []string
	Process   proc.Identity
}

func fakeInhibit(dir string, args []string) int {
	log, err := os.OpenFile(filepath.Join(dir, "calls"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(err)
	must(json.NewEncoder(log).Encode(call{args, os.Environ(), proc.Self()}))
	behaviour, _ := os.ReadFile(filepath.Join(dir, "behaviour"))
	switch what, refusal, _ := strings.Cut(string(behaviour), "|"); {
	case what == "hang":
		time.Sleep(time.Minute)
	case what != "" && strings.Contains(args[0], what):
		fmt.Fprint(os.Stderr, refusal)
		return 1
	}
	command := args[slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "--") }):]
	// The command has no tie to this process: it must end by itself.
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
	must(cmd.Start())
	must(os.WriteFile(filepath.Join(dir, "command"), fmt.Append(nil, cmd.Process.Pid), 0o600))
	_ = cmd.Wait()
	return 0
}

// install makes the fake the only thing on PATH. The behaviour is "hang", or
// "WHAT|complaint" to refuse a hold that includes WHAT.
func install(t *testing.T, behaviour string) (dir string) {
	dir = t.TempDir()
	t.Setenv("PATH", dir)
	must(os.Symlink(self, filepath.Join(dir, "systemd-inhibit")))
	must(os.WriteFile(filepath.Join(dir, "behaviour"), []byte(behaviour), 0o600))
	return dir
}

func calls(dir string) (all []call) {
	text, _ := os.ReadFile(filepath.Join(dir, "calls"))
	for line := range strings.Lines(string(text)) {
		var c call
		must(json.Unmarshal([]byte(line), &c))
		all = append(all, c)
	}
	return all
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestHoldLastsUntilReleased(t *testing.T) {
	for behaviour, what := range map[string]string{"": "--what=sleep:idle", "sleep|Access denied": "--what=idle"} {
		dir := install(t, behaviour)
		t.Setenv("SOME_API_KEY", "secret")
		release, err := Hold("run 7 is active")
		if err != nil {
			t.Fatal(err)
		}
		all := calls(dir)
		last := all[len(all)-1]
		if last.Args[0] != what || !slices.Contains(last.Args, "--why=run 7 is active") || !last.Process.Alive() {
			t.Errorf("no live hold with %s: %v", what, last.Args)
		}
		if slices.Contains(last.Env, "SOME_API_KEY=secret") {
			t.Error("the tool was given a secret")
		}
		release()
		release()
		if last.Process.Alive() {
			t.Error("the tool outlived the release")
		}
	}
}

func TestHoldSaysWhyNot(t *testing.T) {
	for _, c := range []struct {
		behaviour, want string
		tries           int
	}{
		{"idle|Failed to inhibit: Access denied.\nmore", "systemd-inhibit was refused (Failed to inhibit: Access denied)", 2},
		{"idle|", "systemd-inhibit was refused (exit status 1)", 2},
		{"idle|Failed to connect to bus: No such file or directory", "systemd-inhibit was refused (Failed to connect to bus: No such file or directory)", 2},
		{"idle|Failed to inhibit: The name org.freedesktop.login1 was not provided by any .service files", "systemd-inhibit was refused (Failed to inhibit: The name org.freedesktop.login1 was not provided by any .service files)", 2},
	} {
		dir := install(t, c.behaviour)
		release, err := Hold("a test")
		release()
		if err == nil || err.Error() != c.want || len(calls(dir)) != c.tries {
			t.Errorf("got %v after %d tries, want %q after %d", err, len(calls(dir)), c.want, c.tries)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Hold("a test"); err == nil || err.Error() != "systemd-inhibit is not installed" {
		t.Errorf("got %v", err)
	}
}

func TestAToolThatHangsIsEnded(t *testing.T) {
	dir := install(t, "hang")
	tool := systemTool("a test")
	tool.timeout = 200 * time.Millisecond
	if _, err := tool.hold(); err == nil || err.Error() != "systemd-inhibit gave no answer within 200ms" {
		t.Errorf("got %v", err)
	}
	for _, c := range calls(dir) {
		if c.Process.Alive() {
			t.Error("the tool was left running")
		}
	}
}

func TestHoldEndsWithAKilledHolder(t *testing.T) {
	dir := install(t, "")
	holder := exec.Command(self)
	holder.Args[0] = "holder"
	out, err := holder.StdoutPipe()
	must(err)
	must(holder.Start())
	defer func() { _ = holder.Process.Kill(); _ = holder.Wait() }()
	if _, err := fmt.Fscanln(out, new(string)); err != nil {
		t.Fatal(err)
	}
	var pid []byte
	eventually(t, "the command is recorded", func() bool {
		pid, _ = os.ReadFile(filepath.Join(dir, "command"))
		return len(pid) > 0
	})
	commandRuns := func() bool {
		argv, _ := os.ReadFile("/proc/" + string(pid) + "/cmdline")
		return strings.HasPrefix(string(argv), waiter[0])
	}
	if !commandRuns() {
		t.Fatal("the command ended while the hold was wanted")
	}
	must(holder.Process.Kill())
	eventually(t, "no process is left", func() bool { return !calls(dir)[0].Process.Alive() && !commandRuns() })
}
