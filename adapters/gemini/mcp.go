package gemini

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
)

// serverName has no underscore, where the CLI's policies take a name to end.
func serverName(declared settings.MCPServer) string {
	return strings.ReplaceAll(declared.Name, "_", "-")
}

// declaredName undoes serverName.
func declaredName(req adapters.Request, name string) string {
	for _, declared := range req.MCP {
		if serverName(declared) == name {
			return declared.Name
		}
	}
	return name
}

func (p *plan) addServers() error {
	servers := map[string]mcpServer{}
	for _, declared := range p.req.MCP {
		name := serverName(declared)
		if _, taken := servers[name]; taken {
			return fmt.Errorf("two MCP servers would both be called %q in gemini; rename one", name)
		}
		server := p.server(declared)
		server.TimeoutMs = max(declared.StartupLimit(), declared.CallLimit()).Milliseconds()
		servers[name] = server
	}
	p.settings.Servers = servers
	// This keeps out the servers of the machine's own settings. No name at all would allow any.
	allowed := slices.Sorted(maps.Keys(servers))
	if len(allowed) == 0 {
		allowed = []string{"none"}
	}
	p.Args = append(p.Args, "--allowed-mcp-server-names="+strings.Join(allowed, ","))
	return nil
}

func (p *plan) server(declared settings.MCPServer) mcpServer {
	if declared.Command == "" {
		return mcpServer{URL: literal(declared.URL)}
	}
	server := mcpServer{Command: literal(declared.Command), Env: map[string]string{}}
	for _, arg := range declared.Args {
		server.Args = append(server.Args, literal(arg))
	}
	// These values are expanded twice, the second time with a backslash as the escape.
	for name, value := range declared.Env {
		server.Env[name] = literal(strings.ReplaceAll(value, "$", `\$`))
	}
	// Redaction drops a value that looks like a token unless it is named here. One
	// with a dollar sign would not survive being named, and is inherited instead.
	for _, name := range declared.Pass {
		if value := p.req.Env[name]; value != "" && !strings.Contains(value, "$") {
			server.Env[name] = "${" + name + "}"
		}
	}
	return server
}
