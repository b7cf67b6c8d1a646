package job

import (
	"cmp"
	"os"
	"runtime"

	"github.com/vigil/vigil/internal/sys/proc"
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
func (s Site) Keeper() ([]string, error) {
	if runtime.GOOS == "linux" {
		return []string{ownExecutable, KeepCommand}, nil
	}
	self, err := proc.OwnProgram(s.Programs)
	return []string{self, KeepCommand}, err
}

// hookProgram is the file by which an agent's processes call vigil.
func (s Site) hookProgram() string {
	installed, _ := os.Executable() // The hook then fails to load, which says so.
	return cmp.Or(s.HookProgram, installed)
}
