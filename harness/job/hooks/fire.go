package hooks

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vigil/vigil/harness/job/process"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

const (
	defaultTimeout = 10 * time.Minute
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
		identity := fmt.Sprintf("%q %q", hook.Command, hook.Args)
		if hook.Event != event || slices.Contains(started, identity) {
			continue
		}
		if event == settings.StopHook {
			hook.Matcher = ""
		}
		matched, err := matches(hook.Matcher, subject)
		if err := cmp.Or(err, encodeErr); err != nil {
			firings[i] = forJournal(failure("could not start: %v", err), hook)
		} else if matched {
			started = append(started, identity)
			run := func(abort <-chan struct{}) state.HookResult {
				began, site := time.Now(), s
				site.Abort = abort
				firing := forJournal(site.run(hook, stdin, &ending), hook)
				firing.Took = time.Since(began)
				return firing
			}
			if hook.Async && event == settings.PreToolUseHook && s.Background != nil {
				s.Background(run)
			} else {
				running.Go(func() { firings[i] = run(s.Abort) })
			}
		}
	}
	running.Wait()
	return slices.DeleteFunc(firings, func(firing state.HookResult) bool { return firing.Status == "" })
}

// run has no sandbox, as a hook is the operator's own.
func (s Site) run(hook settings.Hook, stdin string, ending *sync.Mutex) state.HookResult {
	stdout, stderr := clip.Buffer{Head: outputLimit}, clip.Buffer{Head: outputLimit}
	timeout := cmp.Or(hook.Timeout, defaultTimeout)
	job := process.Job{
		Command: hook.Command, Name: "vigil-hook", Shell: s.Shell, Dir: s.Workspace, Marker: s.Marker,
		Env: s.Env, ExtraEnv: map[string]string{"CLAUDE_PROJECT_DIR": s.Workspace},
		Stdin: stdin, Stdout: &stdout, Stderr: &stderr, Timeout: timeout, Stop: s.Abort,
	}
	if hook.Shell != "" && hook.Shell != s.Shell.Dialect {
		job.Shell = settings.Shell{Dialect: hook.Shell}
	}
	if hook.Args != nil {
		for _, word := range append([]string{hook.Command}, hook.Args...) {
			job.Argv = append(job.Argv, strings.ReplaceAll(word, "${CLAUDE_PROJECT_DIR}", s.Workspace))
		}
		if program, err := proc.LookPath(job.Argv[0], s.Env["PATH"]); err == nil && filepath.Base(job.Argv[0]) == job.Argv[0] {
			job.Argv[0] = program
		}
	}
	running, err := job.Start()
	if err != nil {
		return failure("could not start: %v", err)
	}
	ran := running.Wait()
	// Trees that share a marker and end together would each leave a daemon to the other.
	ending.Lock()
	exit, err := running.End(grace, s.Abort)
	ending.Unlock()

	var firing state.HookResult
	switch {
	case ran.TimedOut:
		firing = state.HookResult{Status: state.HookTimedOut, Reason: "gave no answer within " + timeout.String()}
	case ran.Stopped:
		firing = failure("was ended with the run")
	default:
		firing = resultOf(hook.Event, exit, strings.TrimSpace(stdout.String()), strings.TrimSpace(stderr.String()))
		if wanted := rewritten(stdin, stdout.String()); wanted != nil && firing.Status == state.HookPassed {
			firing.Status, firing.Reason = state.HookBlocked, "a hook wants this call made with other input; make it again with "+string(wanted)
		}
	}
	if err != nil {
		firing.Message += "\nvigil: " + err.Error()
	}
	return firing
}

func failure(format string, args ...any) state.HookResult {
	return state.HookResult{Status: state.HookFailed, Reason: fmt.Sprintf(format, args...)}
}

// forJournal applies the hook's own say on what may block, names it, and makes the firing small enough to keep.
func forJournal(f state.HookResult, hook settings.Hook) state.HookResult {
	switch failed := f.Status == state.HookFailed || f.Status == state.HookTimedOut; {
	case hook.Async && blocks(f):
		f.Status, f.Reason = state.HookFailed, "an async hook cannot hold anything back: "+f.Reason
	case hook.FailsClosed && failed && !hook.Async && hook.Event != settings.PreCompactHook:
		f.Status, f.Reason = state.HookBlocked, "the hook failed, and is set to block then: "+f.Reason
	}
	f.Event, f.Command = hook.Event, strings.Join(append([]string{hook.Command}, hook.Args...), " ")
	for _, text := range []*string{&f.Command, &f.Reason, &f.Message, &f.Context, &f.Output} {
		*text = clip.Middle(strings.ToValidUTF8(strings.TrimSpace(*text), "?"), textLimit)
	}
	return f
}

var listOfNames = match.Regexp(`^[\w\s,|-]+$`)

// matches follows Claude Code: plain names must be equal, so that Edit is not
// NotebookEdit, and anything else is a regular expression that is not anchored.
func matches(matcher, subject string) (bool, error) {
	switch {
	case matcher == "" || matcher == "*":
		return true, nil
	case listOfNames().MatchString(matcher):
		names := strings.FieldsFunc(matcher, func(r rune) bool { return r == '|' || r == ',' })
		return slices.ContainsFunc(names, func(name string) bool { return strings.TrimSpace(name) == subject }), nil
	}
	matched, err := regexp.MatchString(matcher, subject)
	if err != nil {
		return false, fmt.Errorf("its matcher is neither names such as Edit|Write nor a regular expression: %w", err)
	}
	return matched, nil
}
