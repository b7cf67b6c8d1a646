package dsh

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
)

var efforts = []string{"off", "low", "high", "max"}

// maxRetries rides out a blip. The CLI waits ten seconds at most for each, and
// leaves longer waits to vigil, which can show and survive them.
const maxRetries = 3

// plan is a launch being put together.
type plan struct {
	adapters.Launch
	req  adapters.Request
	rows []row
	// home is the DSH_HOME. It lasts one episode, because the CLI runs what it
	// finds there, and the next episode may have less access.
	home string
}

func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	base, err := endpoint(req.Agent, req.Env)
	if err := cmp.Or(err, vet(req), validate.BaseURL(base, "base_url")); err != nil {
		return adapters.Launch{}, err
	}
	p := &plan{req: req, home: filepath.Join(req.Temp, "dsh")}
	p.Env = map[string]string{"DSH_HOME": p.home}
	if base != "" {
		p.Env["DEEPSEEK_BASE_URL"] = strings.TrimRight(base, "/")
		p.Env["DEEPSEEK_SEARCH_BASE_URL"] = p.Env["DEEPSEEK_BASE_URL"] + "/anthropic/v1" // or a search would take the gateway's key to DeepSeek
	}
	p.Provider = []string{cmp.Or(base, "api.deepseek.com")}
	p.Log = "dsh/sessions/*/*/session*.jsonl" // A later version puts its format in the name.
	p.configure("headless-runner", runnerConfig{Task: req.Prompt})
	p.configure("session-persistence-jsonl", logConfig{Root: filepath.Join(p.home, "sessions"), Compression: "none"})
	p.configure("llm-deepseek", providerConfig{Effort: req.Effort, Retry: retryPolicy{Mode: "normal", MaxRetries: maxRetries}})
	if req.Model != "" {
		p.configure("agent-default-model", modelConfig{Provider: ownProvider, Model: req.Model})
	}
	p.disable("settings", "session-title-llm")
	p.useAccount()
	p.grantTools()
	if err := p.addServers(); err != nil {
		return adapters.Launch{}, err
	}

	patch, err := encodePatch(p.rows)
	path := filepath.Join(p.home, "episode.yml")
	p.Files = append(p.Files, adapters.File{Path: path, Content: patch})
	// The CLI insists on a task in its arguments, which the patch then replaces.
	p.Args = []string{"--profile", "headless", "--patch", path, "see-the-patch"}
	return p.Launch, err
}

func vet(req adapters.Request) error {
	switch isolation := req.Agent.Isolation; {
	case req.Agent.Billing == settings.Subscription:
		return errors.New(`billing is "subscription", but dsh is only ever paid for by API key; remove the setting`)
	case len(isolation.Plugins)+len(isolation.Skills) > 0:
		return errors.New("dsh cannot allow plugins or skills by name; remove the list, or move the skills into the workspace's .agents/skills")
	}
	return cmp.Or(validate.Hook(req.Hook), validate.Effort(req.Effort, "dsh", efforts))
}

func (p *plan) configure(id string, config any) { p.rows = append(p.rows, row{ID: id, Config: config}) }

func (p *plan) insert(plugin row) { p.rows = append(p.rows, row{Insert: []row{plugin}}) }

func (p *plan) disable(ids ...string) {
	for _, id := range ids {
		p.rows = append(p.rows, row{ID: id, Disabled: true})
	}
}

// useAccount takes the stored keys from the account's DSH_HOME and, unless
// isolated, its instructions and skills. Its settings and plugins never load.
func (p *plan) useAccount() {
	account := cmp.Or(accountHome(p.req.Env), p.home)
	p.configure("credentials", credentialsConfig{Home: account})
	dotenv := filepath.Join(account, ".env")
	if _, err := os.Stat(dotenv); err == nil {
		p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.home, ".env"), LinkTo: dotenv})
	}
	skills := skillsConfig{Home: p.home, AgentsHome: p.home}
	if p.Readable = []string{filepath.Join(account, ".credentials.yaml")}; !p.req.Agent.Isolation.On {
		skills = skillsConfig{Home: account}
		p.Readable = append(p.Readable, filepath.Join(account, "skills"), filepath.Join(account, "AGENTS.md"), paths.Below(reach.Home(p.req.Env), ".agents", "skills"))
	}
	p.configure("skill-filesystem", skills)
	p.configure("agent-instructions", instructionsConfig{Home: skills.Home, MaxBytes: 64 << 10})
}

func (adapter) Logins(env map[string]string) []string {
	home := accountHome(env)
	if home == "" {
		return nil
	}
	return []string{filepath.Join(home, ".credentials.yaml"), filepath.Join(home, ".env")}
}

func accountHome(env map[string]string) string {
	home, dir := reach.Home(env), cmp.Or(env["DSH_HOME"], "~/.dsh")
	rest, inHome := strings.CutPrefix(dir, "~/")
	switch {
	case !inHome:
		return dir
	case home == "":
		return ""
	}
	return filepath.Join(home, rest)
}
