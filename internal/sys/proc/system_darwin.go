package proc

import (
	"errors"
	"fmt"
	"sync"
	"syscall"

	psutil "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// Adopt fails with errors.ErrUnsupported, as macOS has no subreaper. Everything
// else works without it.
func Adopt() error { return fmt.Errorf("become a subreaper: %w", errors.ErrUnsupported) }

// sessionThatDiesWithUs cannot tie a child's life to ours here: Sweep finds it after a crash.
func sessionThatDiesWithUs() *syscall.SysProcAttr { return newSession() }

var bootID = sync.OnceValue(func() string {
	// Start times are dates here, so they tell boots apart even without this.
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
})

func describe(info *unix.KinfoProc) process {
	const stoppedState, zombieState = 4, 5
	pid, started := int(info.Proc.P_pid), info.Proc.P_starttime
	session, _ := unix.Getsid(pid) // a zombie has none
	return process{
		pid:     pid,
		parent:  int(info.Eproc.Ppid),
		session: session,
		started: uint64(started.Sec)*1e6 + uint64(started.Usec),
		zombie:  info.Proc.P_stat == zombieState,
		stopped: info.Proc.P_stat == stoppedState,
	}
}

func inspect(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || int(info.Proc.P_pid) != pid {
		return process{}, false
	}
	return describe(info), true
}

func environment(pid int) []string {
	env, _ := (&psutil.Process{Pid: int32(pid)}).Environ() // it is gone, or not ours to read
	return env
}

func everyProcess() (table, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return table{}, fmt.Errorf("list processes: %w", err)
	}
	var seen table
	for i := range infos {
		if infos[i].Proc.P_pid > 0 {
			seen.processes = append(seen.processes, describe(&infos[i]))
		}
	}
	return seen, nil
}

// descendants lists everything, which takes one call here.
func descendants(int) (table, error) { return everyProcess() }
