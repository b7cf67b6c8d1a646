package opencode

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vigil/vigil/internal/text/match"
)

type mcpServer struct {
	Type    string            `json:"type"`
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"environment,omitempty"`
	URL     string            `json:"url,omitempty"`
	// TimeoutMs is for the start and for each call.
	TimeoutMs int64 `json:"timeout"`
}

// serverName is what the CLI leaves as it is in the names of a server's tools.
var serverName = match.Regexp(`^[A-Za-z0-9_-]+$`)

// addServers writes no secret down: a server inherits the CLI's environment,
// less the keys that it was not declared to need.
func (p *plan) addServers() error {
	p.config.MCP = map[string]mcpServer{}
	for _, declared := range p.req.MCP {
		if !serverName().MatchString(declared.Name) {
			return fmt.Errorf("opencode cannot use the MCP server name %q; rename it, with only letters, digits, - and _", declared.Name)
		}
		timeout := max(declared.StartupLimit(), declared.CallLimit()).Milliseconds()
		if declared.Command == "" {
			p.config.MCP[declared.Name] = mcpServer{Type: "remote", URL: declared.URL, TimeoutMs: timeout}
			continue
		}
		env := map[string]string{providersVariable: ""}
		for name := range usualDirs {
			env[name] = xdgDir(p.req.Env, name)
		}
		secrets := slices.Clone(p.keys)
		for _, other := range p.req.MCP {
			secrets = append(secrets, other.Pass...)
		}
		for _, name := range secrets {
			if p.req.Env[name] != "" && !slices.Contains(declared.Pass, name) {
				env[name] = ""
			}
		}
		maps.Copy(env, declared.Env)
		p.config.MCP[declared.Name] = mcpServer{Type: "local", Command: append([]string{declared.Command}, declared.Args...), Env: env, TimeoutMs: timeout}
	}
	return nil
}
