package episode

import "encoding/json"

// ToolKind is what a tool does, whatever its CLI calls it.
type ToolKind string

// The kinds of tool.
const (
	ShellTool ToolKind = "shell"
	ReadTool  ToolKind = "read"
	WriteTool ToolKind = "write"
	WebTool   ToolKind = "web"
	// AgentTool starts a sub-agent or schedules work.
	AgentTool ToolKind = "agent"
	MCPTool   ToolKind = "mcp"
	// HarmlessTool touches nothing outside the conversation: a to-do list, a skill's text.
	HarmlessTool ToolKind = "harmless"
	UnknownTool  ToolKind = "unknown"
)

// ToolUse is a tool call that waits for a decision, in the same form for every CLI.
type ToolUse struct {
	Kind ToolKind
	// Name and Input are as Claude Code would give them (Bash, Read, Write, Edit,
	// mcp__server__tool), so that one rule or hook script serves every CLI.
	Name  string
	Input json.RawMessage
	// CallID is the CLI's own id for the call, if it gives one.
	CallID string
	// Command is a shell tool's text, and Dir the absolute directory it runs in, if known.
	Command, Dir string
	// Paths are what a read or write tool touches, absolute or relative to Dir.
	Paths []string
	// Parts is a patch as one call for each of its files.
	Parts []ToolUse
	// Server is an MCP tool's server, and Destructive that server's hint about the tool.
	Server      string
	Destructive bool
}
