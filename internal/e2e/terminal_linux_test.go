package e2e

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/vigil/vigil/fakecli"
)

// terminal is a command on a pseudo-terminal. What it shows goes to its stdout.
type terminal struct {
	*command
	keyboard *os.File
}

func (r *rig) startOnTerminal(args ...string) terminal {
	r.t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		r.t.Skipf("this system gives no pseudo-terminal: %v", err)
	}
	r.t.Cleanup(func() { _ = keyboard.Close() })
	// Fd would make reads block in the kernel, where Close cannot end them.
	raw, err := keyboard.SyscallConn()
	must(r.t, err)
	var number int
	must(r.t, raw.Control(func(fd uintptr) {
		must(r.t, unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
		must(r.t, unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 200}))
		number, err = unix.IoctlGetInt(int(fd), unix.TIOCGPTN)
		must(r.t, err)
	}))
	screen, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(r.t, err)
	defer screen.Close()

	c := r.prepare(args...)
	c.Stdin, c.Stdout, c.Stderr, c.SysProcAttr.Setctty = screen, screen, screen, true
	c.begin()
	go func() { _, _ = io.Copy(&c.stdout, keyboard) }()
	return terminal{c, keyboard}
}

func (t terminal) press(keys string) {
	t.rig.t.Helper()
	_, err := t.keyboard.WriteString(keys)
	must(t.rig.t, err)
}

func TestTerminalHasALiveLineAndHonoursNoColor(t *testing.T) {
	t.Parallel()
	live := regexp.MustCompile(`\r\x1b\[K[^\n]*round 1/25 \| executor \| \w+ \| [^|]*\$0\.\d+ \| Read notes\.txt`)
	colour := regexp.MustCompile(`\x1b\[\d+m`)
	for _, noColor := range []string{"", "1"} {
		t.Run("NO_COLOR="+noColor, func(t *testing.T) {
			r := newRig(t)
			r.env["TERM"], r.env["NO_COLOR"] = "xterm", noColor
			held := r.heldExecutor()
			held.Steps = append(steps{{Read: "notes.txt"}}, held.Steps...)
			r.script(held)
			run := r.startOnTerminal(runArgs()...)
			run.waitToSay("| Read ")
			r.release()
			run.exits(exitOK)
			run.waitToSay("Run " + runID + ", completed")
			equal(t, "there was a live line", live.MatchString(run.output()), true)
			equal(t, "there was colour", colour.MatchString(run.output()), noColor == "")
		})
	}
}

func TestGatesAreAnsweredByTyping(t *testing.T) {
	r := newRig(t)
	r.set("run.confirm_completion", true)
	r.script(rule{Role: manager, Round: 1, Answer: planToAsk})
	run := r.startOnTerminal(runArgs()...)
	run.waitToSay("type your answer")
	run.press("\nplum, please\n")
	run.waitToSay("y to complete")
	run.press("y\n")
	run.exits(exitOK)
	contains(t, r.lastPrompt(executor), "plum, please")
}

func TestCtrlCOnATerminalReachesOnlyTheFollower(t *testing.T) {
	r := newRig(t)
	r.script(hangsMidEdit)
	run := r.startOnTerminal(runArgs()...)
	r.waitForFile("begun")
	run.press("\x03")
	run.exits(exitUnproven)
	r.is("stopped")
	r.requireWorkKept()
}

func TestCtrlCLeavesARunThatLogsFollows(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: executor, Fault: fault(fakecli.Hang)})
	r.run(exitOK, "--detach")
	logs := r.startOnTerminal("logs", "-f", runID)
	logs.waitToSay("executor started")
	logs.press("\x03")
	logs.code()
	r.is("running")
	r.vigil(exitOK, "abort", runID)
}

func TestClosedTerminalDoesNotEndTheRun(t *testing.T) {
	r := newRig(t)
	r.script(r.heldExecutor())
	run := r.startOnTerminal(runArgs()...)
	r.call(executor, 1)
	must(t, run.keyboard.Close())
	run.code()
	r.release()
	r.reaches("completed")
	r.played(manager, executor, auditor, reporter)
}

func TestTerminalHasALiveLineForEachTask(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.env["NO_COLOR"] = "1"
	r.backlog(items("a", "b"), r.held("a"), r.held("b"))
	run := r.startOnTerminal(runArgs("--parallel", "2")...)
	run.waitToSay("  a | round 1, executor | Do a.\r\n  b | round 1, executor | Do b.\r\nround 1/25 | 0 of 2 tasks landed")
	r.release()
	run.waitToSay("\r\x1b[K\x1b[A\x1b[K\x1b[A\x1b[K")
	run.exits(exitOK)
}
