package job

import (
	"os"
	"runtime"
)

// The commands of vigil's own binary that a job's processes run.
const (
	HookCommand    = "hook"
	SandboxCommand = "_sandbox"
	// KeepCommand is the root of a service's processes.
	KeepCommand = "_keep"
)

// ownExecutable is the running vigil on Linux, even if its file has been replaced since.
const ownExecutable = "/proc/self/exe"

// Keeper is the argv of KeepCommand.
func Keeper() ([]string, error) {
	if runtime.GOOS == "linux" {
		return []string{ownExecutable, KeepCommand}, nil
	}
	self, err := os.Executable()
	return []string{self, KeepCommand}, err
}
