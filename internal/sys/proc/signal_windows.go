package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32              = windows.NewLazySystemDLL("kernel32.dll")
	getConsoleProcessList = kernel32.NewProc("GetConsoleProcessList")
)

// endRequest names the event that stands for SIGTERM. Unlike a console's signals, it reaches a detached process.
func (id Identity) endRequest() *uint16 {
	name, _ := windows.UTF16PtrFromString(fmt.Sprintf(`Local\vigil-end-%d-%s`, id.PID, id.Start))
	return name
}

// NotifyEnd gives a context that ends when this process is asked to: by Terminate,
// by its console, or by the system at a logoff or shutdown.
func NotifyEnd() (context.Context, context.CancelFunc, error) {
	request, err := windows.CreateEvent(nil, 1, 0, Self().endRequest())
	if request == 0 {
		return nil, nil, fmt.Errorf("listen for a request to end: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	// The event and its watcher last as long as the process, like a signal handler.
	go func() {
		_, _ = windows.WaitForSingleObject(request, windows.INFINITE)
		cancel()
	}()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	return ctx, stop, nil
}

// Terminate asks the process to end. It fails for one that has not called
// NotifyEnd. It is no error if the process is gone already.
func (id Identity) Terminate() error {
	request, err := windows.OpenEvent(windows.EVENT_MODIFY_STATE, false, id.endRequest())
	if err == nil {
		defer closeHandle(request)
		err = windows.SetEvent(request)
	}
	if err != nil && id.Alive() {
		return fmt.Errorf("process %d takes no request to end: %w", id.PID, err)
	}
	return nil
}

// Kill ends the process. It is no error if the process is gone already.
func (id Identity) Kill() error {
	// The handle pins the process, so the pid cannot change hands after the check.
	handle, err := openProcess(id.PID, queryRights|windows.PROCESS_TERMINATE)
	if err == nil {
		defer closeHandle(handle)
		if p, ok := describe(handle, id.PID); !ok || p.identity() != id {
			return nil
		}
		// With the right in hand, a denial means that it is already on its way out.
		if err = windows.TerminateProcess(handle, killedCode); errors.Is(err, windows.ERROR_ACCESS_DENIED) {
			return nil
		}
	}
	if err != nil && id.Alive() {
		return fmt.Errorf("kill process %d: %w", id.PID, err)
	}
	return nil
}

// consolePeers lists the processes on this one's console, and none if it has none.
func consolePeers() []uint32 {
	for pids := make([]uint32, 64); ; {
		n, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&pids[0])), uintptr(len(pids)))
		if int(n) <= len(pids) {
			return pids[:n]
		}
		pids = make([]uint32, n)
	}
}

// breakGroup sends Ctrl-Break to the group that p leads. Aimed at any other pid,
// it could reach every process on the console.
func breakGroup(p process) {
	if slices.Contains(consolePeers(), uint32(p.pid)) && p.identity().Alive() {
		_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(p.pid)) // the kill follows anyway
	}
}

// Wake does nothing, as no signal stops a process here.
func (Identity) Wake() error { return nil }
