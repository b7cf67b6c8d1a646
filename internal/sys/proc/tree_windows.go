package proc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// newSession gives a process a hidden console of its own, for its children to
// share. It also leaves the job that a terminal or an SSH server ends on closing,
// if that job allows it.
func newSession() *syscall.SysProcAttr {
	flags := uint32(windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil)
	if err == nil && limits.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0 {
		flags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
	return &syscall.SysProcAttr{CreationFlags: flags}
}

// rootAttributes start a root suspended, so that it can start nothing before it is in its job.
func rootAttributes(bool) *syscall.SysProcAttr {
	flags := uint32(windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP)
	if len(consolePeers()) == 0 {
		flags |= windows.CREATE_NO_WINDOW
	}
	return &syscall.SysProcAttr{CreationFlags: flags}
}

// membership is a Windows job object that no member can leave, and that ends them all when this process dies.
type membership struct{ job windows.Handle }

// startRoot needs the lock on tracked.
func (t *Tree) startRoot(cmd *exec.Cmd) (err error) {
	if t.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return fmt.Errorf("create a job: %w", err)
	}
	// Without the second, a crash would wait all night behind a dialog box.
	limits := windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{BasicLimitInformation: windows.JOBOBJECT_BASIC_LIMIT_INFORMATION{
		LimitFlags: windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
	}}
	_, err = windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		t.root, err = startChild(cmd, t.addToJob)
	}
	if err != nil {
		t.release()
	}
	return err
}

func (t *Tree) addToJob(pid int) error {
	handle, err := openProcess(pid, windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME)
	if err != nil {
		return err
	}
	defer closeHandle(handle)
	if err := windows.AssignProcessToJobObject(t.job, handle); err != nil {
		return fmt.Errorf("put it in a job: %w", err)
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(handle)); status != 0 {
		return fmt.Errorf("resume it: %w", windows.NTStatus(status))
	}
	return nil
}

func (t *Tree) release() { closeHandle(t.job) }

func (t *Tree) scan(seen group) (found group, complete bool, err error) {
	exited := t.root.hasExited()
	pids, firstErr := t.members()
	found = group{}
	for _, pid := range pids {
		p, _ := inspect(int(pid))
		p.pid = int(pid) // One that cannot be looked at still has to be killed.
		found[p.pid] = p
	}
	// A pid that has left the job meanwhile may have been a stranger's by the time it was looked at.
	pids, secondErr := t.members()
	maps.DeleteFunc(found, func(pid int, _ process) bool { return !slices.Contains(pids, uintptr(pid)) })
	active, countErr := t.active()
	if err := cmp.Or(firstErr, secondErr, countErr); err != nil {
		return nil, false, errors.Join(fmt.Errorf("list a job's processes: %w", err), t.kill(t.root.process))
	}
	// A process leaves the job before it has let go of its files.
	for pid := range seen {
		if p, ok := inspect(pid); ok && seen.has(p) {
			found[pid] = p
		}
	}
	return found, exited && active == 0, nil
}

func (t *Tree) active() (uint32, error) {
	// JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
	var account struct {
		_               [4]int64
		_, _, active, _ uint32
	}
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&account)), uint32(unsafe.Sizeof(account)), nil)
	return account.active, err
}

func (t *Tree) members() ([]uintptr, error) {
	// JOBOBJECT_BASIC_PROCESS_ID_LIST. Of a larger job, the first so many will do.
	var list struct {
		assigned, listed uint32
		pids             [1024]uintptr
	}
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	if err != nil && !errors.Is(err, windows.ERROR_MORE_DATA) {
		return nil, err
	}
	return list.pids[:list.listed], nil
}

// claims reports whether p is of this tree.
func (t *Tree) claims(p process) bool {
	pids, _ := t.members()
	return slices.Contains(pids, uintptr(p.pid))
}

// askToExit ends a Resident tree by its input, which Keep watches. Of the rest, those
// that take no request to end can be reached only through the root's group.
func (t *Tree) askToExit(p process) {
	switch isRoot := p.same(t.root.process); {
	case t.resident && isRoot:
		t.pipes.endInput()
	case t.resident:
	case p.identity().Terminate() != nil && isRoot:
		breakGroup(p)
	}
}

// kill ends every member in one step that no rate of starting can outrun.
func (t *Tree) kill(process) error { return windows.TerminateJobObject(t.job, killedCode) }
