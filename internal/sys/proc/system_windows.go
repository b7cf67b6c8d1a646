package proc

import (
	"errors"
	"fmt"
	"math"
	"os"
	"unsafe"

	psutil "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"
)

// Adopt fails with errors.ErrUnsupported. A Tree has no need of it here, as its job keeps every descendant.
func Adopt() error { return fmt.Errorf("become a subreaper: %w", errors.ErrUnsupported) }

// bootID is empty, because start times are dates here.
func bootID() string { return "" }

// ownSession is none: Windows has nothing like the sessions of Unix.
func ownSession() int { return 0 }

// reap reports that there was no dead child to collect, as none waits for its parent here.
func reap(int) bool { return false }

// queryRights are the rights to look at a process. They cannot affect it.
const queryRights = windows.PROCESS_QUERY_LIMITED_INFORMATION | windows.SYNCHRONIZE

func openProcess(pid int, access uint32) (windows.Handle, error) {
	if pid <= 0 || int64(pid) > math.MaxUint32 {
		return 0, windows.ERROR_INVALID_PARAMETER
	}
	return windows.OpenProcess(access, false, uint32(pid))
}

func inspect(pid int) (process, bool) {
	handle, err := openProcess(pid, queryRights)
	if err != nil {
		return process{}, false
	}
	defer closeHandle(handle)
	return describe(handle, pid)
}

// describe calls a process a zombie if it has ended while a handle keeps it listed.
func describe(handle windows.Handle, pid int) (process, bool) {
	var created, unused windows.Filetime
	if windows.GetProcessTimes(handle, &created, &unused, &unused, &unused) != nil {
		return process{}, false
	}
	state, _ := windows.WaitForSingleObject(handle, 0)
	started := uint64(created.HighDateTime)<<32 | uint64(created.LowDateTime)
	return process{pid: pid, started: started, zombie: state == windows.WAIT_OBJECT_0}, true
}

func closeHandle(handle windows.Handle) { _ = windows.CloseHandle(handle) }

// environment reads only the user's own processes. It is done by reading their
// memory, which security software flags when it is done to a system process.
func environment(pid int) []string {
	if !isUsersOwn(pid) {
		return nil
	}
	env, _ := (&psutil.Process{Pid: int32(pid)}).Environ() // it is gone, or not ours to read
	return env
}

func isUsersOwn(pid int) bool {
	handle, err := openProcess(pid, queryRights)
	if err != nil {
		return false
	}
	defer closeHandle(handle)
	var token windows.Token
	if windows.OpenProcessToken(handle, windows.TOKEN_QUERY, &token) != nil {
		return false
	}
	defer closeHandle(windows.Handle(token))
	theirs, theirErr := token.GetTokenUser()
	ours, ourErr := windows.GetCurrentProcessToken().GetTokenUser()
	return theirErr == nil && ourErr == nil && theirs.User.Sid.Equals(ours.User.Sid)
}

func everyProcess() (table, error) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return table{}, fmt.Errorf("list processes: %w", err)
	}
	defer closeHandle(snapshot)
	var seen table
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if p, ok := inspect(int(entry.ProcessID)); ok {
			p.parent = int(entry.ParentProcessID)
			seen.processes = append(seen.processes, p)
		}
	}
	if !errors.Is(err, windows.ERROR_NO_MORE_FILES) {
		return table{}, fmt.Errorf("list processes: %w", err)
	}
	seen.forgetDeadParents()
	return seen, nil
}

// forgetDeadParents is needed because a process keeps its parent's pid for good, even once a stranger has it.
func (t *table) forgetDeadParents() {
	all := t.byPID()
	for i, p := range t.processes {
		if parent, ok := all[p.parent]; !ok || parent.started > p.started {
			t.processes[i].parent = 0
		}
	}
}

// killedCode is what the system itself gives a process that it ends. An exit
// code is all that a parent learns, so this one stands for a kill.
const killedCode = 0x40010004

func exitOf(state *os.ProcessState) Exit {
	if state == nil {
		return Exit{Code: -1}
	}
	const kindBits, fatalException = 0xFFFF0000, 0xC0000000
	switch code := uint32(state.ExitCode()); {
	case code == killedCode:
		return Exit{Code: -1, Signal: "SIGKILL"}
	case code&kindBits == fatalException:
		return Exit{Code: -1, Signal: fmt.Sprintf("exception 0x%X", code)}
	}
	return Exit{Code: state.ExitCode()}
}
