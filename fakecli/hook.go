package fakecli

import (
	"bytes"
	"context"
	"os/exec"
	"strings"
	"time"
)

// hookCaller is a printer whose CLI puts each tool call to a hook. It finds the hook
// in open, where the real CLI would, and runs what proves that it has loaded.
type hookCaller interface {
	// ask returns what the model is told of a denied call, or "" to let it run.
	ask(ToolCall) (denial string)
}

// hookAnswer is how a hook program ended. The code is -1 if it could not start or was killed.
type hookAnswer struct {
	code           int
	stdout, stderr string
}

// runHook gives a hook its payload. A timeout of zero is no limit.
func (s *session) runHook(argv []string, payload []byte, timeout time.Duration) hookAnswer {
	ctx := context.Background()
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Workspace, bytes.NewReader(payload), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return hookAnswer{cmd.ProcessState.ExitCode(), stdout.String(), strings.TrimSpace(stderr.String())}
}

// attempt performs a step, unless the CLI's hook denies it.
func (s *session) attempt(out printer, call ToolCall, step Step) toolOutput {
	if hook, asks := out.(hookCaller); asks {
		if denial := hook.ask(call); denial != "" {
			return toolOutput{text: denial, exit: 1, denied: true}
		}
	}
	return s.perform(step)
}
