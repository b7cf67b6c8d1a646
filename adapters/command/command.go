// Package command drives any program that reads a prompt on standard input,
// prints its answer and exits 0. Only that exit proves success, and an answer
// is never searched for errors.
package command

import (
	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
)

type adapter struct{}

// New returns the adapter for a program that the user names.
func New() adapters.Adapter { return adapter{} }

func (adapter) Traits() adapters.Traits { return adapters.Traits{Name: "command"} }

// Payer can only take the user's word.
func (adapter) Payer(agent settings.Agent, _ map[string]string) settings.Payer { return agent.Billing }

// Launch ignores access, MCP servers and isolation: there is no way to convey them.
func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	env := map[string]string{}
	for name, value := range map[string]string{
		"VIGIL_AGENT_MODEL":    req.Model,
		"VIGIL_AGENT_EFFORT":   req.Effort,
		"VIGIL_AGENT_BASE_URL": req.Agent.BaseURL,
	} {
		if value != "" {
			env[name] = value
		}
	}
	return adapters.Launch{Env: env, Stdin: req.Prompt}, nil
}

func (adapter) NewDecoder() adapters.Decoder { return newDecoder() }
