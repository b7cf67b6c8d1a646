package codex

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/tooluse"
	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/sys/shell"
	"github.com/vigil/vigil/internal/text/match"
)

type hooks struct {
	SessionStart []hookGroup `toml:"SessionStart"`
	PreToolUse   []hookGroup `toml:"PreToolUse"`
	// State is keyed by where a hook is declared. Codex skips, in silence, any that it does not trust.
	State map[string]hookTrust `toml:"state"`
}

// hookGroup and hookCommand keep their fields in the order that Codex hashes them.
type hookGroup struct {
	Event   string        `toml:"-" json:"event_name"`
	Hooks   []hookCommand `toml:"hooks" json:"hooks"`
	Matcher string        `toml:"matcher" json:"matcher"`
}

type hookCommand struct {
	Async     bool   `toml:"async" json:"async"`
	Command   string `toml:"command" json:"command"`
	OnFailure string `toml:"onFailure" json:"onFailure"`
	Seconds   int    `toml:"timeout" json:"timeout"`
	Type      string `toml:"type" json:"type"`
}

type hookTrust struct {
	Hash string `toml:"trusted_hash"`
}

// asCodexEncodes undoes the escapes that only Go makes.
var asCodexEncodes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&", `\u2028`, "\u2028", `\u2029`, "\u2029")

func (g hookGroup) hash() string {
	encoded, _ := json.Marshal(g) // strings, numbers and booleans always encode
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(asCodexEncodes.Replace(string(encoded)))))
}

// addHook declares both hooks alike, so that Codex trusts both or neither.
func (p *plan) addHook() error {
	hook := p.req.Hook
	if err := validate.Hook(hook); hook == nil || err != nil {
		return err
	}
	// Codex knows its home by the path with no links in it.
	source := filepath.Join(resolve(p.req.Home), homeName, configFile)
	state := map[string]hookTrust{}
	declare := func(event, command string) []hookGroup {
		group := hookGroup{Event: event, Matcher: ".*", Hooks: []hookCommand{{
			Type: "command", Command: command, Seconds: int(math.Ceil(hook.Timeout.Seconds())), OnFailure: "block",
		}}}
		state[source+":"+event+":0:0"] = hookTrust{group.hash()}
		return []hookGroup{group}
	}
	// A failure of the first would end the turn with no word of why.
	loaded, ask := shell.PosixWords(hook.Loaded)+" || true", "exec "+shell.PosixWords(hook.Argv)
	if p.req.OnWindows() {
		// Codex runs a hook in its own shell. There a program that is missing sets no exit code, and silence permits.
		loaded = shell.PowerShellInvocation(hook.Loaded) + "; exit 0"
		ask = "$global:LASTEXITCODE = 2; " + shell.PowerShellInvocation(hook.Argv) + "; exit $LASTEXITCODE"
	}
	p.config.Features["hooks"] = true
	p.config.Hooks = &hooks{SessionStart: declare("session_start", loaded), PreToolUse: declare("pre_tool_use", ask), State: state}
	return p.addDryRun()
}

const (
	dryRunName = "rehearsal"
	// dryRunKey is never set, which stops a dry run at its first request.
	dryRunKey = "VIGIL_CODEX_REHEARSAL"
)

// dryRun is a layer over the config that leaves no model and no server.
type dryRun struct {
	Provider  string              `toml:"model_provider"`
	Providers map[string]provider `toml:"model_providers"`
	Servers   map[string]toggle   `toml:"mcp_servers,omitempty"`
}

// addDryRun is needed as Codex prints nothing between running its first hook and asking the model.
func (p *plan) addDryRun() error {
	layer := dryRun{
		Provider:  dryRunName,
		Providers: map[string]provider{dryRunName: {Name: dryRunName, BaseURL: unreachableURL, WireAPI: "responses", KeyVariable: dryRunKey}},
		Servers:   map[string]toggle{},
	}
	for name := range p.config.Servers {
		layer.Servers[name] = toggle{}
	}
	content, err := toml.Marshal(layer)
	p.addFile(dryRunName+"."+configFile, content)
	p.DryRun = arguments("--profile=" + dryRunName)
	return err
}

// Permit is silence: Codex takes an explicit "allow" only with a rewritten call.
func (adapter) Permit() string { return "" }

func (adapter) ReadCall(req adapters.Request, payload []byte) (episode.ToolUse, error) {
	call, err := tooluse.Decode[tooluse.Call](payload)
	if err != nil {
		return episode.ToolUse{}, err
	}
	args := tooluse.Parse(call.Input)
	use := classify(req, call.Tool, args)
	if hidesPatch(use.Command) {
		return episode.ToolUse{}, errors.New("apply_patch cannot be checked inside a longer command; send the patch in a call of its own")
	}
	return args.Finish(use, call.ID, cmp.Or(call.Cwd, req.Workspace))
}

func classify(req adapters.Request, tool string, args *tooluse.Arguments) episode.ToolUse {
	kind := episode.UnknownTool
	switch tool {
	case "Bash":
		return tooluse.InPowerShell(shellCall(args.Need("command")), req.OnWindows())
	case "apply_patch":
		return tooluse.Patch(args.Need("command"))
	case "view_image":
		return tooluse.Read(args.Need("path"))
	case "read_mcp_resource":
		return tooluse.MCP(args.Need("server"), tool, args.Raw())
	case "web_search":
		return tooluse.WebSearch(args.Text("query"))
	case "spawn_agent", "Agent", "send_input", "send_message", "followup_task", "resume_agent", "wait_agent", "list_agents", "close_agent":
		kind = episode.AgentTool
	// The script that exec runs reaches nothing but tools, and each of those is asked about.
	case "exec", "wait", "tool_search", "update_plan", "list_mcp_resources", "list_mcp_resource_templates",
		"clockcurr_time", "request_user_input", "request_user_input_async", "send_message_to_user_async":
		kind = episode.HarmlessTool
	}
	if use, ok := tooluse.Qualified(req.MCP, inToolName, tool, args); ok {
		return use
	}
	return tooluse.Other(kind, tool, args.Raw())
}

var notInToolName = match.Regexp(`\W`)

func inToolName(server string) string { return notInToolName().ReplaceAllString(server, "_") }
