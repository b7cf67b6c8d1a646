// Package codex drives the Codex CLI. An episode runs from a home of vigil's
// making, so neither the account's configuration nor the workspace's can widen
// it, and Codex's own sandbox holds its commands to their Access unless vigil's
// does. Its outcome comes from the CLI's turn and error records, never from what
// the model said. A Codex that does not load the hook never reaches its model.
package codex

import "github.com/vigil/vigil/adapters"

type adapter struct{}

// New returns the adapter for the Codex CLI.
func New() adapters.Adapter { return adapter{} }

const (
	codexKey  = "CODEX_API_KEY"
	openAIKey = "OPENAI_API_KEY"
)

func (adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name:          "codex",
		Program:       "codex",
		Efforts:       efforts,
		Install:       "npm install -g @openai/codex",
		Login:         "run `codex login`, or set OPENAI_API_KEY",
		TestedVersion: "0.177.3",
		OldestVersion: "0.177.3", // Earlier ones let a call run when its hook fails.
		HomeVariable:  "CODEX_HOME",
		Variables: []string{
			codexKey, openAIKey, "OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_HOME", "CODEX_CA_CERTIFICATE",
		},
		Keys:           []string{codexKey, openAIKey},
		ReportsTokens:  true,
		ShowsOpenTools: true,
		ConfinesAccess: true,
		ShellReads:     true,
	}
}

func (adapter) NewDecoder() adapters.Decoder { return newDecoder() }
