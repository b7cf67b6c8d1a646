//go:build unix

package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// NotifyEnd gives a context that ends when this process is asked to: by Terminate,
// by its terminal, or by the system at a shutdown.
func NotifyEnd() (context.Context, context.CancelFunc, error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	return ctx, stop, nil
}

// Terminate asks the process to end, and wakes it if it is stopped. It is no
// error if the process is gone already.
func (id Identity) Terminate() error { return id.signal(syscall.SIGTERM, syscall.SIGCONT) }

// Wake lets a stopped process go on.
func (id Identity) Wake() error { return id.signal(syscall.SIGCONT) }

// Kill ends the process. It is no error if the process is gone already.
func (id Identity) Kill() error { return id.signal(syscall.SIGKILL) }

func (id Identity) signal(signals ...syscall.Signal) error {
	if id.PID <= 0 {
		return nil
	}
	// On Linux the handle pins the process, so the pid cannot change hands after the check.
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return fmt.Errorf("find process %d: %w", id.PID, err)
	}
	defer func() { _ = handle.Release() }()
	if !id.Alive() {
		return nil
	}
	for _, sig := range signals {
		if err := handle.Signal(sig); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return fmt.Errorf("signal process %d: %w", id.PID, err)
		}
	}
	return nil
}

// killWithGroup also hits the group of a session leader, in one step that no
// rate of forking can outrun.
func killWithGroup(p process) error {
	if p.pid == p.session && p.identity().Alive() {
		_ = syscall.Kill(-p.pid, syscall.SIGKILL) // its members are also found and killed one by one
	}
	return killProcess(p)
}

func ownSession() int {
	session, _ := unix.Getsid(0) // cannot fail for the caller itself
	return session
}

func newSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// reap collects a dead child, and reports whether there was one to collect.
func reap(pid int) bool {
	got, _ := syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
	return got == pid
}

func exitOf(state *os.ProcessState) Exit {
	if state == nil {
		return Exit{Code: -1}
	}
	status, ok := state.Sys().(syscall.WaitStatus)
	if !ok || !status.Signaled() {
		return Exit{Code: state.ExitCode()}
	}
	name := unix.SignalName(status.Signal())
	if name == "" {
		name = "signal " + strconv.Itoa(int(status.Signal()))
	}
	return Exit{Code: -1, Signal: name}
}

func newPipe(toChild bool) (ours, theirs *os.File, err error) {
	r, w, err := os.Pipe()
	if toChild {
		return w, r, err
	}
	return r, w, err
}

// readReady reads what a pipe holds now, and gives 0 rather than wait for more.
func readReady(pipe *os.File, buf []byte) int {
	conn, err := pipe.SyscallConn()
	if err != nil {
		return 0
	}
	var n int
	_ = conn.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buf) })
	return max(n, 0)
}
