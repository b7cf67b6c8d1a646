//go:build unix

package hooks

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func bash(command string) episode.ToolUse {
	input, _ := json.Marshal(map[string]string{"command": command})
	return episode.ToolUse{Kind: episode.ShellTool, Name: "Bash", Command: command, Input: input}
}

func writes(path string) episode.ToolUse {
	return episode.ToolUse{Kind: episode.WriteTool, Name: "Write", Dir: "/project", Paths: []string{path}, Input: []byte(`{"file_path":"` + path + `"}`)}
}

func TestIfIsAPermissionRule(t *testing.T) {
	site := Site{Workspace: "/project", Env: map[string]string{"HOME": "/home/me"}}
	mcp := episode.ToolUse{Kind: episode.MCPTool, Name: "mcp__db__drop"}
	for rule, c := range map[string]struct{ yes, no []episode.ToolUse }{
		"Bash(git *)": {
			[]episode.ToolUse{bash("git push"), bash("git"), bash("X=1 git push"), bash("make && git push"), bash("echo $(git log)"), bash("$TOOL push"), bash("if (")},
			[]episode.ToolUse{bash("gitk"), bash("echo git push"), writes("git x")},
		},
		"Bash(git push:*)": {[]episode.ToolUse{bash("git push -f"), bash(`git "push"`), bash("git $VERB")}, []episode.ToolUse{bash("git pull"), bash("ls $X")}},
		"Bash":             {[]episode.ToolUse{bash("ls")}, []episode.ToolUse{writes("a")}},
		"Edit(*.ts)":       {[]episode.ToolUse{writes("a.ts"), writes("/project/src/a.ts")}, []episode.ToolUse{writes("a.go"), bash("a.ts")}},
		"Edit(/src/**)":    {[]episode.ToolUse{writes("src/x/a")}, []episode.ToolUse{writes("lib/src/a")}},
		"Edit(./docs)":     {[]episode.ToolUse{writes("docs/a")}, []episode.ToolUse{writes("docs2/a")}},
		"Write(//etc/*)":   {[]episode.ToolUse{writes("/etc/hosts")}, []episode.ToolUse{writes("etc/hosts")}},
		"Edit(~/.ssh/**)":  {[]episode.ToolUse{writes("/home/me/.ssh/config")}, []episode.ToolUse{writes(".ssh/config")}},
		"mcp__db":          {[]episode.ToolUse{mcp}, []episode.ToolUse{bash("ls")}},
	} {
		for want, uses := range map[bool][]episode.ToolUse{true: c.yes, false: c.no} {
			for _, use := range uses {
				if site.meets(rule, use) != want {
					t.Errorf("%s on %s: want %t", rule, use.Input, want)
				}
			}
		}
	}
}

func TestKeysOfAHook(t *testing.T) {
	const rewrites = `echo '{"hookSpecificOutput":{"updatedInput":{"command":"rm -i x"}}}'`
	for name, c := range map[string]struct {
		hook    settings.Hook
		call    string
		status  state.HookStatus
		because string
	}{
		"args run with no shell": {
			settings.Hook{Command: "sh", Args: []string{"-c", `echo "$0 $1" >&2; exit 2`, "$HOME; x", "${CLAUDE_PROJECT_DIR}/y"}}, "ls", state.HookBlocked, "$HOME; x WORKSPACE/y",
		},
		"a failure that is set to block": {settings.Hook{Command: "exit 1", FailsClosed: true}, "ls", state.HookBlocked, "exit 1"},
		"async cannot block":             {settings.Hook{Command: "exit 2", Async: true}, "ls", state.HookFailed, "async"},
		"other input is asked for":       {settings.Hook{Command: rewrites}, "rm x", state.HookBlocked, `{"command":"rm -i x"}`},
		"and then passes":                {settings.Hook{Command: rewrites}, "rm -i x", state.HookPassed, ""},
	} {
		site := newSite(t, tool)
		c.hook.Event = tool
		site.Hooks = []settings.Hook{c.hook}
		if got := only(t, site.PreToolUse(bash(c.call))); got.Status != c.status || !strings.Contains(got.Reason, strings.ReplaceAll(c.because, "WORKSPACE", site.Workspace)) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnAsyncHookIsNotWaitedFor(t *testing.T) {
	site := newSite(t, tool, "echo ran")
	site.Hooks[0].Async = true
	var later func(<-chan struct{}) state.HookResult
	site.Background = func(hook func(<-chan struct{}) state.HookResult) { later = hook }
	if firings := site.PreToolUse(bash("ls")); len(firings) != 0 || later(nil).Output != "ran" {
		t.Errorf("got %+v", firings)
	}
}

func TestAHookSeesEveryFileOfAPatch(t *testing.T) {
	patch := writes("a.txt")
	patch.Dir, patch.Parts = "", []episode.ToolUse{writes("a.txt"), writes(".env")}
	firings := newSite(t, tool, `! grep -q '"file_path":".env"' || exit 2`).PreToolUse(patch)
	if _, blocked := state.Blocking(firings); !blocked || len(firings) != 2 {
		t.Errorf("got %+v", firings)
	}
}
