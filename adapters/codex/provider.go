package codex

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/reach"
	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/model/settings"
)

// defaultModel is the one that the tested version picks.
const defaultModel = "gpt-6.3-astra"

// userProvider is an entry of the account's model_providers.
type userProvider struct {
	provider
	Token   string            `toml:"experimental_bearer_token"`
	Headers map[string]string `toml:"http_headers"`
}

// builtIn is the providers that Codex knows by name, apart from OpenAI.
var builtIn = map[string]userProvider{
	"ollama":   {provider: provider{BaseURL: "http://localhost:11434/v1"}},
	"lmstudio": {provider: provider{BaseURL: "http://localhost:1234/v1"}},
}

// route is where an episode's requests go, and what signs them.
type route struct {
	// userProvider has no BaseURL for OpenAI itself, and UsesLogin for what is stored in auth.json.
	userProvider
	payer settings.Payer
	// source names the setting that gave the BaseURL.
	source string
	// custom marks a provider of the account's own.
	custom bool
}

// chooseRoute never sends a ChatGPT login to another server than OpenAI's.
func chooseRoute(agent settings.Agent, prefs preferences, env map[string]string) (route, error) {
	r, stored := route{source: "base_url"}, findAccount(env).login().payer()
	switch name := cmp.Or(prefs.Provider, "openai"); {
	case agent.BaseURL != "":
		r.BaseURL = agent.BaseURL
	case name != "openai":
		r.userProvider, r.source, r.custom = builtIn[name], "model_providers."+name+".base_url", true
		if own, ok := prefs.Providers[name]; ok {
			r.userProvider = own
		}
		if r.BaseURL == "" {
			return r, fmt.Errorf("codex is set to use the provider %q, which has no base_url in its config; set base_url under [agents.codex], and put its key in %s", name, codexKey)
		}
		if !r.UsesLogin {
			if r.KeyVariable != "" || r.Token != "" || r.Command != nil {
				r.payer = settings.APIKey
			}
			return r, nil
		}
	case prefs.BaseURL != "":
		r.BaseURL, r.source = prefs.BaseURL, "openai_base_url"
	}
	withheld := stored == settings.Subscription && r.BaseURL != ""
	if withheld || (stored == settings.Subscription && prefs.LoginMethod == "api") {
		stored = ""
	}
	r.signIn(agent, prefs, stored, env)
	if exported := env["OPENAI_BASE_URL"]; r.BaseURL == "" && exported != "" && !r.UsesLogin {
		r.BaseURL, r.source = exported, "OPENAI_BASE_URL"
	}
	if withheld && r.KeyVariable == "" && (r.source != "base_url" || agent.Billing == settings.Subscription) {
		return r, fmt.Errorf("a ChatGPT login is never sent to %s; put that server's key in %s, or remove the setting", r.source, codexKey)
	}
	return r, nil
}

// signIn follows Codex in putting CODEX_API_KEY first. OPENAI_API_KEY, which Codex ignores and many shells
// export for other tools, displaces a stored login only when the user asked for a key or for another endpoint.
func (r *route) signIn(agent settings.Agent, prefs preferences, stored settings.Payer, env map[string]string) {
	wantsKey := agent.BaseURL != "" || (agent.Billing == settings.APIKey && stored != settings.APIKey)
	r.KeyVariable, r.UsesLogin, r.payer = "", false, settings.APIKey
	switch mayUseKey := prefs.LoginMethod != "chatgpt" || agent.BaseURL != ""; {
	case mayUseKey && env[codexKey] != "":
		r.KeyVariable = codexKey
	case mayUseKey && env[openAIKey] != "" && (stored == "" || wantsKey):
		r.KeyVariable = openAIKey
	default:
		r.UsesLogin, r.payer = stored != "" || !mayUseKey, stored
	}
}

func (adapter) Bill(agent settings.Agent, model string, env map[string]string) adapters.Bill {
	// Launch reports both errors.
	prefs, _ := findAccount(env).preferences()
	r, _ := chooseRoute(agent, prefs, env)
	bill := adapters.Bill{Payer: r.payer, Model: cmp.Or(model, prefs.modelFor(agent, r), defaultModel), Endpoint: r.BaseURL}
	if r.custom {
		bill.Keys = r.variables()
	}
	return bill
}

