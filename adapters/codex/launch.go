package codex

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
)

const (
	// ownName names the provider and the sandbox profile.
	ownName    = "vigil"
	homeName   = "codex"
	configFile = "config.toml"
	// unreachableURL is a URL to which no request can be made.
	unreachableURL = "nowhere:"
)

var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

var featuresOff = []string{
	// These reach the web, start agents, or load code and servers that nobody declared.
	"apps", "plugins", "hooks", "tool_suggest", "skill_mcp_dependency_install",
	"browser_use", "computer_use", "image_generation", "goals", "sleep_tool",
	// Or one role could write into the context of the next.
	"memories",
	// A snapshot holds the key.
	"shell_snapshot",
	// Without a terminal a command's input is closed. What is typed there passes no hook.
	"unified_exec_tty",
	"unbounded_connection_retries",
}

// plan is a launch being put together.
type plan struct {
	adapters.Launch
	req     adapters.Request
	home    string
	account account
	prefs   preferences
	config  config
}

func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	p := newPlan(req)
	for _, step := range []func() error{p.readAccount, p.chooseModel, p.chooseProvider, p.addHook, p.writeConfig} {
		if err := step(); err != nil {
			return adapters.Launch{}, err
		}
	}
	return p.Launch, nil
}

func arguments(options ...string) []string {
	return slices.Concat([]string{"exec", "--json", "--skip-git-repo-check", "--ephemeral"}, options, []string{"-"})
}

func newPlan(req adapters.Request) *plan {
	// Not under Temp, where Codex will not set up its helper programs.
	home := filepath.Join(req.Home, homeName)
	p := &plan{
		Launch: adapters.Launch{
			Args:  arguments(),
			Env:   map[string]string{"CODEX_HOME": home},
			Stdin: req.Prompt,
			// Codex would load the variables, hooks, rules and instructions that an earlier episode left.
			Files: []adapters.File{{Path: home, Dir: true, Fresh: true}},
		},
		req: req, home: home, account: findAccount(req.Env),
		config: config{
			Provider: ownName, LoginStore: "file", Approvals: "never", WebSearch: "disabled",
			// A login shell would reset PATH and export whatever the profile holds.
			LoginShell: false,
			Features:   map[string]bool{},
			Shell:      shellEnvironment{Exclude: []string{codexKey, openAIKey}, Set: map[string]string{}},
		},
	}
	for _, name := range featuresOff {
		p.config.Features[name] = false
	}
	if req.Web {
		p.config.WebSearch = "live"
	}
	p.addServers()
	p.confine()
	p.denyRemoteWrites()
	return p
}

func (p *plan) addFile(name string, content []byte) {
	p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.home, name), Content: content})
}

func (p *plan) link(name string) {
	if target, ok := p.account.find(name); ok {
		p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.home, name), LinkTo: target})
	}
}

// readAccount brings in the account's instructions and skills, unless isolated.
// Its servers, rules, hooks and plugins never come: each can grant power.
func (p *plan) readAccount() (err error) {
	if p.prefs, err = p.account.preferences(); err != nil {
		return err
	}
	if p.req.Agent.Isolation.On {
		p.prefs.Model, p.prefs.Effort = "", ""
		return nil
	}
	p.config.Instructions, p.config.Skills.Listed = p.prefs.Instructions, true
	p.Readable = append(p.Readable, paths.Below(reach.Home(p.req.Env), ".agents", "skills"))
	p.link("AGENTS.md")
	p.link("AGENTS.override.md")
	if dir, ok := p.account.find("skills"); ok {
		// One by one, because Codex rewrites skills/.system.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				p.link(filepath.Join("skills", entry.Name()))
			}
		}
	}
	return nil
}

func (p *plan) chooseModel() error {
	p.config.Model, p.config.Effort = cmp.Or(p.req.Model, p.prefs.Model), p.req.Effort
	if p.req.Model == "" {
		// The account's effort was chosen for the account's model.
		p.config.Effort = cmp.Or(p.req.Effort, p.prefs.Effort)
	}
	return cmp.Or(validate.Model(p.req.Model, "gpt-5.5"), validate.Effort(p.req.Effort, "codex", efforts))
}

