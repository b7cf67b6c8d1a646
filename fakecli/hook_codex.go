package fakecli

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/BurntSushi/toml"
)

// codexConfig is what the fake takes from CODEX_HOME's config.toml. Every matcher is taken to match.
type codexConfig struct {
	path     string
	Features struct{ Hooks bool }
	Hooks    struct {
		SessionStart, PreToolUse []codexHookGroup
		State                    map[string]struct {
			Hash string `toml:"trusted_hash"`
		}
	}
}

type codexHookGroup struct {
	Matcher string
	Hooks   []codexHook
}

// codexHook has its fields in the order that Codex hashes them.
type codexHook struct {
	Async     bool   `json:"async"`
	Command   string `json:"command"`
	OnFailure string `json:"onFailure"`
	Timeout   int64  `json:"timeout"`
	Type      string `json:"type"`
}

func (c *codexCLI) open(stdin io.Reader) (string, error) {
	prompt, err := c.session.open(stdin)
	if err = errors.Join(err, c.loadConfig()); err != nil {
		return "", err
	}
	c.fire("session_start", c.config.Hooks.SessionStart, `"hook_event_name":"SessionStart","source":"startup"`)
	return prompt, c.checkProfile()
}

func (c *codexCLI) loadConfig() error {
	home := os.Getenv("CODEX_HOME")
	if home == "" || !slices.Contains(c.args, "exec") {
		return nil
	}
	home, err := filepath.EvalSymlinks(home)
	if err != nil {
		return err
	}
	c.config.path = filepath.Join(home, "config.toml")
	if _, err := toml.DecodeFile(c.config.path, &c.config); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// checkProfile fails, before any rule is used, if --profile picks a provider whose key is not set.
func (c *codexCLI) checkProfile() error {
	name := c.flag("--profile")
	if name == "" {
		return nil
	}
	var profile struct {
		Provider  string `toml:"model_provider"`
		Providers map[string]struct {
			Key string `toml:"env_key"`
		} `toml:"model_providers"`
	}
	if _, err := toml.DecodeFile(filepath.Join(os.Getenv("CODEX_HOME"), name+".config.toml"), &profile); err != nil {
		return err
	}
	key := profile.Providers[profile.Provider].Key
	if key == "" || os.Getenv(key) != "" {
		return nil
	}
	message := "Missing environment variable: `" + key + "`."
	c.start("")
	c.failTurn(message)
	return errors.New(message)
}

// consult puts a call to the hook, and returns the reason if it is denied.
func (c *codexCLI) consult(call ToolCall, step Step) string {
	name, input := call.Name, call.Input
	switch {
	case step.Write != nil:
		input = JSONf(`{"command":%s}`, step.Write.Patch())
	case step.Tool == nil:
		name, input = "Bash", JSONf(`{"command":%s}`, step.command())
	}
	reason := c.fire("pre_tool_use", c.config.Hooks.PreToolUse,
		`"hook_event_name":"PreToolUse","tool_name":%s,"tool_input":%s,"tool_use_id":%s`, name, input, call.ID)
	if reason == "" {
		return ""
	}
	denial := "Command blocked by PreToolUse hook: " + reason
	fmt.Fprintf(c.stderr, "%s ERROR codex_core::tools::router: error=%s\n", timestamp(), denial)
	return denial
}

// fire runs an event's trusted hooks, and returns the reason of the first that blocks.
func (c *codexCLI) fire(event string, groups []codexHookGroup, fields string, values ...any) string {
	payload := JSONf(`{`+fields+`,"session_id":%s,"transcript_path":null,"cwd":%s,"model":%s,"permission_mode":"bypassPermissions"}`,
		append(values, c.id, c.Workspace, c.model("gpt-5.5"))...)
	for i, group := range groups {
		for j, hook := range group.Hooks {
			state := c.config.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", c.config.path, event, i, j)]
			if !c.config.Features.Hooks || state.Hash != hook.hash(event, group.Matcher) {
				continue
			}
			answer := c.runHook([]string{"/bin/sh", "-c", hook.Command}, payload, time.Duration(hook.Timeout)*time.Second)
			denied := answer.code == 2 && answer.stderr != ""
			failedClosed := answer.code != 0 && hook.OnFailure == "block"
			if denied || failedClosed {
				return cmp.Or(answer.stderr, "hook failed")
			}
		}
	}
	return ""
}

func (h codexHook) hash(event, matcher string) string {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(h) // strings, numbers and booleans always encode
	identity := fmt.Appendf(nil, `{"event_name":%q,"hooks":[%s],"matcher":%q}`, event, bytes.TrimSpace(encoded.Bytes()), matcher)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(identity))
}
