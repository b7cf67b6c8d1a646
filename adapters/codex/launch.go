package codex

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/adapters/internal/validate"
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
	route   route
	config  config
}

func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	p := newPlan(req)
	for _, step := range []func() error{p.readAccount, p.chooseModel, p.declareProvider, p.addServers, p.addHook, p.writeConfig} {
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
	if p.route, err = chooseRoute(p.req.Agent, p.prefs, p.req.Env); err != nil {
		return err
	}
	if p.req.Agent.Isolation.On {
		p.prefs.Model, p.prefs.Effort = p.prefs.modelFor(p.req.Agent, p.route), ""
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

func (p *plan) addServers() error {
	p.config.Servers = map[string]mcpServer{}
	for _, declared := range p.req.MCP {
		// Without "approve", a call to a tool that has no read-only hint is refused.
		server := mcpServer{URL: declared.URL, Required: true, Approval: "approve", StartupSeconds: declared.StartupLimit().Seconds(), CallSeconds: declared.CallLimit().Seconds()}
		if declared.Command != "" {
			server.Command, server.Args, server.Env = declared.Command, declared.Args, declared.Env
			// Codex hands a server next to nothing unless told, not even a proxy.
			server.Pass = slices.DeleteFunc(slices.Sorted(maps.Keys(p.req.Env)), func(name string) bool {
				return slices.Contains(p.config.Shell.Exclude, name) && !slices.Contains(declared.Pass, name)
			})
		}
		p.config.Servers[declared.Name] = server
	}
	return nil
}

// writeConfig records no trust, which keeps a project's .codex directory from
// loading. To mark the project untrusted would drop its AGENTS.md as well.
func (p *plan) writeConfig() error {
	content, err := toml.Marshal(p.config)
	p.addFile(configFile, content)
	return err
}
