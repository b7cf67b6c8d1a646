// Package claude drives Claude Code. An episode gets only the tools of its
// Access, never a bypass mode, and cannot have its endpoint or limits changed by
// the workspace's settings. Its outcome comes from the CLI's result and error
// records, never from what the model or a tool said.
package claude

import (
	"slices"

	"github.com/vigil/vigil/adapters"
)

type adapter struct{}

// New returns the adapter for Claude Code.
func New() adapters.Adapter { return adapter{} }

var (
	keyVariables  = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"}
	cloudSwitches = []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"}
	// A pattern such as CLAUDE_CODE_* would also pass the variables by which a
	// parent Claude Code marks its children.
	otherVariables = []string{
		"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR",
		"ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_BETAS", "API_TIMEOUT_MS",
		"ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_*", "ANTHROPIC_SMALL_FAST_MODEL*",
		"CLAUDE_CODE_MAX_OUTPUT_TOKENS", "MAX_THINKING_TOKENS", "DISABLE_PROMPT_CACHING*", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
		"CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
		"ANTHROPIC_BEDROCK_BASE_URL", "CLAUDE_CODE_SKIP_BEDROCK_AUTH", "AWS_REGION",
		"ANTHROPIC_VERTEX_*", "CLAUDE_CODE_SKIP_VERTEX_AUTH", "CLOUD_ML_REGION", "VERTEX_REGION_CLAUDE_*",
		"ANTHROPIC_FOUNDRY_BASE_URL", "ANTHROPIC_FOUNDRY_RESOURCE", "CLAUDE_CODE_SKIP_FOUNDRY_AUTH",
	}
)

func (adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name:           "claude",
		Aliases:        []string{"claude_code"},
		Program:        "claude",
		Efforts:        efforts,
		Install:        "npm install -g @anthropic-ai/claude-code",
		Login:          "run `claude` and type /login, or set ANTHROPIC_API_KEY",
		TestedVersion:  "2.1.358",
		Variables:      slices.Concat(keyVariables, cloudSwitches, otherVariables),
		Keys:           slices.Clone(keyVariables),
		ReportsTokens:  true,
		ReportsCost:    true,
		ShowsOpenTools: true,
		ConfinesAccess: true,
	}
}

func (adapter) NewDecoder() adapters.Decoder { return &decoder{} }
