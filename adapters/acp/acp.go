// Package acp drives any agent that speaks the Agent Client Protocol. A bridge, which runs in
// the sandbox, holds the conversation and prints it as a one-way stream like any CLI's. The
// protocol does not make an agent ask before it acts, so the calls that it did not ask about are reported.
package acp

import (
	"encoding/json"
	"errors"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/model/settings"
)

// BridgeCommand is the command of vigil's own binary that calls Bridge.
const BridgeCommand = "_acp"

type adapter struct{}

// New returns the adapter for a program that the user names.
func New() adapters.Adapter { return adapter{} }

func (adapter) Traits() adapters.Traits {
	return adapters.Traits{Name: "acp", ReportsTokens: true, ShowsOpenTools: true, MayNotAsk: true}
}

// Bill can only take the user's word.
func (adapter) Bill(agent settings.Agent, model string, _ map[string]string) adapters.Bill {
	return adapters.Bill{Payer: agent.Billing, Model: model}
}

// orders is what the bridge is given on its standard input.
type orders struct {
	Prompt, Workspace string
	Model, Effort     string
	MCP               []settings.MCPServer
	Hook              adapters.Hook
}

func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	switch err := validate.Hook(req.Hook); {
	case err != nil:
		return adapters.Launch{}, err
	case req.Hook == nil:
		return adapters.Launch{}, errors.New("an acp agent needs vigil's hook, to answer what it asks")
	case req.Agent.BaseURL != "":
		return adapters.Launch{}, errors.New("the protocol cannot pass on base_url; remove it, and set the endpoint in the agent's own configuration")
	}
	stdin, err := json.Marshal(orders{Prompt: req.Prompt, Workspace: req.Workspace, Model: req.Model, Effort: req.Effort, MCP: req.MCP, Hook: *req.Hook})
	return adapters.Launch{
		Wrapper: []string{req.Hook.Argv[0], BridgeCommand}, Env: map[string]string{"PWD": req.Workspace}, Stdin: string(stdin), EndsItsOwn: true,
	}, err
}

func (adapter) NewDecoder() adapters.Decoder { return &decoder{calls: calls{}} }
