//go:build unix

package paths

import "golang.org/x/sys/unix"

// MayWrite reports whether this process has the right to write a file or directory.
func MayWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }
