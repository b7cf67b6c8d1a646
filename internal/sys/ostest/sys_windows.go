package ostest

import (
	"errors"
	"syscall"

	"golang.org/x/sys/windows"
)

const drive = "C:"

func onWine() bool {
	return windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}

// Mkfifo fails, as no directory can hold a pipe here.
func Mkfifo(string) error { return errors.ErrUnsupported }

// Detached starts a process as a daemon does.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// OwnGroup starts a process as a shell starts a job.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}
