package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/match"
)

// mcpServer is one entry of an MCP config. The CLI expands ${NAME} in it.
type mcpServer struct {
	Type          string            `json:"type,omitempty"`
	Command       string            `json:"command,omitempty"`
	Args          []string          `json:"args,omitempty"`
	Cwd           string            `json:"cwd,omitempty"`
	Env           map[string]string `json:"env,omitempty"`
	URL           string            `json:"url,omitempty"`
	Headers       map[string]string `json:"headers,omitempty"`
	HeadersHelper string            `json:"headersHelper,omitempty"`
	OAuth         json.RawMessage   `json:"oauth,omitempty"`
	Timeout       json.RawMessage   `json:"timeout,omitempty"`
}

var (
	// notInToolName is what the CLI replaces when it names a server's tools.
	notInToolName = match.Regexp(`[^A-Za-z0-9_-]`)
	secretName    = match.Regexp(`(?i)key|token|secret|password|auth|credential|cookie`)
)

func (p *plan) addServer(name string, server mcpServer) error {
	name = inToolName(name)
	if _, taken := p.servers[name]; taken {
		return fmt.Errorf("two MCP servers would both be called %q in claude; rename one", name)
	}
	// The CLI would start it in the stand-in for the project.
	if server.Command != "" && p.req.OnWindows() {
		server = p.enterByCmd(server)
	} else if server.Command != "" {
		const enter = `export CLAUDE_PROJECT_DIR="$0" && cd "$0" && cd "$1" && shift && exec "$@"`
		server.Args = slices.Concat([]string{"-c", enter, p.req.Workspace, cmp.Or(server.Cwd, "."), server.Command}, server.Args)
		server.Command, server.Cwd = "/bin/sh", ""
	}
	p.servers[name] = server
	return nil
}

// addServers adds the declared servers to those of the allowed plugins, and writes the config.
func (p *plan) addServers() error {
	for _, declared := range p.req.MCP {
		server := mcpServer{Type: "http", URL: declared.URL}
		if declared.Command != "" {
			server = mcpServer{Type: "stdio", Command: declared.Command, Args: declared.Args, Env: map[string]string{}}
			maps.Copy(server.Env, declared.Env)
			for _, name := range declared.Pass {
				if _, set := p.req.Env[name]; set {
					server.Env[name] = "${" + name + "}"
				}
			}
		}
		server.Timeout = strconv.AppendInt(nil, declared.CallLimit().Milliseconds(), 10)
		if err := p.addServer(declared.Name, server); err != nil {
			return err
		}
	}
	if len(p.servers) == 0 {
		return nil
	}
	// A plugin's servers have the default limits.
	startup, call := settings.LongestLimits(append(slices.Clip(p.req.MCP), settings.MCPServer{}))
	if len(p.servers) == len(p.req.MCP) {
		startup, call = settings.LongestLimits(p.req.MCP)
	}
	for name, limit := range map[string]time.Duration{
		"MCP_TIMEOUT": startup, "MCP_CONNECT_TIMEOUT_MS": startup, "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": startup,
		"MCP_TOOL_TIMEOUT": call, "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": call,
	} {
		p.settings.Env[name] = strconv.FormatInt(limit.Milliseconds(), 10)
	}
	return p.addFile("--mcp-config", "claude-mcp.json", map[string]map[string]mcpServer{"mcpServers": p.servers})
}

// addPluginServers restores what --strict-mcp-config drops, under the tool names
// that the plugin's own skills and hooks expect.
func (p *plan) addPluginServers(id, dir string) error {
	servers, err := pluginServers(dir)
	if err != nil {
		return err
	}
	plugin, _, _ := strings.Cut(id, "@")
	data := p.account.path("plugins", "data", notInToolName().ReplaceAllString(id, "-"))
	expand := strings.NewReplacer("${CLAUDE_PLUGIN_ROOT}", dir, "${CLAUDE_PLUGIN_DATA}", data, "${CLAUDE_PROJECT_DIR}", p.req.Workspace).Replace
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		server := servers[name]
		for _, field := range []*string{&server.Command, &server.Cwd, &server.URL, &server.HeadersHelper} {
			*field = expand(*field)
		}
		for i, arg := range server.Args {
			server.Args[i] = expand(arg)
		}
		server.Env, server.Headers = p.byReference(server.Env, expand), p.byReference(server.Headers, expand)
		if server.Command != "" {
			server.Env["CLAUDE_PLUGIN_ROOT"], server.Env["CLAUDE_PLUGIN_DATA"] = dir, data
		}
		if err := p.addServer("plugin_"+plugin+"_"+name, server); err != nil {
			return err
		}
	}
	return nil
}

// byReference expands the values, and moves any secret written out in them to the environment.
func (p *plan) byReference(values map[string]string, expand func(string) string) map[string]string {
	safe := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := expand(values[name])
		if value != "" && secretName().MatchString(name) && !strings.Contains(value, "${") {
			variable := fmt.Sprintf("VIGIL_PLUGIN_SECRET_%d", len(p.Env))
			p.Env[variable], value = value, "${"+variable+"}"
		}
		safe[name] = value
	}
	return safe
}

// pluginServers reads .mcp.json and the manifest, whose mcpServers is a config,
// the path of one, or a list of either.
func pluginServers(dir string) (map[string]mcpServer, error) {
	var standard json.RawMessage
	var manifest struct {
		Servers json.RawMessage `json:"mcpServers"`
	}
	for _, err := range []error{
		readJSON(filepath.Join(dir, ".mcp.json"), &standard),
		readJSON(filepath.Join(dir, ".claude-plugin", "plugin.json"), &manifest),
	} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	var sources []json.RawMessage
	if json.Unmarshal(manifest.Servers, &sources) != nil {
		sources = []json.RawMessage{manifest.Servers}
	}
	servers := map[string]mcpServer{}
	for _, source := range slices.Insert(sources, 0, standard) {
		if source == nil {
			continue
		}
		var path string
		if json.Unmarshal(source, &path) == nil && path != "" {
			if err := readJSON(filepath.Join(dir, strings.TrimPrefix(path, "${CLAUDE_PLUGIN_ROOT}")), &source); err != nil {
				return nil, err
			}
		}
		var wrapped struct {
			Servers json.RawMessage `json:"mcpServers"`
		}
		if json.Unmarshal(source, &wrapped) == nil && wrapped.Servers != nil {
			source = wrapped.Servers
		}
		var found map[string]mcpServer
		if err := json.Unmarshal(source, &found); err != nil {
			return nil, err
		}
		maps.Copy(servers, found)
	}
	return servers, nil
}

func inToolName(server string) string { return notInToolName().ReplaceAllString(server, "_") }
