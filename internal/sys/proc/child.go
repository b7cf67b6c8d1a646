package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
)

var errNoProgram = errors.New("no program to start")

// Child is a process that this one started and waits for.
type Child struct {
	process process
	exited  chan struct{}
	exit    Exit
}

// Spawn starts a process that outlives the caller: in a new session, with the
// caller's environment, no input, and both outputs in log.
func Spawn(argv []string, dir string, log *os.File) (*Child, error) {
	if len(argv) == 0 {
		return nil, errNoProgram
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.SysProcAttr = dir, newSession()
	if log != nil {
		cmd.Stdout, cmd.Stderr = log, log
	}
	tracked.Lock()
	defer tracked.Unlock()
	return startChild(cmd, nil)
}

// Identity names the process.
func (c *Child) Identity() Identity { return c.process.identity() }

// Exited is closed once the process has ended.
func (c *Child) Exited() <-chan struct{} { return c.exited }

// Exit waits for the process and says how it ended.
func (c *Child) Exit() Exit {
	<-c.exited
	return c.exit
}

func (c *Child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// startChild needs the lock on tracked. If prepare, which may be nil, fails, the child is killed.
func startChild(cmd *exec.Cmd, prepare func(pid int) error) (*Child, error) {
	c := &Child{exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The parent-death signal fires when the forking thread ends, so keep that
		// thread from goroutines that might end it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := c.begin(cmd, prepare)
		started <- err
		if err == nil {
			c.wait(cmd)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	tracked.children = append(tracked.children, c)
	return c, nil
}

func (c *Child) begin(cmd *exec.Cmd, prepare func(pid int) error) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	var ok bool
	var err error
	c.process, ok = inspect(cmd.Process.Pid)
	if !ok {
		err = errors.New("the system does not list its process")
	} else if prepare != nil {
		err = prepare(cmd.Process.Pid)
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fmt.Errorf("cannot keep track of %s: %w", cmd.Path, err)
	}
	return nil
}

func (c *Child) wait(cmd *exec.Cmd) {
	_ = cmd.Wait() // the state says all that the error would
	c.exit = exitOf(cmd.ProcessState)
	tracked.Lock()
	tracked.children = slices.DeleteFunc(tracked.children, func(other *Child) bool { return other == c })
	tracked.Unlock()
	close(c.exited)
}
