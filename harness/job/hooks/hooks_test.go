package hooks

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	stop    = settings.StopHook
	compact = settings.PreCompactHook
	tool    = settings.PreToolUseHook
)

func newSite(t *testing.T, event settings.HookEvent, commands ...string) Site {
	t.Helper()
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	site := Site{
		Mode: settings.WorkspaceWrite, RunID: "night", Workspace: workspace, Transcript: "/runs/night/journal.jsonl",
		Env: map[string]string{"PATH": os.Getenv("PATH")}, Marker: "HOOK_TEST=" + workspace,
	}
	for _, command := range commands {
		site.Hooks = append(site.Hooks, settings.Hook{Event: event, Command: command})
	}
	return site
}

func fireAll(site Site) []state.HookResult {
	return append(append(site.Stop(Ending{}), site.PreCompact("auto")...), site.PreToolUse(episode.ToolUse{Name: "Bash"})...)
}

func only(t *testing.T, firings []state.HookResult) state.HookResult {
	t.Helper()
	if len(firings) != 1 {
		t.Fatalf("want one firing, got %+v", firings)
	}
	return firings[0]
}

func written(t *testing.T, site Site, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(site.Workspace, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAnswers(t *testing.T) {
	say := func(answer string) string { return "echo '" + answer + "'" }
	permit := func(decision string) string {
		return say(`{"hookSpecificOutput":{"permissionDecision":"` + decision + `","permissionDecisionReason":"why"}}`)
	}
	const observes = "a PreCompact hook cannot hold anything back: "
	for _, c := range []struct {
		event   settings.HookEvent
		command string
		want    state.HookResult
	}{
		{stop, "echo fine; echo noise >&2", state.HookResult{Status: state.HookPassed, Output: "fine"}},
		{stop, "echo why >&2; exit 2", state.HookResult{Status: state.HookBlocked, Reason: "why"}},
		{stop, "exit 2", state.HookResult{Status: state.HookBlocked, Reason: "the hook gave no reason"}},
		{stop, say(`{"decision":"block","reason":"why"}`) + "; exit 2", state.HookResult{Status: state.HookBlocked, Reason: "why"}},
		{stop, say(`{"continue":false}`) + "; echo why >&2; exit 2", state.HookResult{Status: state.HookBlocked, Reason: "why"}},
		{stop, say(`{"decision":"block","reason":"no"}`) + "; exit 1", state.HookResult{Status: state.HookBlocked, Reason: "no"}},
		{tool, say(`{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"no"}}`) + "; exit 1", state.HookResult{Status: state.HookBlocked, Reason: "no"}},
		{stop, say(`{}`) + "; echo oops >&2; exit 1", state.HookResult{Status: state.HookFailed, Reason: "exit 1: oops"}},
		{stop, "kill -KILL $$", state.HookResult{Status: state.HookFailed, Reason: "killed by SIGKILL"}},
		{stop, say(`{"decision":"block","reason":"why","systemMessage":"note","hookSpecificOutput":{"additionalContext":"more"}}`),
			state.HookResult{Status: state.HookBlocked, Reason: "why", Message: "note", Context: "more"}},
		{stop, say(`{"continue":false,"stopReason":"enough","decision":"block","reason":"why"}`), state.HookResult{Status: state.HookHalted, Reason: "enough"}},
		{stop, say(`{"continue":true,"suppressOutput":true,"decision":"approve","reason":"fine"}`), state.HookResult{Status: state.HookPassed}},
		{stop, say(`{"systemMessage":7,"decision":"block","reason":"why"}`), state.HookResult{Status: state.HookBlocked, Reason: "why"}},
		{stop, say(`{"decision":`), state.HookResult{Status: state.HookFailed, Reason: "its JSON answer cannot be read: unexpected end of JSON input", Output: `{"decision":`}},
		{stop, say(`{"decision":"deny"}`), state.HookResult{Status: state.HookFailed, Reason: `its decision is "deny"; use "block", or leave it out`}},
		{stop, permit("ask"), state.HookResult{Status: state.HookPassed}},
		{tool, permit("allow"), state.HookResult{Status: state.HookPassed}},
		{tool, permit("ask"), state.HookResult{Status: state.HookAsked, Reason: "why"}},
		{tool, permit("deny"), state.HookResult{Status: state.HookBlocked, Reason: "why"}},
		{tool, permit("no"), state.HookResult{Status: state.HookFailed, Reason: `its permissionDecision is "no"; use "allow", "ask" or "deny"`}},
		{tool, permit("allow") + "; echo no >&2; exit 2", state.HookResult{Status: state.HookBlocked, Reason: "no"}},
		{tool, say(`{"decision":"block","reason":"why"}`), state.HookResult{Status: state.HookBlocked, Reason: "why"}},
		{tool, say(`{"continue":false,"stopReason":"enough"}`), state.HookResult{Status: state.HookBlocked, Reason: "enough"}},
		{compact, "echo why >&2; exit 2", state.HookResult{Status: state.HookFailed, Reason: observes + "why"}},
		{compact, say(`{"continue":false,"stopReason":"why","systemMessage":"note"}`), state.HookResult{Status: state.HookFailed, Reason: observes + "why", Message: "note"}},
	} {
		got := only(t, fireAll(newSite(t, c.event, c.command)))
		c.want.Event, c.want.Command, c.want.Took = c.event, c.command, got.Took
		if got != c.want || got.Took <= 0 {
			t.Errorf("got  %+v\nwant %+v", got, c.want)
		}
	}
}

func TestInputIsClaudeCodes(t *testing.T) {
	const start = `{"session_id":"night","transcript_path":"/runs/night/journal.jsonl","cwd":"HERE","permission_mode":"acceptEdits","hook_event_name":`
	for _, c := range []struct {
		event settings.HookEvent
		fire  func(Site) []state.HookResult
		want  string
	}{
		{stop, func(s Site) []state.HookResult {
			return s.Stop(Ending{Status: "completed", Reason: "proven", Reply: "a\nb", Active: true})
		}, `"Stop","stop_hook_active":true,"last_assistant_message":"a\nb","status":"completed","reason":"proven"}`},
		{compact, func(s Site) []state.HookResult { return s.PreCompact("auto") }, `"PreCompact","trigger":"auto","custom_instructions":""}`},
		{tool, func(s Site) []state.HookResult {
			return s.PreToolUse(episode.ToolUse{Name: "Bash", CallID: "c1", Input: json.RawMessage(`{"command": "a \u0026\u0026 b > c", "n": 9007199254740993}`)})
		}, `"PreToolUse","tool_name":"Bash","tool_input":{"command":"a && b > c","n":9007199254740993},"tool_use_id":"c1"}`},
		{tool, func(s Site) []state.HookResult { return s.PreToolUse(episode.ToolUse{Name: "Read"}) }, `"PreToolUse","tool_name":"Read","tool_input":{},"tool_use_id":""}`},
	} {
		site := newSite(t, c.event, "cat > input")
		c.fire(site)
		if got, want := written(t, site, "input"), strings.Replace(start, "HERE", site.Workspace, 1)+c.want+"\n"; got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	}
}

func TestEnvironmentIsTheSites(t *testing.T) {
	t.Setenv("NOT_GIVEN", "leak")
	site := newSite(t, stop, `echo "$CLAUDE_PROJECT_DIR $GIVEN $NOT_GIVEN."`)
	site.Env["GIVEN"], site.Env["CLAUDE_PROJECT_DIR"] = "yes", "/another/project"
	if got := only(t, fireAll(site)).Output; got != site.Workspace+" yes ." {
		t.Errorf("got %q", got)
	}
}

func TestMatchers(t *testing.T) {
	for _, c := range []struct {
		matcher, name string
		want          bool
	}{
		{"", "Bash", true}, {"*", "Bash", true}, {"Bash", "Bash", true}, {"bash", "Bash", false},
		{"Edit", "NotebookEdit", false}, {"Edit|Write", "Write", true}, {"Edit|Write", "TodoWrite", false},
		{"Edit, Write", "Write", true}, {"mcp__db", "mcp__db__query", false}, {"mcp__my-db__.*", "mcp__my-db__query", true},
		{"Edit$", "NotebookEdit", true}, {"^Edit", "NotebookEdit", false},
	} {
		site := newSite(t, tool, "true")
		site.Hooks[0].Matcher = c.matcher
		if got := len(site.PreToolUse(episode.ToolUse{Name: c.name})) == 1; got != c.want {
			t.Errorf("matcher %q on %s: fired is %v", c.matcher, c.name, got)
		}
	}

	site := newSite(t, stop)
	site.Hooks = []settings.Hook{
		{Event: stop, Matcher: "ignored", Command: "echo stop"},
		{Event: compact, Matcher: "manual", Command: "echo compact"},
		{Event: compact, Matcher: "manual|auto", Command: "echo compact"},
		{Event: compact, Command: "echo compact"},
		{Event: tool, Matcher: "(", Command: "echo tool"},
	}
	got := fireAll(site)
	if len(got) != 3 || got[0].Output != "stop" || got[1].Output != "compact" || got[2].Status != state.HookFailed || !strings.Contains(got[2].Reason, "matcher") {
		t.Errorf("got %+v", got)
	}
}

func TestHooksRunSideBySideAndReportInOrder(t *testing.T) {
	site := newSite(t, stop, "until [ -e second ]; do sleep 0.01; done; echo one >&2; exit 2", "touch second; echo two >&2; exit 2", "exit 1")
	firings := site.Stop(Ending{})
	if reason, blocked := state.Blocking(firings); !blocked || reason != "one\ntwo" {
		t.Errorf("got %q, %v from %+v", reason, blocked, firings)
	}
	if _, blocked := state.Blocking(append(firings, state.HookResult{Status: state.HookHalted})); blocked {
		t.Error("a block won over a halt")
	}
	if _, blocked := state.Blocking([]state.HookResult{{Status: state.HookFailed}, {Status: state.HookTimedOut}, {Status: state.HookAsked}, {Status: state.HookPassed}}); blocked {
		t.Error("blocked with no block")
	}
}

func TestConcurrentCallsKeepTheirOwnAnswers(t *testing.T) {
	site := newSite(t, tool, "cat >&2; exit 2")
	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() {
			name := fmt.Sprint("Tool", i)
			if reason, _ := state.Blocking(site.PreToolUse(episode.ToolUse{Name: name})); !strings.Contains(reason, name) {
				t.Errorf("%s got %q", name, reason)
			}
		})
	}
	calls.Wait()
}

