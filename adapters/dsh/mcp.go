package dsh

import (
	"fmt"
	"strconv"

	"github.com/vigil/vigil/internal/text/match"
)

type serverConfig struct {
	Name      string   `json:"serverName"`
	Transport string   `json:"transport"`
	Command   string   `json:"command,omitempty"`
	Args      []string `json:"args,omitempty"`
	URL       string   `json:"url,omitempty"`
	TimeoutMs int64    `json:"toolCallTimeoutMs"`
	// Env holds strings and expressions.
	Env map[string]any `json:"env,omitempty"`
}

// expression is JavaScript that the CLI evaluates as it loads the patch: what
// the tag !!js stands for in YAML.
type expression struct {
	Code string `json:"__jsExpr"`
}

var serverName = match.Regexp(`^[A-Za-z0-9_-]{1,32}$`)

func (p *plan) addServers() error {
	for _, declared := range p.req.MCP {
		if !serverName().MatchString(declared.Name) {
			return fmt.Errorf("dsh cannot use the MCP server name %q; rename it, with at most 32 letters, digits, - and _", declared.Name)
		}
		server := serverConfig{Name: declared.Name, Transport: "streamable-http", URL: declared.URL}
		if declared.Command != "" {
			server = serverConfig{Name: declared.Name, Transport: "stdio", Command: declared.Command, Args: declared.Args, Env: map[string]any{}}
			for name, value := range declared.Env {
				server.Env[name] = value
			}
			// The CLI hands a child nothing that looks like a secret unless it is named.
			for _, name := range declared.Pass {
				if _, set := p.req.Env[name]; set {
					server.Env[name] = expression{"process.env[" + strconv.Quote(name) + "]"}
				}
			}
		}
		server.TimeoutMs = declared.CallLimit().Milliseconds()
		p.insert(row{ID: "mcp-" + declared.Name, Name: "@deepseek-ai/dsh-mcp-client", Config: server})
	}
	return nil
}
