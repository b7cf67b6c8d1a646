// Package opencode drives OpenCode. An episode gets only the tools of its Access
// and the declared MCP servers, because neither the workspace's nor the account's
// configuration is loaded. Its outcome comes from the last step, never from the
// exit code, and it is ended when the CLI would keep retrying.
package opencode

import "github.com/vigil/vigil/adapters"

type adapter struct{}

// New returns the adapter for OpenCode.
func New() adapters.Adapter { return adapter{} }

func (adapter) Traits() adapters.Traits {
	return adapters.Traits{
		Name:           "opencode",
		Program:        "opencode",
		Install:        "npm install -g opencode-ai",
		Login:          "run `opencode auth login`, or set the provider's key, such as ANTHROPIC_API_KEY",
		TestedVersion:  "1.19.5",
		OldestVersion:  "1.18.33",
		Variables:      append(allKeys(), "AZURE_RESOURCE_NAME", "AWS_REGION", "GOOGLE_VERTEX_*", "VERTEX_LOCATION", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
		Keys:           allKeys(),
		ReportsTokens:  true,
		ReportsCost:    true,
		ConfinesAccess: true,
	}
}

func (adapter) NewDecoder() adapters.Decoder { return &decoder{} }