func TestFloodsAreBounded(t *testing.T) {
	site := newSite(t, stop, `yes é | head -c 3000000; yes é | head -c 3000000 >&2; exit 2`)
	got := only(t, site.Stop(Ending{Reply: strings.Repeat("never read ", 100_000)}))
	for _, text := range []string{got.Reason, got.Output} {
		if got.Status != state.HookBlocked || len(text) < textLimit/2 || len(text) > textLimit || !utf8.ValidString(text) {
			t.Errorf("got %s with a text of %d bytes", got.Status, len(text))
		}
	}
}

func TestHookThatCannotStart(t *testing.T) {
	site := newSite(t, stop, "./missing.sh")
	if got := only(t, fireAll(site)); got.Status != state.HookFailed || !strings.Contains(got.Reason, "missing.sh") {
		t.Errorf("got %+v", got)
	}
	site.Workspace = filepath.Join(site.Workspace, "gone")
	if got := only(t, fireAll(site)); got.Status != state.HookFailed || !strings.Contains(got.Reason, "could not start") {
		t.Errorf("got %+v", got)
	}
}

func TestTimeoutDoesNotDeny(t *testing.T) {
	site := newSite(t, tool, "trap 'exit 2' TERM; sleep 600 & wait")
	site.Hooks[0].Timeout = 100 * time.Millisecond
	if got := only(t, fireAll(site)); got.Status != state.HookTimedOut {
		t.Errorf("got %+v", got)
	}
}

func TestNoProcessIsLeft(t *testing.T) {
	const background = "sleep 600 & echo $! > pid; touch started"
	for command, want := range map[string]state.HookStatus{background: state.HookPassed, background + "; wait": state.HookFailed} {
		site := newSite(t, stop, command)
		abort := make(chan struct{})
		site.Abort = abort
		fired := make(chan []state.HookResult)
		go func() { fired <- fireAll(site) }()
		if want == state.HookFailed {
			for _, err := os.Stat(filepath.Join(site.Workspace, "started")); err != nil; _, err = os.Stat(filepath.Join(site.Workspace, "started")) {
				time.Sleep(time.Millisecond)
			}
			close(abort)
		}
		if got := only(t, <-fired); got.Status != want {
			t.Errorf("got %+v, want %s", got, want)
		}
		pid, err := strconv.ParseInt(strings.TrimSpace(written(t, site, "pid")), 10, 32)
		if err != nil {
			t.Fatal(err)
		}
		if status, err := (&process.Process{Pid: int32(pid)}).Status(); err == nil && status[0] != process.Zombie {
			t.Errorf("%s left process %d, in state %v", command, pid, status)
		}
	}
}
