// Package claude drives Claude Code. An episode gets only the tools of its
// Access, never a bypass mode, and cannot have its endpoint or limits changed by
// the workspace's settings. Its outcome comes from the CLI's result and error
// records, never from what the model or a tool said.
package claude

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
)

const testedVersion = "2.1.358"

type adapter struct{}

// New returns the adapter for Claude Code.
func New() adapters.Adapter { return adapter{} }

var (
	keyVariables = strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN
		AWS_BEARER_TOKEN_BEDROCK ANTHROPIC_AWS_API_KEY ANTHROPIC_IDENTITY_TOKEN`)
	// A pattern such as CLAUDE_CODE_* would also pass the variables by which a
	// parent Claude Code marks its children.
	otherVariables = strings.Fields(`CLAUDE_CODE_USE_*
		ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_BETAS ANTHROPIC_MODEL ANTHROPIC_DEFAULT_* ANTHROPIC_SMALL_FAST_MODEL*
		ANTHROPIC_BEDROCK_* ANTHROPIC_AWS_* ANTHROPIC_VERTEX_* ANTHROPIC_GOOGLE_CLOUD_* ANTHROPIC_FOUNDRY_*
		ANTHROPIC_PROFILE ANTHROPIC_FEDERATION_RULE_ID ANTHROPIC_ORGANIZATION_ID ANTHROPIC_SERVICE_ACCOUNT_ID ANTHROPIC_WORKSPACE_ID ANTHROPIC_IDENTITY_TOKEN_FILE
		CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CONFIG_DIR API_TIMEOUT_MS
		CLAUDE_CODE_MAX_OUTPUT_TOKENS MAX_THINKING_TOKENS DISABLE_PROMPT_CACHING* CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS
		CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY CLAUDE_CODE_CLIENT_KEY_PASSPHRASE AWS_REGION CLOUD_ML_REGION VERTEX_REGION_CLAUDE_*`)
)

func (adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name:           "claude",
		Aliases:        []string{"claude_code"},
		Program:        "claude",
		Efforts:        efforts,
		Install:        "npm install -g @anthropic-ai/claude-code",
		Login:          "run `claude` and type /login, or set ANTHROPIC_API_KEY",
		TestedVersion:  testedVersion,
		OldestVersion:  "2.1.295", // Earlier ones let a call run when its hook fails.
		Variables:      slices.Concat(keyVariables, otherVariables),
		Keys:           slices.Clone(keyVariables),
		ReportsTokens:  true,
		ReportsCost:    true,
		StopsAtCost:    true,
		ShowsOpenTools: true,
		ConfinesAccess: true,
	}
}

func (adapter) NewDecoder() adapters.Decoder { return &decoder{} }
