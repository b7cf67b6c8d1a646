package codex

import (
	"cmp"
	"errors"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/tooluse"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

// Permit is silence: Codex takes an explicit "allow" only with a rewritten call.
func (adapter) Permit() string { return "" }

func (adapter) ReadCall(req adapters.Request, payload []byte) (episode.ToolUse, error) {
	call, err := tooluse.Decode[tooluse.Call](payload)
	if err != nil {
		return episode.ToolUse{}, err
	}
	args := tooluse.Parse(call.Input)
	use := classify(req, call.Tool, args)
	if hidesPatch(use.Command) {
		return episode.ToolUse{}, errors.New("apply_patch cannot be checked inside a longer command; send the patch in a call of its own")
	}
	return args.Finish(use, call.ID, cmp.Or(call.Cwd, req.Workspace))
}

func classify(req adapters.Request, tool string, args *tooluse.Arguments) episode.ToolUse {
	kind := episode.UnknownTool
	switch tool {
	case "Bash":
		return tooluse.InPowerShell(shellCall(args.Need("command")), req.OnWindows())
	case "apply_patch":
		return tooluse.Patch(args.Need("command"))
	case "view_image":
		return tooluse.Read(args.Need("path"))
	case "read_mcp_resource":
		return tooluse.MCP(args.Need("server"), tool, args.Raw())
	case "web_search":
		return tooluse.WebSearch(args.Text("query"))
	case "spawn_agent", "Agent", "send_input", "send_message", "followup_task", "resume_agent", "wait_agent", "list_agents", "close_agent":
		kind = episode.AgentTool
	// The script that exec runs reaches nothing but tools, and each of those is asked about.
	case "exec", "wait", "tool_search", "update_plan", "list_mcp_resources", "list_mcp_resource_templates",
		"clockcurr_time", "request_user_input", "request_user_input_async", "send_message_to_user_async":
		kind = episode.HarmlessTool
	}
	if use, ok := tooluse.Qualified(req.MCP, inToolName, tool, args); ok {
		return use
	}
	return tooluse.Other(kind, tool, args.Raw())
}

var notInToolName = match.Regexp(`\W`)

func inToolName(server string) string { return notInToolName().ReplaceAllString(server, "_") }
