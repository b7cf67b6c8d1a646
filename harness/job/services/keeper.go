package services

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/vigil/vigil/internal/sys/proc"
)

// Main is the keeper: the root of one service's processes. It takes a marker and an argv, and returns the exit code.
func Main(args []string) int {
	if len(args) < 2 {
		fmt.Fprintln(os.Stderr, "vigil: only a worker starts this command")
		return 2
	}
	// It must be the last of the service's processes to go. These are caught, as ignoring them would be inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGPIPE)
	_ = proc.Adopt() // Where that cannot be done, the marker serves.
	exit, err := proc.Keep(args[1:], args[0], grace, os.Stdin, os.Stdout)
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "vigil:", err)
		return 1
	case exit.Signal != "":
		fmt.Fprintln(os.Stderr, "vigil: the service got", exit.Signal)
		return 1
	}
	return exit.Code
}
