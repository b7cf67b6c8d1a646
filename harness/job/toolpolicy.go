package job

import (
	"encoding/json"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/shell"
)

const (
	// hookMargin keeps three clocks in order: the approval's, then the hook's, then the CLI's.
	hookMargin = 30 * time.Second
	// longestApproval stands in for no timeout, which no CLI takes.
	longestApproval = 7 * 24 * time.Hour
)

// ToolPolicy decides on the tool calls of one episode.
type ToolPolicy struct {
	adapter adapters.Hooked
	request adapters.Request
	policy  policy.Context
}

// Decide reads what the CLI gave its hook. What cannot be read is denied.
func (p *ToolPolicy) Decide(payload []byte) (episode.ToolUse, policy.Verdict) {
	use, err := p.adapter.ReadCall(p.request, payload)
	if err != nil {
		return use, policy.Verdict{Decision: settings.Deny, Reason: "mode-preset:unreadable-call", Detail: "vigil could not read this tool call: " + err.Error()}
	}
	return use, p.policy.Tool(use)
}

// Permit is the answer that lets a call through.
func (p *ToolPolicy) Permit() relay.Answer {
	return relay.Answer{Allow: true, Text: p.adapter.Permit()}
}

func (s Site) hook(socket string) *adapters.Hook {
	wait := s.Settings.Policy.ApprovalTimeout
	if wait == 0 || wait > longestApproval {
		wait = longestApproval
	}
	for _, hook := range s.Settings.Hooks {
		if hook.Event == settings.PreToolUseHook {
			wait += hook.Timeout
		}
	}
	ask, loaded := relay.Argv(socket, wait+hookMargin)
	program := []string{s.hookProgram(), HookCommand}
	return &adapters.Hook{Argv: append(program, ask...), Loaded: append(program, loaded...), Timeout: wait + 2*hookMargin}
}

func (s Site) toolPolicy(e Episode, adapter adapters.Hooked, request adapters.Request, rules sandbox.Ruleset) *ToolPolicy {
	servers := []string{}
	for _, server := range request.MCP {
		servers = append(servers, server.Name)
	}
	var writable []string
	refuses := rules.Refuses
	if !request.Sandboxed {
		writable, refuses = append([]string{request.Temp}, request.Writable...), nil
	}
	return &ToolPolicy{adapter: adapter, request: request, policy: policy.Context{
		Mode: s.Settings.Mode, Policy: s.Settings.Policy, Workspace: s.Workspace, Home: request.Env["HOME"], Env: request.Env,
		Private: s.Private, Secluded: s.Secluded, Unkept: e.Unkept, Role: e.Role,
		ShellReads: adapter.Traits().ShellReads, Servers: servers, Writable: writable, Refuses: refuses,
	}}
}

// DecideCheck decides on a command that a model wants run as a check, as it would on the executor's.
func (s Site) DecideCheck(command string, unkept []string) (episode.ToolUse, policy.Verdict) {
	input, _ := json.Marshal(struct { // Text always encodes.
		Command string `json:"command"`
	}{command})
	env, dialect := s.environment(), policy.Dialect(shell.DialectOf(s.Settings.Shell))
	context := policy.Context{
		Mode: s.Settings.Mode, Policy: s.Settings.Policy, Workspace: s.Workspace, Home: env["HOME"], Env: env,
		Private: s.Private, Secluded: s.Secluded, Unkept: unkept, Role: episode.Executor,
	}
	if Sandboxed(s.Settings) {
		context.Refuses = s.Rules().Refuses
	}
	return episode.ToolUse{Kind: episode.ShellTool, Name: "Bash", Input: input, Command: command, Dir: s.Workspace}, context.Command(command, dialect)
}
