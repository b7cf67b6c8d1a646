package fakecli

import (
	"cmp"
	"fmt"
)

// commandCLI is a plain program: the answer on stdout, and all else on stderr.
type commandCLI struct{ *session }

func (commandCLI) start(string)                        {}
func (commandCLI) called(ToolCall, Step)               {}
func (commandCLI) returned(ToolCall, Step, toolOutput) {}

func (c commandCLI) say(text string) { fmt.Fprintln(c.stderr, text) }

func (c commandCLI) answer(text string) int {
	fmt.Fprintln(c.stdout, text)
	return 0
}

func (c commandCLI) fail(fault Fault) int {
	if e := fault.In(OpenAIErrors); fault.Kind == Drop {
		fmt.Fprintln(c.stderr, "Error:", cmp.Or(e.Message, "connection reset by peer"))
	} else {
		fmt.Fprintf(c.stderr, "Error: HTTP %d: %s\n", e.Status, e.Message)
	}
	return 1
}
