package job

import (
	"os"
	"runtime"
)

// KeepCommand is the command of vigil's own binary that is the root of a service's processes.
const KeepCommand = "_keep"

// Keeper is the argv of KeepCommand.
func Keeper() ([]string, error) {
	if runtime.GOOS == "linux" {
		return []string{ownImage, KeepCommand}, nil
	}
	self, err := os.Executable()
	return []string{self, KeepCommand}, err
}
