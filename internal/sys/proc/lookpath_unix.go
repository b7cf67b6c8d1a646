//go:build unix

package proc

import (
	"os/exec"

	"golang.org/x/sys/unix"
)

func fileNames(program string) []string { return []string{program} }

func mayExecute(path string) bool { return unix.Access(path, unix.X_OK) == nil }

// adaptCommand has nothing to do where a program gets its argv as it is.
func adaptCommand(*exec.Cmd) error { return nil }
