package tooluse

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Call is what a hook in Claude Code's style is sent.
type Call struct {
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	ID    string          `json:"tool_use_id"`
	// Cwd is the call's own directory, which may differ from the last one's.
	Cwd string `json:"cwd"`
}

// Decode reads what a hook was sent.
func Decode[T any](payload []byte) (call T, err error) {
	if err := json.Unmarshal(payload, &call); err != nil {
		return call, fmt.Errorf("read the tool call: %w", err)
	}
	return call, nil
}

// Declared reads a tool's name as one of a declared server's, whose names the CLI
// begins with prefix. The longest that fits wins, as a name may hold the separator.
func Declared(servers []settings.MCPServer, prefix func(server string) string, tool string, args *Arguments) (use episode.ToolUse, ok bool) {
	for _, server := range servers {
		if name, found := strings.CutPrefix(tool, prefix(server.Name)); found && len(server.Name) > len(use.Server) {
			use, ok = MCP(server.Name, name, args.Raw()), true
		}
	}
	return use, ok
}

// Qualified reads mcp__SERVER__TOOL, where the CLI writes a declared server's name
// by spell. The server need not be declared: a plugin's is not.
func Qualified(servers []settings.MCPServer, spell func(server string) string, tool string, args *Arguments) (episode.ToolUse, bool) {
	rest, isMCP := strings.CutPrefix(tool, "mcp__")
	if !isMCP {
		return episode.ToolUse{}, false
	}
	if use, ok := Declared(servers, func(server string) string { return spell(server) + "__" }, rest, args); ok {
		return use, true
	}
	server, name, _ := strings.Cut(rest, "__")
	return MCP(server, name, args.Raw()), true
}