// modelFor keeps even an isolated agent to the account's model where that goes with the account's provider.
func (p preferences) modelFor(agent settings.Agent, r route) string {
	if agent.Isolation.On && !r.custom {
		return ""
	}
	return p.Model
}

// variables names those that a provider takes its secrets from.
func (p provider) variables() []string {
	return slices.DeleteFunc(append(slices.Sorted(maps.Values(p.HeaderFromEnv)), p.KeyVariable), func(name string) bool { return name == "" })
}

// declareProvider does so even for OpenAI itself, since the retries of the built-in one cannot be set.
func (p *plan) declareProvider() error {
	r := p.route
	chosen := r.provider
	// Request retries obey any Retry-After in silence. Stream retries are announced.
	chosen.RequestRetries, chosen.StreamRetries = 0, 2
	chosen.Name, chosen.WireAPI = cmp.Or(chosen.Name, ownName), cmp.Or(chosen.WireAPI, "responses")
	p.Provider = []string{cmp.Or(r.BaseURL, "api.openai.com")}
	p.config.Workspace = p.prefs.Workspace
	if r.custom {
		p.keepSecretsOffDisk(&chosen)
	} else {
		chosen.HeaderFromEnv = map[string]string{"OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT"}
	}
	if r.BaseURL == "" {
		chosen.Name = "OpenAI" // by this name Codex knows what the service supports
	}
	err := validate.BaseURL(r.BaseURL, r.source)
	switch {
	case r.UsesLogin && r.payer != "":
		err = errors.Join(err, p.shareLogin())
	case chosen.KeyVariable != "" || r.BaseURL != "":
		// A local server may need no key.
	case p.prefs.LoginStore == "keyring" || p.prefs.LoginStore == "auto":
		return fmt.Errorf(`codex keeps its login in the keyring, where a run cannot find it; set cli_auth_credentials_store = "file" in %s and run "codex login", or set %s`,
			filepath.Join(p.account.dir, configFile), openAIKey)
	case !r.UsesLogin:
		// Codex then fails at once, and names the variable.
		chosen.KeyVariable = openAIKey
	}
	p.config.Providers = map[string]provider{ownName: chosen}
	return err
}

// keepSecretsOffDisk moves what the account's entry writes out into the environment, and keeps all of it from commands.
func (p *plan) keepSecretsOffDisk(chosen *provider) {
	chosen.HeaderFromEnv = maps.Collect(maps.All(chosen.HeaderFromEnv))
	for i, header := range slices.Sorted(maps.Keys(p.route.Headers)) {
		name := fmt.Sprintf("VIGIL_CODEX_HEADER_%d", i)
		chosen.HeaderFromEnv[header], p.Env[name] = name, p.route.Headers[header]
	}
	if chosen.KeyVariable == "" && p.route.Token != "" {
		chosen.KeyVariable = "VIGIL_CODEX_TOKEN"
		p.Env[chosen.KeyVariable] = p.route.Token
	}
	if command := chosen.Command; command != nil {
		p.Readable = append(p.Readable, reach.NamedFiles(reach.Home(p.req.Env), append([]string{command.Program}, command.Args...)...)...)
	}
	own := slices.DeleteFunc(chosen.variables(), func(name string) bool { return slices.Contains(p.req.Shared, name) })
	p.config.Shell.Exclude = append(p.config.Shell.Exclude, own...)
}

// shareLogin gives a login that may be refreshed as a copy, since Codex renames a new file over it.
func (p *plan) shareLogin() error {
	if p.route.payer != settings.Subscription {
		p.link(loginFile)
		return nil
	}
	p.Login, _ = p.account.find(loginFile)
	p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.home, loginFile), LoginOf: p.Login})
	p.Provider = append(p.Provider, "chatgpt.com", "auth.openai.com", p.req.Env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"])
	if p.prefs.ChatGPTURL != "" && !strings.HasPrefix(p.prefs.ChatGPTURL+"/", "https://chatgpt.com/") {
		return fmt.Errorf("a ChatGPT login is never sent to chatgpt_base_url in %s; remove it, or set %s", filepath.Join(p.account.dir, configFile), codexKey)
	}
	return nil
}
