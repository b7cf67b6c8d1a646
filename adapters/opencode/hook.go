package opencode

import (
	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/jshook"
	"github.com/vigil/vigil/adapters/internal/tooluse"
	"github.com/vigil/vigil/internal/model/episode"
)

func (adapter) Permit() string { return jshook.Permit }

func (adapter) ReadCall(req adapters.Request, payload []byte) (episode.ToolUse, error) {
	return jshook.ReadCall(req, payload, classify)
}

func classify(req adapters.Request, tool string, args *tooluse.Arguments) episode.ToolUse {
	switch tool {
	case "bash":
		return tooluse.InPowerShell(tooluse.Shell(args.Need("command"), args.Text("workdir")), req.OnWindows())
	case "read", "lsp":
		return tooluse.Read(args.Need("filePath"))
	case "glob":
		return tooluse.Glob(args.Need("pattern"), args.Text("path"))
	case "grep":
		return tooluse.Grep(args.Text("pattern"), args.Text("path"), args.Text("include"))
	case "write":
		return tooluse.Write(args.Need("filePath"), args.Text("content"))
	case "edit":
		return tooluse.Edit(args.Need("filePath"), args.Text("oldString"), args.Text("newString"))
	case "apply_patch":
		return tooluse.Patch(args.Need("patchText"))
	case "webfetch":
		return tooluse.WebFetch(args.Need("url"))
	case "websearch":
		return tooluse.WebSearch(args.Need("query"))
	case "task":
		return tooluse.Other(episode.AgentTool, "Agent", args.Raw())
	case "skill":
		return tooluse.Skill(args.Text("name"))
	case "todowrite":
		return tooluse.Other(episode.HarmlessTool, "TodoWrite", args.Raw())
	case "invalid", "question", "list_mcp_resources", "list_mcp_resource_templates":
		// The CLI turns a call that it cannot make into one of "invalid", which only says so.
		return tooluse.Other(episode.HarmlessTool, tool, args.Raw())
	case "read_mcp_resource":
		return tooluse.MCP(args.Need("server"), tool, args.Raw())
	}
	if use, ok := tooluse.Declared(req.MCP, func(server string) string { return server + "_" }, tool, args); ok {
		return use
	}
	return tooluse.Other(episode.UnknownTool, tool, args.Raw())
}
