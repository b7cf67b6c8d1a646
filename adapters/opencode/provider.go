package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/text/match"
)

// customProvider is any endpoint that speaks OpenAI's chat completions.
const customProvider = "custom"

// providerKeys lists the providers whose keys are passed on unasked. The rest
// of the catalog works through a login, or the user's pass list.
var providerKeys = map[string][]string{
	customProvider:   {"OPENAI_API_KEY"},
	"alibaba":        {"DASHSCOPE_API_KEY"},
	"amazon-bedrock": {"AWS_BEARER_TOKEN_BEDROCK"},
	"anthropic":      {"ANTHROPIC_API_KEY"},
	"azure":          {"AZURE_API_KEY"},
	"cerebras":       {"CEREBRAS_API_KEY"},
	"deepinfra":      {"DEEPINFRA_API_KEY"},
	"deepseek":       {"DEEPSEEK_API_KEY"},
	"fireworks-ai":   {"FIREWORKS_API_KEY"},
	"google":         {"GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"},
	"groq":           {"GROQ_API_KEY"},
	"minimax":        {"MINIMAX_API_KEY"},
	"mistral":        {"MISTRAL_API_KEY"},
	"moonshotai":     {"MOONSHOT_API_KEY"},
	"openai":         {"OPENAI_API_KEY"},
	"opencode":       {"OPENCODE_API_KEY"},
	"openrouter":     {"OPENROUTER_API_KEY"},
	"togetherai":     {"TOGETHER_API_KEY"},
	"vercel":         {"AI_GATEWAY_API_KEY"},
	"xai":            {"XAI_API_KEY"},
	"zai":            {"ZHIPU_API_KEY"},
	"zhipuai":        {"ZHIPU_API_KEY"},
}

func allKeys() []string {
	keys := slices.Concat(slices.Collect(maps.Values(providerKeys))...)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// keysOf also knows a provider's plans and regions, such as zai-coding-plan.
func keysOf(provider string) []string {
	family, _, _ := strings.Cut(provider, "-")
	if keys, listed := providerKeys[provider]; listed {
		return keys
	}
	return providerKeys[family]
}

type providerConfig struct {
	Package string   `json:"npm,omitempty"`
	Env     []string `json:"env,omitempty"`
	Options struct {
		BaseURL string `json:"baseURL"`
	} `json:"options,omitzero"`
	Models map[string]modelConfig `json:"models"`
}

type modelConfig struct {
	modelFacts
	Variants map[string]variant `json:"variants,omitempty"`
}

type variant struct {
	Effort string `json:"reasoningEffort"`
}

var effortName = match.Regexp(`^\w[\w-]*$`)

func (p *plan) chooseModel() error {
	if effort := p.req.Effort; effort != "" {
		if !effortName().MatchString(effort) {
			return fmt.Errorf("effort %q is not the name of a variant; use one that the model has, such as low or high", effort)
		}
		p.Args = append(p.Args, "--variant="+effort)
	}
	preferred, err := p.account.preferences(p.req.Env)
	if err != nil {
		return err
	}
	secrets := preferred.Providers
	model := cmp.Or(p.req.Model, p.account.defaultModel(preferred))
	if p.req.Agent.BaseURL != "" {
		preferred = preferences{}
		model, err = p.useEndpoint()
	} else {
		err = p.keepToChosenProviders(model, preferred)
	}
	if err != nil {
		return err
	}
	// With no model anywhere the CLI picks one, by the keys that it finds.
	provider, name, _ := strings.Cut(model, "/")
	if model != "" {
		if provider == "" || name == "" || validate.Model(model, "") != nil {
			return fmt.Errorf("model %q is not of the form provider/model; `opencode models` lists them, or set base_url for an endpoint of your own", model)
		}
		p.Args = append(p.Args, "--model="+model)
		p.config.Enabled = &[]string{provider}
		if p.req.Agent.BaseURL == "" {
			p.describeModel(provider, name)
			maps.Copy(p.Env, cloudOf(provider, p.req.Env).Grant(&p.Launch, p.req.Env, p.req.Temp))
		}
	}
	entries := maps.Clone(preferred.Providers)
	maps.DeleteFunc(entries, func(id string, _ json.RawMessage) bool { return provider != "" && id != provider })
	if err := p.useProviders(entries); err != nil {
		return err
	}
	p.keys = slices.Concat(allKeys(), cloudOf(provider, p.req.Env).Keys)
	for _, entry := range secrets {
		p.keys = append(p.keys, slices.DeleteFunc(variablesOf(entry), func(name string) bool { return slices.Contains(p.req.Shared, name) })...)
	}
	p.withholdKeys(provider)
	p.reachProvider(provider)
	return cmp.Or(p.checkBilling(provider), p.shareLogins(provider))
}

// freeProvider is OpenCode's own, which it falls to with no key and no question.
const freeProvider = "opencode"

// keepToChosenProviders applies the account's and the project's restrictions. The project's
// choices are not followed, as an agent can edit them, so a run that would go elsewhere is refused.
func (p *plan) keepToChosenProviders(model string, own preferences) error {
	var files []string
	for _, dir := range slices.Backward(p.projectDirs()) {
		files = slices.Concat(files, configFiles(dir), configFiles(filepath.Join(dir, ".opencode")))
	}
	// An agent could have left anything there, such as a pipe.
	files = slices.DeleteFunc(files, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20
	})
	project, err := readPreferences(files...)
	if err != nil {
		return err
	}
	provider, _, _ := strings.Cut(model, "/")
	wanted, _, _ := strings.Cut(project.Model, "/")
	const fix = "copy the provider's entry into your own opencode.json, and set model under [agents.opencode]"
	switch {
	case model != "" && (!own.allows(provider) || !project.allows(provider)):
		return fmt.Errorf("OpenCode's disabled_providers or enabled_providers rules out the provider of %s; set model to one that it allows", model)
	case p.req.Model == "" && wanted != "" && wanted != provider:
		return fmt.Errorf("the project's opencode.json chooses %s, and a run does not load that file; %s", project.Model, fix)
	case model == "" && len(project.Providers) > 0, entryOf(project.Providers[provider]).Options.BaseURL != "" && own.Providers[provider] == nil:
		return errors.New("the project's opencode.json sets up a provider, and a run does not load that file; " + fix)
	case model != "":
		return nil
	}
	p.config.Disabled, p.config.Enabled = slices.Concat(own.Disabled, project.Disabled), cmp.Or(own.Enabled, project.Enabled)
	if enabled := p.config.Enabled; enabled != nil {
		p.config.Enabled = new(slices.DeleteFunc(slices.Clone(*enabled), func(id string) bool { return !project.allows(id) }))
	} else if p.account.stored()[freeProvider] == nil && own.Providers[freeProvider] == nil && p.req.Env["OPENCODE_API_KEY"] == "" {
		p.config.Disabled = append(p.config.Disabled, freeProvider)
	}
	return nil
}

