package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/clip"
)

// maxStderr is about how many bytes of a command's stderr an error quotes.
const maxStderr = 2000

// command prepares a command. explain turns an error of starting it or waiting for it into one that quotes git.
func (r Runner) command(ctx context.Context, stdout io.Writer, args []string) (cmd *exec.Cmd, explain func(error) error) {
	stderr := &clip.Buffer{Head: maxStderr / 2, Tail: maxStderr / 2}
	cmd = exec.CommandContext(ctx, r.program, slices.Concat(r.options, args)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.dir, proc.Environ(r.env), r.stdin, stdout, stderr
	cmd.WaitDelay = 10 * time.Second
	return cmd, func(err error) error {
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%s %s: %w", r.name, args[0], ctx.Err())
		}
		message := strings.Join(strings.Fields(stderr.String()), " ")
		if message == "" {
			return fmt.Errorf("%s %s: %w", r.name, args[0], err)
		}
		if r.Diagnose != nil {
			if cause := r.Diagnose(message); cause != nil {
				return cause
			}
		}
		return fmt.Errorf("%s %s: %s (%w)", r.name, args[0], message, err)
	}
}

// Run runs a command to its end. It discards the output if stdout is nil.
func (r Runner) Run(ctx context.Context, stdout io.Writer, args ...string) error {
	cmd, explain := r.command(ctx, stdout, args)
	return explain(cmd.Run())
}

// Output returns what a command prints, without the last line ending.
func (r Runner) Output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := r.Run(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Lookup is Output for a query whose exit status 1 means that it found nothing, which is no error.
func (r Runner) Lookup(ctx context.Context, args ...string) (string, error) {
	out, err := r.Output(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return out, err
}

// OutputOrEmpty is Output for a caller that treats any failure as no answer.
func (r Runner) OutputOrEmpty(ctx context.Context, args ...string) string {
	if out, answered := r.ask(ctx, args); answered {
		return out
	}
	return ""
}

// Succeeds is for a question that git answers by its exit status.
func (r Runner) Succeeds(ctx context.Context, args ...string) bool {
	_, answered := r.ask(ctx, args)
	return answered
}

// ask asks again if git was killed, which must not pass for a no.
func (r Runner) ask(ctx context.Context, args []string) (out string, answered bool) {
	out, err := r.Output(ctx, args...)
	for tries := 1; WasKilled(err) && r.stdin == nil && tries < 3; tries++ {
		out, err = r.Output(ctx, args...)
	}
	return out, err == nil
}

// Stream gives read the output as it comes. It waits for the command to end even if read returns early.
func (r Runner) Stream(ctx context.Context, read func(*bufio.Reader) error, args ...string) error {
	cmd, explain := r.command(ctx, nil, args)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return explain(err)
	}
	readErr := read(bufio.NewReaderSize(out, 64<<10))
	_, _ = io.Copy(io.Discard, out) // Wait reports whatever broke the pipe.
	return errors.Join(explain(cmd.Wait()), readErr)
}

// Start starts a command whose input the caller writes. The caller must call finish, which closes the input and
// waits for the command to end.
func (r Runner) Start(ctx context.Context, stdout io.Writer, args ...string) (stdin io.Writer, finish func() error, _ error) {
	cmd, explain := r.command(ctx, stdout, args)
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, nil, explain(err)
	}
	return pipe, func() error {
		pipe.Close()
		return explain(cmd.Wait())
	}, nil
}

// WasKilled reports the error of a command that was ended by a signal which vigil did not send.
func WasKilled(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && !exit.Exited()
}

// Persist tries again what failed in a git command. Git exits as for any error when one of its own helpers is killed, which may not happen twice.
func Persist(do func() error) (err error) {
	for range 3 {
		err = do()
		if _, failed := errors.AsType[*exec.ExitError](err); !failed {
			break
		}
	}
	return err
}
