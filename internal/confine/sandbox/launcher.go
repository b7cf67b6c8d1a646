package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/vigil/vigil/internal/sys/proc"
)

// The launcher's exit codes, which are those of env and the shells.
const (
	exitNoSandbox = 125
	exitCannotRun = 126
	exitNotFound  = 127
)

// Main is the launcher. It takes what Wrap put after the launcher's own
// arguments, and returns only if the target was not started.
func Main(args []string) int {
	var r rules
	if len(args) < 3 || args[1] != "--" || json.Unmarshal([]byte(args[0]), &r) != nil || r.ABI < 1 {
		fmt.Fprintln(os.Stderr, "vigil: the sandbox launcher was given no rules or no program, so nothing was run; it is for vigil's own use")
		return exitNoSandbox
	}
	argv := args[2:]
	// Only this thread is confined, and it is the one that survives the exec.
	runtime.LockOSThread()
	if err := confine(r); err != nil {
		fmt.Fprintf(os.Stderr, "vigil: cannot set up the sandbox, so %s was not run: %v\n", argv[0], err)
		return exitNoSandbox
	}
	program, err := argv[0], error(nil)
	if !strings.Contains(program, "/") {
		program, err = proc.LookPath(program, os.Getenv("PATH"))
	}
	if err == nil {
		err = execProgram(program, argv)
	}
	fmt.Fprintf(os.Stderr, "vigil: cannot run %s: %v\n", argv[0], err)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		return exitNotFound
	}
	return exitCannotRun
}
