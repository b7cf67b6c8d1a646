package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	defaultTimeout = time.Minute
	grace          = time.Second
	outputLimit    = 1 << 20
	textLimit      = 4 << 10
)

// fire runs the matching hooks side by side, each command once, and gives their
// firings in the order of the configuration.
func (s Site) fire(event settings.HookEvent, subject string, input any) []state.HookResult {
	stdin, encodeErr := encode(input)
	var (
		firings = make([]state.HookResult, len(s.Hooks))
		started []string
		running sync.WaitGroup
		ending  sync.Mutex
	)
	for i, hook := range s.Hooks {
		if hook.Event != event || slices.Contains(started, hook.Command) {
			continue
		}
		if event == settings.StopHook {
			hook.Matcher = ""
		}
		matched, err := matches(hook.Matcher, subject)
		if err := cmp.Or(err, encodeErr); err != nil {
			firings[i] = labelled(failure("could not start: %v", err), hook)
		} else if matched {
			started = append(started, hook.Command)
			running.Go(func() {
				began := time.Now()
				firings[i] = labelled(s.run(hook, stdin, &ending), hook)
				firings[i].Took = time.Since(began)
			})
		}
	}
	running.Wait()
	return slices.DeleteFunc(firings, func(firing state.HookResult) bool { return firing.Outcome == "" })
}

func (s Site) run(hook settings.Hook, stdin string, ending *sync.Mutex) state.HookResult {
	command, err := shell.Prepare(s.Shell, s.Env, "vigil-hook", hook.Command)
	if err != nil {
		return failure("could not start: %v", err)
	}
	stdout, stderr := clip.Buffer{Head: outputLimit}, clip.Buffer{Head: outputLimit}
	plainErrors := command.Plain(unclosed{&stderr})
	tree, err := proc.Start(proc.Spec{
		Argv: command.Argv,
		Env:  proc.Environ(s.Env, map[string]string{"CLAUDE_PROJECT_DIR": s.Workspace}),
		Dir:  s.Workspace, Stdin: stdin, Stdout: &stdout, Stderr: plainErrors, Marker: s.Marker,
	})
	if err != nil {
		return failure("could not start: %v", err)
	}
	timeout := cmp.Or(hook.Timeout, defaultTimeout)
	var firing state.HookResult
	select {
	case <-tree.Exited():
	case <-time.After(timeout):
		firing = state.HookResult{Outcome: state.HookTimedOut, Reason: "gave no answer within " + timeout.String()}
	case <-s.Abort:
		firing = failure("was ended with the run")
	}

	// Trees that share a marker and end together would each leave a daemon to the other.
	ending.Lock()
	exit, err := tree.End(grace, s.Abort)
	ending.Unlock()
	err = errors.Join(err, plainErrors.Close())

	if firing.Outcome == "" {
		firing = judge(hook.Event, exit, strings.TrimSpace(stdout.String()), strings.TrimSpace(stderr.String()))
	}
	if err != nil {
		firing.Message += "\nvigil: " + err.Error()
	}
	return firing
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func failure(format string, args ...any) state.HookResult {
	return state.HookResult{Outcome: state.HookFailed, Reason: fmt.Sprintf(format, args...)}
}

// of names the hook and makes the firing small enough to keep.
func labelled(f state.HookResult, hook settings.Hook) state.HookResult {
	f.Event, f.Command = hook.Event, hook.Command
	for _, text := range []*string{&f.Command, &f.Reason, &f.Message, &f.Context, &f.Output} {
		*text = clip.Middle(strings.ToValidUTF8(strings.TrimSpace(*text), "?"), textLimit)
	}
	return f
}
