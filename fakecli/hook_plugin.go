package fakecli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// pluginHook is what vigil's plugins for OpenCode and dsh are told of the hook.
type pluginHook struct {
	Argv, Loaded []string
	TimeoutMs    int64
	Permit       string
}

func (h *pluginHook) announce(s *session) error {
	if h == nil {
		return nil
	}
	if answer := s.runHook(h.Loaded, nil, time.Duration(h.TimeoutMs)*time.Millisecond); answer.code != 0 {
		return fmt.Errorf("vigil's hook could not be loaded: %s", answer.stderr)
	}
	return nil
}

func (h *pluginHook) ask(s *session, call ToolCall) string {
	if h == nil {
		return ""
	}
	answer := s.runHook(h.Argv, JSONf(`{"tool":%s,"callID":%s,"args":%s}`, call.Name, call.ID, call.Input), time.Duration(h.TimeoutMs)*time.Millisecond)
	if answer.code == 0 && answer.stdout == h.Permit {
		return ""
	}
	return cmp.Or(answer.stderr, "vigil's hook gave no answer, so this call is denied")
}

func (o *opencodeCLI) loadHook() error {
	path := os.Getenv("OPENCODE_CONFIG")
	if path == "" {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("OPENCODE_CONFIG: %w", err)
	}
	var config struct {
		Plugin [][2]struct{ Hook *pluginHook }
	}
	// Each pair is an address, which this passes over, and its options.
	_ = json.Unmarshal(content, &config)
	for _, pair := range config.Plugin {
		o.hook = cmp.Or(o.hook, pair[1].Hook)
	}
	return o.hook.announce(o.session)
}

func (o *opencodeCLI) ask(call ToolCall) string { return o.hook.ask(o.session, call) }

func (d *dshCLI) loadHook(patch []byte) error {
	var rows []struct {
		Insert []struct{ Config struct{ Hook *pluginHook } }
	}
	_ = json.Unmarshal(patch, &rows) // vigil's patch is JSON, so one in YAML has no hook
	for _, row := range rows {
		for _, plugin := range row.Insert {
			d.hook = cmp.Or(d.hook, plugin.Config.Hook)
		}
	}
	return d.hook.announce(d.session)
}

func (d *dshCLI) ask(call ToolCall) string {
	if denial := d.hook.ask(d.session, call); denial != "" {
		return "Error: " + denial
	}
	return ""
}
