//go:build !linux

package proc

import "syscall"

// ownMounts has nothing to do, as only Linux has mount namespaces.
func ownMounts(*syscall.SysProcAttr) {}
