package dsh

import (
	"encoding/json"
	"strings"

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
	case "bash", "pwsh":
		return tooluse.InPowerShell(tooluse.Shell(args.Need("command"), args.Text("workdir")), tool == "pwsh")
	case "read", "read_image":
		return tooluse.Read(args.Need("file_path"))
	case "glob":
		return tooluse.Glob(args.Need("pattern"), args.Text("path"))
	case "grep":
		return tooluse.Grep(args.Text("pattern"), args.Text("path"), args.Text("include"))
	case "write":
		return tooluse.Write(args.Need("file_path"), args.Text("content"))
	case "edit":
		return tooluse.Edit(args.Need("file_path"), args.Text("old_string"), args.Text("new_string"))
	case "web_fetch":
		return tooluse.WebFetch(args.Need("url"))
	case "web_search":
		var search struct{ Queries []string }
		_ = json.Unmarshal(args.Raw(), &search) // the kind decides, whatever is sought
		return tooluse.WebSearch(strings.Join(search.Queries, "\n"))
	case "subagent", "subagent_fork", "send_message", "interrupt_agent", "list_agents", "workflow", "ralph", "create_goal", "update_goal":
		return tooluse.Other(episode.AgentTool, "Agent", args.Raw())
	case "skill":
		return tooluse.Skill(args.Text("name"))
	case "todo_write":
		return tooluse.Other(episode.HarmlessTool, "TodoWrite", args.Raw())
	case "job_output", "job_list", "job_kill":
		// A job is a command of this episode's that has been decided on already.
		return tooluse.Other(episode.HarmlessTool, tool, args.Raw())
	}
	if use, ok := tooluse.Declared(req.MCP, func(server string) string { return "mcp__" + server + "__" }, tool, args); ok {
		return use
	}
	return tooluse.Other(episode.UnknownTool, tool, args.Raw())
}