// chooseProvider declares a provider even for OpenAI itself, since the retries of
// the built-in one cannot be set.
func (p *plan) chooseProvider() error {
	login := chooseCredential(p.req.Agent, p.req.Env)
	base, err := p.endpoint(login)
	if err != nil {
		return err
	}
	p.Provider = []string{cmp.Or(base, "api.openai.com")}
	chosen := provider{
		Name: ownName, BaseURL: base, WireAPI: "responses", KeyVariable: login.variable,
		// Request retries obey any Retry-After in silence. Stream retries are announced,
		// so the decoder can let a dropped stream have them and give up on the rest.
		RequestRetries: 0, StreamRetries: 2,
		HeaderFromEnv: map[string]string{"OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT"},
	}
	if base == "" {
		chosen.Name = "OpenAI" // by this name Codex knows what the service supports
	}
	switch {
	case login.variable != "":
	case login.payer != "":
		chosen.UsesLogin = true
		if err := p.shareLogin(login); err != nil {
			return err
		}
	case base != "":
		// A local server may need no key.
	case p.prefs.LoginStore == "keyring" || p.prefs.LoginStore == "auto":
		return fmt.Errorf(`codex keeps its login in the keyring, where a run cannot find it; set cli_auth_credentials_store = "file" in %s and run "codex login", or set %s`,
			filepath.Join(p.account.dir, "config.toml"), openAIKey)
	default:
		// Codex then fails at once, and names the variable.
		chosen.KeyVariable = openAIKey
	}
	p.config.Providers = map[string]provider{ownName: chosen}
	return nil
}

// shareLogin gives a login that may be refreshed as a copy in the sandbox, since Codex renames a new file over it.
func (p *plan) shareLogin(login credential) error {
	if stored, _ := p.account.find(loginFile); p.req.Sandboxed && login.payer == settings.Subscription {
		p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.home, loginFile), LoginOf: stored})
	} else {
		p.link(loginFile)
	}
	if login.payer != settings.Subscription {
		return nil
	}
	p.Provider = append(p.Provider, "chatgpt.com", "auth.openai.com", p.req.Env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"])
	if p.prefs.ChatGPTURL != "" && !strings.HasPrefix(p.prefs.ChatGPTURL+"/", "https://chatgpt.com/") {
		return fmt.Errorf("a run does not follow chatgpt_base_url in %s; remove it, or set %s", filepath.Join(p.account.dir, configFile), codexKey)
	}
	return nil
}

// endpoint takes none from the account's config.toml, which an earlier episode may have written.
func (p *plan) endpoint(login credential) (string, error) {
	switch exported := p.req.Env["OPENAI_BASE_URL"]; {
	case p.req.Agent.BaseURL != "":
		return p.req.Agent.BaseURL, validate.BaseURL(p.req.Agent.BaseURL, "base_url")
	case exported != "" && (login.variable != "" || login.payer == ""):
		return exported, validate.BaseURL(exported, "OPENAI_BASE_URL")
	case cmp.Or(p.prefs.Provider, "openai") != "openai":
		// To go on would send the work, and that provider's key, to OpenAI.
		return "", fmt.Errorf("codex is set to use the provider %q, whose settings a run does not load; set base_url under [agents.codex], and put its key in %s",
			p.prefs.Provider, codexKey)
	case p.prefs.BaseURL != "":
		return "", fmt.Errorf("a run does not follow openai_base_url in %s; if you put it there, set base_url under [agents.codex] to the same",
			filepath.Join(p.account.dir, configFile))
	}
	return "", nil
}

func (p *plan) addServers() {
	p.config.Servers = map[string]mcpServer{}
	for _, declared := range p.req.MCP {
		// Without "approve", a call to a tool that has no read-only hint is refused.
		server := mcpServer{URL: declared.URL, Required: true, Approval: "approve"}
		if declared.Command != "" {
			server.Command, server.Args, server.Env = declared.Command, declared.Args, declared.Env
			// Codex hands a server next to nothing unless told, not even a proxy.
			server.Pass = slices.DeleteFunc(slices.Sorted(maps.Keys(p.req.Env)), func(name string) bool {
				return (name == codexKey || name == openAIKey) && !slices.Contains(declared.Pass, name)
			})
		}
		p.config.Servers[declared.Name] = server
	}
}

// writeConfig records no trust, which keeps a project's .codex directory from
// loading. To mark the project untrusted would drop its AGENTS.md as well.
func (p *plan) writeConfig() error {
	content, err := toml.Marshal(p.config)
	p.addFile(configFile, content)
	return err
}
