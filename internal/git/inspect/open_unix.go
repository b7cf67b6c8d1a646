//go:build unix

package inspect

import "syscall"

// readFlags open a FIFO without waiting for a writer.
const readFlags, noFollow = syscall.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY, syscall.O_NOFOLLOW