// endpointModel splits a model that is to be served at a base URL. One that names no
// listed provider is sent whole to an OpenAI-compatible endpoint.
func endpointModel(model string) (provider, name string) {
	provider, name, prefixed := strings.Cut(model, "/")
	if _, listed := providerKeys[provider]; !listed || !prefixed {
		return customProvider, model
	}
	return provider, name
}

// useEndpoint points the model's provider at the base URL.
func (p *plan) useEndpoint() (model string, err error) {
	if err := validate.BaseURL(p.req.Agent.BaseURL, "base_url"); err != nil {
		return "", err
	}
	if p.req.Model == "" {
		return "", errors.New("base_url is set for opencode, but no model; set model to one that the endpoint serves")
	}
	provider, name := endpointModel(p.req.Model)
	// Naming the model admits one that the catalog lacks, and keeps the price of one that it has.
	entry := providerConfig{Models: map[string]modelConfig{name: {}}}
	entry.Options.BaseURL = p.req.Agent.BaseURL
	if provider == customProvider {
		entry.Package, entry.Env = "@ai-sdk/openai-compatible", providerKeys[customProvider]
		if effort := p.req.Effort; effort != "" {
			entry.Models[name] = modelConfig{Variants: map[string]variant{effort: {effort}}}
		}
	}
	p.config.Providers = map[string]providerConfig{provider: entry}
	return provider + "/" + name, nil
}

var relativeFile = match.Regexp(`\{file:([^/~}])`)

// useProviders hands over the account's own provider entries. They may hold a
// key, so they go in the environment and not in a file.
func (p *plan) useProviders(providers map[string]json.RawMessage) error {
	content, err := json.Marshal(preferences{Providers: providers})
	dir, _ := json.Marshal(filepath.ToSlash(p.account.config) + "/") // a string always encodes
	escaped := strings.ReplaceAll(string(dir[1:len(dir)-1]), "$", "$$")
	p.Env[providersVariable] = relativeFile().ReplaceAllString(string(content), "{file:"+escaped+"$1")
	return err
}

// withholdKeys blanks the keys of the providers that the episode does not use.
func (p *plan) withholdKeys(provider string) {
	for _, key := range p.keys {
		needed := provider == "" || slices.Contains(keysOf(provider), key) || slices.Contains(cloudOf(provider, p.req.Env).Keys, key) ||
			strings.Contains(p.Env[providersVariable], key) ||
			slices.ContainsFunc(p.req.MCP, func(server settings.MCPServer) bool { return slices.Contains(server.Pass, key) })
		if !needed && p.req.Env[key] != "" {
			p.Env[key] = ""
		}
	}
}

// checkBilling closes the gap that withholding variables leaves: a stored key.
func (p *plan) checkBilling(provider string) error {
	if p.req.Agent.Billing != settings.Subscription || (p.req.Agent.BaseURL == "" && p.account.stored()[provider].is("oauth")) {
		return nil
	}
	return errors.New(`billing is "subscription", but the model's provider has no subscription login; run ` +
		"`opencode auth login` and set model to one of that provider's, or remove the setting")
}

// modelFacts is the part of a catalog entry that cannot say where requests go.
type modelFacts struct {
	Reasoning  bool `json:"reasoning,omitempty"`
	Attachment bool `json:"attachment,omitempty"`
	Limit      *struct {
		Context int64 `json:"context"`
		Input   int64 `json:"input,omitempty"`
		Output  int64 `json:"output"`
	} `json:"limit,omitempty"`
	Cost *struct {
		prices
		Long *prices `json:"context_over_200k,omitempty"`
	} `json:"cost,omitempty"`
}

type prices struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}

// describeModel describes a model from the catalog that the account last fetched,
// which may be newer than the CLI's own. The CLI is not given that file: it also
// names endpoints and packages, and lies in a cache that commands can write.
func (p *plan) describeModel(provider, name string) {
	var catalog map[string]struct{ Models map[string]json.RawMessage }
	var facts modelFacts
	content, err := os.ReadFile(paths.Below(p.account.cache, "models.json"))
	if err == nil && json.Unmarshal(content, &catalog) == nil && json.Unmarshal(catalog[provider].Models[name], &facts) == nil {
		p.config.Providers = map[string]providerConfig{provider: {Models: map[string]modelConfig{name: {modelFacts: facts}}}}
	}
}
