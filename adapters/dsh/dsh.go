// Package dsh drives DeepSeek Harness. An episode gets only the tools of its
// Access, and a DSH_HOME of its own, so that the account's settings cannot change
// its mode or model. It succeeds only when the session log shows a completed
// turn: the exit code and the standard output also look like success after SIGTERM.
package dsh

import (
	"cmp"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
)

type adapter struct{}

// New returns the adapter for DeepSeek Harness.
func New() adapters.Adapter { return adapter{} }

const testedVersion = "0.1.0-rc.8"

func (adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name:           "dsh",
		Aliases:        []string{"deepseek_harness"},
		Program:        "dsh",
		Efforts:        efforts,
		Install:        "npm install -g @deepseek-ai/dsh@" + testedVersion,
		Login:          "set DEEPSEEK_API_KEY, or store it on the Models page of `dsh web`",
		TestedVersion:  testedVersion,
		OldestVersion:  testedVersion,
		Variables:      []string{"DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "DSH_HOME", "DSH_AGENTS_HOME"},
		Keys:           []string{"DEEPSEEK_API_KEY"},
		ReportsTokens:  true,
		ShowsOpenTools: true,
		ConfinesAccess: true,
	}
}

// Bill is always a key's, wherever that is kept: there is no subscription.
func (adapter) Bill(agent settings.Agent, model string, env map[string]string) adapters.Bill {
	base, _ := endpoint(agent, env) // Launch reports the error.
	return adapters.Bill{Payer: settings.APIKey, Model: cmp.Or(model, "deepseek-v4-flash"), Endpoint: base}
}

func (adapter) NewDecoder() adapters.Decoder { return &decoder{} }
