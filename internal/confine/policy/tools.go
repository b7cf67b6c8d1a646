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

func (j *judge) onlyReads() bool { return j.Role == episode.Manager || j.Role == episode.Reporter }

func (j *judge) beyondRole() Verdict {
	var beyond bool
	switch j.use.Kind {
	case episode.ShellTool:
		beyond = j.onlyReads() && !j.ShellReads
	case episode.WriteTool:
		beyond = j.onlyReads() || j.Role == episode.Auditor
	case episode.WebTool, episode.AgentTool:
		beyond = j.onlyReads()
	}
	if !beyond {
		return Verdict{}
	}
	return preset(settings.Deny, "role", fmt.Sprintf("The %s may not use %s; read what you need, and leave changes to the executor.", j.Role, shown(j.use.Name)))
}

func (j *judge) tool() (v Verdict) {
	use := j.use
	if use.Kind == episode.MCPTool && j.Servers != nil && !slices.Contains(j.Servers, use.Server) && !strings.HasPrefix(use.Server, pluginServer) {
		return preset(settings.Deny, "undeclared-server",
			fmt.Sprintf("The MCP server %s is not declared for this role; go on without it, or have the operator add [mcp.%[1]s].", shown(use.Server)))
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
		inWindowsHome := strings.HasPrefix(path, `~\`) && script.OnDrive(j.Home)
		if path == "~" || strings.HasPrefix(path, "~/") || inWindowsHome {
			path = j.Home + path[1:]
		}
		v = stricter(v, j.action(action{effects: j.throughLinks(on(script.Call{Dialect: Posix, Dir: use.Dir}, how, path))}))
	}
	if !v.decided() {
		return j.action(action{})
	}
	return v
}

func (j *judge) toolPreset() Verdict {
	name := shown(j.use.Name)
	switch j.use.Kind {
	case episode.ShellTool, episode.ReadTool, episode.HarmlessTool:
	case episode.WriteTool:
		if j.Mode == settings.ReadOnly {
			return readOnly(name + " changes files")
		}
	case episode.WebTool:
		if !j.Policy.Web && j.Mode != settings.FullAccess {
			return preset(settings.Deny, "web", "Web tools are off; go on without "+name+", or have the operator set web = true under [policy].")
		}
	case episode.AgentTool:
		if j.Mode != settings.FullAccess {
			return preset(settings.Deny, "sub-agent", name+" starts or schedules work that vigil cannot follow; do the work yourself, now.")
		}
	case episode.MCPTool:
		if j.use.Destructive {
			return preset(settings.Ask, "destructive-tool", "Its server marks "+name+" as destructive, so it needs the operator's approval or an allow rule.")
		}
	default:
		return preset(settings.Deny, "unknown-tool",
			fmt.Sprintf(`vigil does not know this tool; go on without it, or have the operator add [[policy.rules]] with decision = "allow" and tool = "%s".`, name))
	}
	return Verdict{}
}
