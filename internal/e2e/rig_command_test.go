//go:build unix

package e2e

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/vigil/vigil/internal/sys/proc"
)

// The exit codes of the contract.
const (
	exitOK       = 0
	exitFailed   = 1
	exitUsage    = 2
	exitUnproven = 3
)

// command is one invocation of vigil.
type command struct {
	*exec.Cmd
	rig            *rig
	stdout, stderr transcript
	exited         chan struct{}
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// prepare leaves room to change a command before its begin.
func (r *rig) prepare(args ...string) *command {
	c := &command{Cmd: exec.Command(vigilPath, args...), rig: r, exited: make(chan struct{})}
	c.Dir, c.Env, c.Stdout, c.Stderr = r.workspace, proc.Environ(r.env), &c.stdout, &c.stderr
	c.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if r.noView && hasView() {
		forbidNamespaces(c.Cmd)
	}
	return c
}

func (c *command) begin() *command {
	c.rig.t.Helper()
	must(c.rig.t, c.Start())
	if !slices.Contains(c.Args, "--json") {
		c.rig.commands = append(c.rig.commands, c)
	}
	go func() {
		defer close(c.exited)
		_ = c.Wait() // The exit code says it all.
	}()
	return c
}

func (c *command) output() string { return c.stderr.String() + c.stdout.String() }

func (c *command) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

func (c *command) code() int {
	c.rig.t.Helper()
	select {
	case <-c.exited:
	case <-time.After(*patience):
		c.rig.t.Fatalf("vigil %.300q has not exited", c.Args[1:])
	}
	return c.ProcessState.ExitCode()
}

// exits waits for the command, and returns all that it printed.
func (c *command) exits(code int) string {
	c.rig.t.Helper()
	if got := c.code(); got != code {
		c.rig.t.Fatalf("vigil %.300q exited with %d, want %d:\n%s", c.Args[1:], got, code, c.stderr.String())
	}
	return c.output()
}

// refuses wants exit 2 and one line with these words.
func (c *command) refuses(words ...string) {
	c.rig.t.Helper()
	out := c.exits(exitUsage)
	contains(c.rig.t, c.stderr.String(), words...)
	equal(c.rig.t, "lines in "+out, strings.Count(out, "\n"), 1)
}

func (c *command) waitToSay(text string) {
	c.rig.t.Helper()
	c.rig.waitFor("the words "+text, func() bool { return strings.Contains(c.output(), text) })
}

func (c *command) signal(signal syscall.Signal) {
	c.rig.t.Helper()
	must(c.rig.t, c.Process.Signal(signal))
}

func (r *rig) start(args ...string) *command {
	r.t.Helper()
	return r.prepare(args...).begin()
}

func (r *rig) vigil(code int, args ...string) string {
	r.t.Helper()
	return r.start(args...).exits(code)
}

func runArgs(flags ...string) []string {
	return slices.Concat([]string{"run", "--id", runID}, flags, []string{task})
}

// startRun starts the usual task, and waits at gates.
func (r *rig) startRun(flags ...string) *command {
	r.t.Helper()
	return r.start(runArgs(flags...)...)
}

// run takes the usual task to its end or its first gate.
func (r *rig) run(code int, flags ...string) string {
	r.t.Helper()
	return r.startRun(append(flags, "--no-wait")...).exits(code)
}

func (r *rig) resume(code int, args ...string) string {
	r.t.Helper()
	return r.vigil(code, append([]string{"resume", runID, "--no-wait"}, args...)...)
}

// status spells out the contract, so that a renamed field fails here.
type status struct {
	ID, Status, Reason, Task, Reply string
	Round                           int
	Proven                          bool
	SupervisorPID                   int `json:"supervisor_pid"`
	WorkerPID                       int `json:"worker_pid"`
	Gate                            struct{ ID, Kind, Message string }
	Failure                         struct{ Kind, Message string }
	Retry                           struct {
		Attempt int
		WakeAt  time.Time `json:"wake_at"`
	}
	Requirements []struct {
		ID, Text, Status string
		Stale            bool `json:",omitempty"`
	}
	Checks []struct{ Passed, Stale bool }
	Usage  struct {
		CostUSD      *float64 `json:"cost_usd"`
		InputTokens  int64    `json:"input_tokens"`
		OutputTokens int64    `json:"output_tokens"`
	}
	Caveats []string
}

func (r *rig) decode(into any, args ...string) {
	r.t.Helper()
	must(r.t, json.Unmarshal([]byte(r.vigil(exitOK, append(args, "--json")...)), into))
}

func (r *rig) status() (s status) {
	r.t.Helper()
	r.decode(&s, "status", runID)
	return s
}

func (r *rig) list() (runs []status) {
	r.t.Helper()
	r.decode(&runs, "list")
	return runs
}

// is wants the run to have this status now.
func (r *rig) is(want string) status {
	r.t.Helper()
	s := r.status()
	equal(r.t, "the status ("+s.Reason+")", s.Status, want)
	return s
}

// reaches waits for a status, and gives up as soon as nothing could bring it about.
func (r *rig) reaches(want string) status {
	r.t.Helper()
	r.waitForFile(r.runFile("run.json"))
	r.waitFor("the status "+want, func() bool {
		seen := r.observe(nil)
		return string(seen.Status) == want || !seen.Alive()
	})
	return r.is(want)
}

func (r *rig) reachesGate(kind string) status {
	r.t.Helper()
	s := r.reaches("waiting")
	equal(r.t, "the gate ("+s.Gate.Message+")", s.Gate.Kind, kind)
	return s
}
