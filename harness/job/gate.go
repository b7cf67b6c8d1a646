package job

import (
	"os"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// The commands of vigil's own binary that a job's processes run.
const (
	HookCommand    = "hook"
	SandboxCommand = "_sandbox"
)

const (
	// hookMargin keeps three clocks in order: the gate's, then the hook's, then the CLI's.
	hookMargin = 30 * time.Second
	// longestApproval stands in for no timeout, which no CLI takes.
	longestApproval = 7 * 24 * time.Hour
)

// Gate is the policy engine, set up for one episode.
type Gate struct {
	adapter adapters.Gated
	request adapters.Request
	policy  policy.Context
}

// Decide reads what the CLI gave its hook. What cannot be read is denied.
func (g *Gate) Decide(payload []byte) (episode.ToolUse, policy.Verdict) {
	use, err := g.adapter.ReadCall(g.request, payload)
	if err != nil {
		return use, policy.Verdict{Decision: settings.Deny, Reason: "mode-preset:unreadable-call", Detail: "vigil could not read this tool call: " + err.Error()}
	}
	return use, g.policy.Tool(use)
}

// Permit is the answer that lets a call through.
func (g *Gate) Permit() relay.Answer { return relay.Answer{Allow: true, Text: g.adapter.Permit()} }

func (s Site) hook(socket string) (*adapters.Hook, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	patience := s.Settings.Policy.ApprovalTimeout
	if patience == 0 || patience > longestApproval {
		patience = longestApproval
	}
	for _, hook := range s.Settings.Hooks {
		if hook.Event == settings.PreToolUseHook {
			patience += hook.Timeout
		}
	}
	ask, loaded := relay.Argv(socket, patience+hookMargin)
	program := []string{self, HookCommand}
	return &adapters.Hook{Argv: append(program, ask...), Loaded: append(program, loaded...), Timeout: patience + 2*hookMargin}, nil
}

func (s Site) gate(role episode.Role, adapter adapters.Gated, request adapters.Request, rules sandboxRules) *Gate {
	servers := []string{}
	for _, server := range request.MCP {
		servers = append(servers, server.Name)
	}
	var writable []string
	if rules.refuses == nil {
		writable = append([]string{request.Temp}, request.Writable...)
	}
	return &Gate{adapter: adapter, request: request, policy: policy.Context{
		Mode: s.Settings.Mode, Policy: s.Settings.Policy, Workspace: s.Workspace, Home: request.Env["HOME"], Env: request.Env,
		Private: s.Private, Role: role, ShellReads: adapter.Traits().ShellReads, Servers: servers, Writable: writable, Refuses: rules.refuses,
	}}
}
