package claude

import (
	"cmp"
	"math"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/adapters/internal/tooluse"
	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/model/episode"
)

type hookMatcher struct {
	Matcher string        `json:"matcher"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	// Args, even when empty, keeps the command away from a shell.
	Args      []string `json:"args"`
	Timeout   int      `json:"timeout,omitempty"`
	OnFailure string   `json:"onFailure"`
}

// changingTools get an ask rule, which beats acceptEdits and any allow rule. Only
// a hook can answer it, so they are refused whenever hooks are off.
var changingTools = []string{"Bash", "Edit", "Write", "NotebookEdit"}

const approval = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`

func (p *plan) addHook() error {
	hook := p.req.Hook
	if err := validate.Hook(hook); hook == nil || err != nil {
		return err
	}
	run := func(matcher string, argv ...string) []hookMatcher {
		return []hookMatcher{{Matcher: matcher, Hooks: []hookCommand{{
			Type: "command", Command: argv[0], Args: append([]string{}, argv[1:]...),
			Timeout: int(math.Ceil(hook.Timeout.Seconds())), OnFailure: "block",
		}}}}
	}
	p.settings.DisableAllHooks = new(false) // or other settings could switch it off
	p.settings.NoSkillShell = true
	p.settings.Permissions.Ask = changingTools
	p.settings.Hooks = map[string][]hookMatcher{
		"SessionStart": run("*", hook.Loaded...),
		"PreToolUse":   run("*", hook.Argv...),
		// This comes only to a call that PreToolUse has let through.
		"PermissionRequest": run(strings.Join(changingTools, "|"), p.fixedHook(
			"cat >/dev/null; echo '"+approval+"'", "$null = [Console]::In.ReadToEnd(); [Console]::Out.Write('"+approval+"')")...),
		// The CLI would take in settings and skills that are written while it runs.
		"ConfigChange": run("*", p.fixedHook("exit 2", "exit 2")...),
	}
	return nil
}

func (adapter) Permit() string {
	return `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`
}

func (adapter) ReadCall(req adapters.Request, payload []byte) (episode.ToolUse, error) {
	call, err := tooluse.Decode[tooluse.Call](payload)
	if err != nil {
		return episode.ToolUse{}, err
	}
	args := tooluse.Parse(call.Input)
	use := classify(req, call.Tool, args)
	use.Name, use.Input = call.Tool, args.Raw()
	return args.Finish(use, call.ID, cmp.Or(call.Cwd, req.Workspace))
}

func classify(req adapters.Request, tool string, args *tooluse.Arguments) episode.ToolUse {
	// expand does to a path what the CLI will.
	expand := func(path string) string {
		path = strings.TrimSpace(path)
		if path == "~" || strings.HasPrefix(path, "~/") {
			return reach.Home(req.Env) + path[1:]
		}
		return path
	}
	kind := episode.UnknownTool
	switch tool {
	case "Bash", "PowerShell":
		return tooluse.Shell(args.Need("command"), "")
	case "Read":
		return tooluse.Read(expand(args.Need("file_path")))
	case "Glob":
		return tooluse.Glob(args.Need("pattern"), expand(args.Text("path")))
	case "Grep":
		return tooluse.Grep(args.Text("pattern"), expand(args.Text("path")), args.Text("glob"))
	case "Write", "Edit", "MultiEdit":
		return tooluse.Write(expand(args.Need("file_path")), "")
	case "NotebookEdit":
		return tooluse.Write(expand(args.Need("notebook_path")), "")
	case "WebFetch", "WebSearch":
		kind = episode.WebTool
	case "Agent", "Task", "Workflow", "Monitor", "SendMessage", "ScheduleWakeup", "CronCreate", "CronDelete", "CronList", "ListAgents", "TaskStop":
		kind = episode.AgentTool
	case "Skill", "TodoWrite", "ToolSearch", "StructuredOutput", "ReportFindings":
		kind = episode.HarmlessTool
	}
	if use, ok := tooluse.Qualified(req.MCP, inToolName, tool, args); ok {
		return use
	}
	return tooluse.Other(kind, tool, args.Raw())
}
