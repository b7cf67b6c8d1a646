//go:build unix

package ostest

import "syscall"

const drive = ""

func onWine() bool { return false }

// Mkfifo makes a FIFO.
func Mkfifo(path string) error { return syscall.Mkfifo(path, 0o600) }

// Detached starts a process as a daemon does.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// OwnGroup starts a process as a shell starts a job.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
