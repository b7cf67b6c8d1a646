package fakecli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// geminiSettings is what the fake takes from the settings.json under GEMINI_CLI_HOME.
type geminiSettings struct {
	HooksConfig struct{ Enabled bool }
	// Hooks are by event. Every matcher is taken to match.
	Hooks map[string][]struct {
		Hooks []struct {
			Command string
			Timeout time.Duration
			Env     map[string]string
		}
	}
}

func (g *geminiCLI) open(stdin io.Reader) (string, error) {
	prompt, err := g.session.open(stdin)
	if err = errors.Join(err, g.loadSettings()); err != nil {
		return "", err
	}
	g.id = cmp.Or(g.flag("--session-id"), g.id)
	g.fire("SessionStart", `"source":"startup"`)
	return prompt, nil
}

func (g *geminiCLI) loadSettings() error {
	home := os.Getenv("GEMINI_CLI_HOME")
	if home == "" || !slices.Contains(g.args, "--skip-trust") {
		return nil
	}
	content, err := os.ReadFile(filepath.Join(home, ".gemini", "settings.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// The CLI expands variables in its settings. This is the one form that stands for itself.
	return cmp.Or(err, json.Unmarshal([]byte(strings.ReplaceAll(string(content), "${=:-$}", "$")), &g.settings))
}

func (g *geminiCLI) ask(call ToolCall) string {
	fields, values := `"tool_name":%s,"tool_input":%s`, []any{call.Name, call.Input}
	if name, isMCP := strings.CutPrefix(call.Name, "mcp_"); isMCP {
		server, tool, _ := strings.Cut(name, "_")
		fields, values = fields+`,"mcp_context":{"server_name":%s,"tool_name":%s}`, append(values, server, tool)
	}
	if reason := g.fire("BeforeTool", fields, values...); reason != "" {
		return "Tool execution blocked: " + reason
	}
	return ""
}

// fire runs an event's hooks, and returns the reason of the first that denies.
func (g *geminiCLI) fire(event, fields string, values ...any) string {
	if !g.settings.HooksConfig.Enabled {
		return ""
	}
	payload := JSONf(`{`+fields+`,"session_id":%s,"transcript_path":"","cwd":%s,"hook_event_name":%s,"timestamp":%s}`,
		append(values, g.id, g.Workspace, event, timestamp())...)
	for _, group := range g.settings.Hooks[event] {
		for _, hook := range group.Hooks {
			argv := []string{"/usr/bin/env"}
			for name, value := range hook.Env {
				argv = append(argv, name+"="+value)
			}
			if reason := geminiDenial(g.runHook(append(argv, "bash", "-c", hook.Command), payload, hook.Timeout*time.Millisecond)); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// geminiDenial lets JSON decide whatever the exit code, and takes other text for a denial only above code 1.
func geminiDenial(answer hookAnswer) string {
	text := cmp.Or(strings.TrimSpace(answer.stdout), answer.stderr)
	var verdict struct{ Decision, Reason string }
	_ = json.Unmarshal([]byte(text), &verdict)
	switch {
	case verdict.Decision == "deny":
		return cmp.Or(verdict.Reason, "No reason provided")
	case answer.code > 1 && !json.Valid([]byte(text)):
		return text
	}
	return ""
}
