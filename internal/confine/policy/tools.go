package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/confine/policy/internal/script"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// pluginServer begins the name of a server that a plugin brings, and which the user therefore cannot declare.
const pluginServer = "plugin_"

func (ev *evaluator) onlyReads() bool {
	return ev.Role == episode.Manager || ev.Role == episode.Reporter
}

func (ev *evaluator) checkRole() Verdict {
	var beyond bool
	switch ev.use.Kind {
	case episode.ShellTool:
		beyond = ev.onlyReads() && !ev.ShellReads
	case episode.WriteTool:
		beyond = ev.onlyReads() || ev.Role == episode.Auditor
	case episode.WebTool, episode.AgentTool:
		beyond = ev.onlyReads()
	}
	if !beyond {
		return Verdict{}
	}
	return preset(settings.Deny, "role", fmt.Sprintf("The %s may not use %s; read what you need, and leave changes to the executor.", ev.Role, forMessage(ev.use.Name)))
}

func (ev *evaluator) tool() (v Verdict) {
	use := ev.use
	if use.Kind == episode.MCPTool && ev.Servers != nil && !slices.Contains(ev.Servers, use.Server) && !strings.HasPrefix(use.Server, pluginServer) {
		return preset(settings.Deny, "undeclared-server",
			fmt.Sprintf("The MCP server %s is not declared for this role; go on without it, or have the operator add [mcp.%[1]s].", forMessage(use.Server)))
	}
	how, paths := reads, use.Paths
	if use.Kind == episode.WriteTool {
		how = writes
	} else if use.Name == "Grep" {
		how = searches
	}
	if len(paths) == 0 && use.Kind == episode.ReadTool {
		paths = []string{use.Dir}
	}
	for _, path := range paths {
		inWindowsHome := strings.HasPrefix(path, `~\`) && script.OnDrive(ev.Home)
		if path == "~" || strings.HasPrefix(path, "~/") || inWindowsHome {
			path = ev.Home + path[1:]
		}
		v = stricter(v, ev.action(action{effects: ev.throughLinks(effectsOn(script.Command{Dialect: Posix, Dir: use.Dir}, how, path))}))
	}
	if !v.decided() {
		return ev.action(action{})
	}
	return v
}

func (ev *evaluator) toolPreset() Verdict {
	name := forMessage(ev.use.Name)
	switch ev.use.Kind {
	case episode.ShellTool, episode.ReadTool, episode.HarmlessTool:
	case episode.WriteTool:
		if ev.Mode == settings.ReadOnly {
			return readOnly(name + " changes files")
		}
	case episode.WebTool:
		if !ev.Policy.Web && ev.Mode != settings.FullAccess {
			return preset(settings.Deny, "web", "Web tools are off; go on without "+name+", or have the operator set web = true under [policy].")
		}
	case episode.AgentTool:
		if ev.Mode != settings.FullAccess {
			return preset(settings.Deny, "sub-agent", name+" starts or schedules work that vigil cannot follow; do the work yourself, now.")
		}
	case episode.MCPTool:
		if ev.use.Destructive {
			return preset(settings.Ask, "destructive-tool", "Its server marks "+name+" as destructive, so it needs the operator's approval or an allow rule.")
		}
	default:
		return preset(settings.Deny, "unknown-tool",
			fmt.Sprintf(`vigil does not know this tool; go on without it, or have the operator add [[policy.rules]] with decision = "allow" and tool = "%s".`, name))
	}
	return Verdict{}
}
