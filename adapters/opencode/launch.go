package opencode

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/jshook"
	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/shell"
)

const (
	agentName         = "vigil"
	providersVariable = "OPENCODE_CONFIG_CONTENT"
)

//go:embed plugin.js
var pluginSource []byte

//go:embed shield.js
var shieldSource []byte

// config is the whole of the CLI's configuration for one episode.
type config struct {
	Schema       string                    `json:"$schema"`
	Providers    map[string]providerConfig `json:"provider,omitempty"`
	Disabled     []string                  `json:"disabled_providers,omitempty"`
	Enabled      *[]string                 `json:"enabled_providers,omitempty"`
	Permission   rules                     `json:"permission"`
	Agents       map[string]agentConfig    `json:"agent"`
	MCP          map[string]mcpServer      `json:"mcp,omitempty"`
	Instructions []string                  `json:"instructions,omitempty"`
	Skills       struct {
		Paths []string `json:"paths,omitempty"`
	} `json:"skills"`
	// Plugins holds pairs of an address and its options.
	Plugins [][2]any `json:"plugin"`
	Share   string   `json:"share"`
	// These stay off: they write to the workspace, or fetch and run programs.
	Snapshot  bool `json:"snapshot"`
	Formatter bool `json:"formatter"`
	LSP       bool `json:"lsp"`
}

type agentConfig struct {
	Mode       string `json:"mode"`
	Permission rules  `json:"permission"`
}

// pluginOptions is what plugin.js is told.
type pluginOptions struct {
	Servers []string `json:"servers"`
	// ShellEnv overrides variables for commands; nil unsets one.
	ShellEnv map[string]*string `json:"shellEnv"`
	Hook     *jshook.Options    `json:"hook,omitempty"`
	// Granted becomes the permission of the agent so named, once the hook is in force.
	Agent   string `json:"agent"`
	Granted rules  `json:"granted,omitempty"`
}

// plan is a launch being put together.
type plan struct {
	adapters.Launch
	req     adapters.Request
	account account
	config  config
	plugin  pluginOptions
	// keys names the variables that hold a provider's secrets.
	keys []string
	// dir stands in for the account's home, configuration and caches. It lasts one episode,
	// because the CLI runs what it finds there, and the next may have less access.
	dir string
}

func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	if err := validate.Hook(req.Hook); err != nil {
		return adapters.Launch{}, err
	}
	p := &plan{req: req, account: findAccount(req.Env), dir: filepath.Join(req.Temp, "opencode-home")}
	p.config = config{Schema: "https://opencode.ai/config.json", Share: "disabled"}
	p.Stdin = req.Prompt
	// Without a title, the CLI pays for a request to make one.
	p.Args = []string{"run", "--format=json", "--title=vigil", "--agent=" + agentName, "--dir=" + req.Workspace, "--print-logs", "--log-level=ERROR"}
	p.Env = map[string]string{
		"PWD":                              req.Workspace,
		"XDG_CONFIG_HOME":                  p.dir,
		"XDG_CACHE_HOME":                   filepath.Join(p.dir, "cache"),
		"XDG_DATA_HOME":                    filepath.Join(p.dir, "data"),
		"XDG_STATE_HOME":                   filepath.Join(p.dir, "state"),
		"OPENCODE_TEST_HOME":               p.dir, // nothing else keeps ~/.opencode out
		"OPENCODE_CONFIG":                  filepath.Join(p.dir, "episode.json"),
		"OPENCODE_CONFIG_DIR":              filepath.Join(p.dir, "opencode"),
		"OPENCODE_PURE":                    "false",
		"OPENCODE_DB":                      ":memory:", // the account's own history stays its own
		"OPENCODE_DISABLE_PROJECT_CONFIG":  "true",
		"OPENCODE_DISABLE_EXTERNAL_SKILLS": "true", // the search would climb into the account's home
		"OPENCODE_DISABLE_MODELS_FETCH":    "true",
		"OPENCODE_DISABLE_AUTOUPDATE":      "true",

		"OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS": "1800000", // 30 minutes
	}
	if req.OnWindows() {
		// Left to choose, the CLI might run a command in another language than the policy read it in.
		p.Env["SHELL"] = shell.FindPowerShell(req.Env)
	}
	for _, step := range []func() error{p.chooseModel, p.addInstructionsAndSkills, p.addServers} {
		if err := step(); err != nil {
			return adapters.Launch{}, err
		}
	}
	p.Readable = slices.Concat(p.Readable, p.config.Instructions, p.config.Skills.Paths)
	p.grantTools()
	p.addPlugin()

	encoded, err := json.Marshal(p.config)
	// The CLI would expand these in any string, such as an MCP server's argument.
	for _, word := range []string{"env:", "file:"} {
		encoded = bytes.ReplaceAll(encoded, []byte("{"+word), []byte(`\u007b`+word))
	}
	p.addFile(encoded, "episode.json")
	return p.Launch, err
}

func (p *plan) addFile(content []byte, elem ...string) string {
	path := paths.Below(p.dir, elem...)
	p.Files = append(p.Files, adapters.File{Path: path, Content: content})
	return path
}

func (p *plan) addPlugin() {
	options := &p.plugin
	options.Servers, options.ShellEnv = []string{}, map[string]*string{}
	options.Hook, options.Agent = jshook.For(p.req.Hook), agentName
	for name := range p.Env {
		if name != "PWD" {
			options.ShellEnv[name] = nil
		}
	}
	for _, key := range p.keys {
		options.ShellEnv[key] = nil
	}
	for _, server := range p.req.MCP {
		options.Servers = append(options.Servers, server.Name)
		for _, secret := range server.Pass {
			options.ShellEnv[secret] = nil
		}
	}
	// Git and Go keep their settings there too.
	for name := range usualDirs {
		if dir, set := p.req.Env[name]; set {
			options.ShellEnv[name] = new(cmp.Or(p.req.Overrides[name], dir))
		}
	}
	p.Files = append(p.Files, jshook.Module(p.dir))
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(p.addFile(pluginSource, "plugin.js"))}
	p.config.Plugins = [][2]any{{address.String(), options}}
	p.addFile(shieldSource, "opencode", "plugin", "shield.js")

	// With any plugin, the CLI first installs this package, unless it seems to be there.
	p.addFile([]byte(`{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`), "opencode", "package-lock.json")
	p.Files = append(p.Files, adapters.File{Path: paths.Below(p.dir, "opencode", "node_modules"), Dir: true})
}
