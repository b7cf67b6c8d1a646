// Package gemini drives the Gemini CLI. An episode runs from a home of vigil's
// making, with only the tools of its Access and no way into another approval
// mode, whatever the account or the workspace configures. Its outcome comes from
// the CLI's result record, never from what the model said or from exit code 0.
package gemini

import "github.com/vigil/vigil/adapters"

type adapter struct{}

// New returns the adapter for the Gemini CLI.
func New() adapters.Adapter { return adapter{} }

const (
	geminiKey = "GEMINI_API_KEY"
	vertexKey = "GOOGLE_API_KEY"
)

func (adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name:          "gemini",
		Program:       "gemini",
		Efforts:       efforts,
		Install:       "npm install -g @google/gemini-cli",
		Login:         "run `gemini` and sign in with Google, or set GEMINI_API_KEY",
		TestedVersion: "0.72.0",
		OldestVersion: "0.72.0",
		HomeVariable:  "GEMINI_CLI_HOME",
		Variables: []string{
			geminiKey, vertexKey, "GEMINI_CLI_HOME", "GEMINI_MODEL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL",
			"GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_API_VERSION", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID", "GOOGLE_CLOUD_LOCATION",
		},
		Keys:           []string{geminiKey, vertexKey},
		ReportsTokens:  true,
		ShowsOpenTools: true,
		ConfinesAccess: true,
	}
}

func (adapter) NewDecoder() adapters.Decoder { return &decoder{} }
