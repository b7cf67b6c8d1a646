package relay

import (
	"fmt"
	"io"
	"time"
)

// denied is the exit code by which every CLI's hook refuses a call.
const denied = 2

// Argv gives the arguments of Main for asking about a call, and for reporting that the hook has loaded.
func Argv(socket string, timeout time.Duration) (ask, loaded []string) {
	return []string{"ask", socket, timeout.String()}, []string{"loaded", socket, timeout.String()}
}

// Main is the hook program. It exits with 0 to allow and 2 to deny, and with
// nothing else: most CLIs take any other code for a yes.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	answer := Answer{Text: "vigil hook is started by the agents that vigil runs, and is not for people"}
	if len(args) == 3 {
		timeout, err := time.ParseDuration(args[2])
		switch {
		case err == nil && args[0] == "ask":
			answer = askWorker(args[1], stdin, timeout)
		case err == nil && args[0] == "loaded":
			answer = askWorker(args[1], nil, timeout)
		}
	}
	if !answer.Allow {
		fmt.Fprintln(stderr, answer.Text)
		return denied
	}
	fmt.Fprint(stdout, answer.Text)
	return 0
}
