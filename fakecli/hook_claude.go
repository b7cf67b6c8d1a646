package fakecli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// claudeHooks is the "hooks" of a settings file, by event. Every matcher is taken to match.
type claudeHooks map[string][]struct {
	Hooks []struct {
		Command, OnFailure string
		Args               []string
		Timeout            int64
	}
}

func (c *claudeCLI) loadHooks() error {
	path := c.flag("--settings")
	if path == "" {
		return nil
	}
	var settings struct{ Hooks claudeHooks }
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &settings)
	}
	if err != nil {
		return fmt.Errorf("--settings: %w", err)
	}
	c.hooks = settings.Hooks
	c.fire("SessionStart", `"source":"startup"`)
	return nil
}

func (c *claudeCLI) ask(call ToolCall) string {
	reason := c.fire("PreToolUse", `"permission_mode":%s,"tool_name":%s,"tool_input":%s,"tool_use_id":%s`,
		cmp.Or(c.flag("--permission-mode"), "default"), call.Name, call.Input, call.ID)
	if reason == "" {
		return ""
	}
	c.denials = append(c.denials, JSONf(`{"tool_name":%s,"tool_use_id":%s,"tool_input":%s}`, call.Name, call.ID, call.Input))
	return "PreToolUse:" + call.Name + " hook error: " + reason
}

// fire runs an event's hooks, and returns the reason of the first that blocks.
func (c *claudeCLI) fire(event, fields string, values ...any) string {
	payload := JSONf(`{`+fields+`,"session_id":%s,"transcript_path":"","cwd":%s,"hook_event_name":%s}`+"\n", append(values, c.id, c.Workspace, event)...)
	for _, matcher := range c.hooks[event] {
		for _, hook := range matcher.Hooks {
			argv := append([]string{hook.Command}, hook.Args...)
			answer := c.runHook(argv, payload, time.Duration(hook.Timeout)*time.Second)
			failedClosed := answer.code != 0 && hook.OnFailure == "block"
			if answer.code == 2 || failedClosed {
				return fmt.Sprintf("[%s]: %s", strings.Join(argv, " "), cmp.Or(answer.stderr, "No stderr output"))
			}
		}
	}
	return ""
}
