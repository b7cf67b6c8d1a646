package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"strconv"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/validate"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/release"
)

const defaultBaseURL = "https://api.anthropic.com"

var efforts = []string{"low", "medium", "high", "xhigh", "max"}

// cliSettings is the file given to --settings, which beats the user's.
// One wrongly typed value makes the CLI drop all of it in silence.
type cliSettings struct {
	Env              map[string]string        `json:"env"`
	APIKeyHelper     *string                  `json:"apiKeyHelper,omitempty"`
	DisableAllHooks  *bool                    `json:"disableAllHooks,omitempty"`
	Hooks            map[string][]hookMatcher `json:"hooks,omitempty"`
	ClaudeMdExcludes []string                 `json:"claudeMdExcludes,omitempty"`
	// NoSkillShell stops the commands in a skill's text, which no hook is asked about.
	NoSkillShell bool `json:"disableSkillShellExecution,omitempty"`
	Permissions  struct {
		Ask []string `json:"ask"`
	} `json:"permissions,omitzero"`
	Sandbox sandboxSettings `json:"sandbox,omitzero"`
	providerSettings
}

// providerSettings is the keys of the user's settings that say how the provider is reached, and what of it may be used.
type providerSettings struct {
	AWSRefresh      string            `json:"awsAuthRefresh,omitempty"`
	AWSExport       string            `json:"awsCredentialExport,omitempty"`
	GoogleRefresh   string            `json:"gcpAuthRefresh,omitempty"`
	LoginMethod     string            `json:"forceLoginMethod,omitempty"`
	Organization    json.RawMessage   `json:"forceLoginOrgUUID,omitempty"`
	AvailableModels []string          `json:"availableModels,omitempty"`
	ModelOverrides  map[string]string `json:"modelOverrides,omitempty"`
}

// plan is a launch being put together.
type plan struct {
	adapters.Launch
	req      adapters.Request
	account  account
	settings cliSettings
	servers  map[string]mcpServer
	// readable lists the directories outside the workspace that hold skills.
	readable []string
	// denied holds the account's and the workspace's own deny rules.
	denied []string
}

func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	p := &plan{
		Launch: adapters.Launch{
			Args: []string{
				"-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits",
				"--no-session-persistence", "--strict-mcp-config",
			},
			Env:   map[string]string{},
			Stdin: req.Prompt,
		},
		req:     req,
		account: findAccount(req.Env),
		servers: map[string]mcpServer{},
		settings: cliSettings{Env: map[string]string{
			"CLAUDE_CODE_MAX_RETRIES":                  "2", // longer waits are vigil's, which can show and survive them
			"CLAUDE_CODE_NO_MODEL_FALLBACK":            "1",
			"CLAUDE_CODE_DISABLE_FILE_MENTIONS":        "1",
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS":     "1",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
			"CLAUDE_CODE_DISABLE_AUTO_MEMORY":          "1",       // or the executor could write into the auditor's context
			"BASH_DEFAULT_TIMEOUT_MS":                  "1800000", // 30 minutes
			"BASH_MAX_TIMEOUT_MS":                      "7200000",
		}},
	}
	for _, step := range []func() error{p.chooseModel, p.pinEndpoint, p.isolate, p.replaceProjectConfig, p.addHook, p.addServers} {
		if err := step(); err != nil {
			return adapters.Launch{}, err
		}
	}
	p.keepMentionsAsText()
	p.standInForAccount()
	p.reachClouds()
	p.limitSpending()
	p.grantTools()
	maps.Copy(p.Env, p.settings.Env)
	p.confine()
	err := p.addFile("--settings", "claude-settings.json", p.settings)
	return p.Launch, err
}

func (p *plan) addFile(flag, name string, content any) error {
	encoded, err := json.Marshal(content)
	if err != nil {
		return err
	}
	path := filepath.Join(p.req.Temp, name)
	p.Files = append(p.Files, adapters.File{Path: path, Content: encoded})
	p.Args = append(p.Args, flag, path)
	return nil
}

func (p *plan) chooseModel() error {
	// Of a bad effort the CLI would only warn, and run all night at its default.
	if err := cmp.Or(validate.Model(p.req.Model, "sonnet"), validate.Effort(p.req.Effort, "claude", efforts)); err != nil {
		return err
	}
	if p.req.Model != "" {
		p.Args = append(p.Args, "--model", p.req.Model)
	}
	if effort := p.req.Effort; effort != "" {
		p.Args = append(p.Args, "--effort", effort)
		p.settings.Env["CLAUDE_CODE_EFFORT_LEVEL"] = effort // the variable beats the flag
	}
	return nil
}

// pinEndpoint pins the default too, so that no other settings can have the key sent elsewhere.
func (p *plan) pinEndpoint() error {
	source := "ANTHROPIC_BASE_URL"
	if p.req.Agent.BaseURL != "" {
		source = "base_url"
	}
	base := cmp.Or(p.req.Agent.BaseURL, p.account.ownBaseURL())
	p.settings.Env["ANTHROPIC_BASE_URL"] = base
	p.Provider = p.account.providerHosts(base)
	if p.account.refreshesLogin(p.req.Agent) {
		p.Login = p.account.path(loginFile)
	}
	if p.account.withholdsLogin(p.req.Agent) {
		if p.req.Agent.Billing == settings.Subscription {
			return errors.New(`billing is "subscription", and a login is never sent to base_url; remove one of the two, or set ANTHROPIC_BASE_URL for Claude Code itself if that server is meant to have it`)
		}
		// Any token beats a login, and a server that needs none takes any.
		p.settings.Env["ANTHROPIC_AUTH_TOKEN"], p.settings.Env["CLAUDE_CODE_OAUTH_TOKEN"] = "none", ""
	}
	return validate.BaseURL(base, source)
}

func (p *plan) limitSpending() {
	if p.req.MaxCostUSD > 0 {
		p.Args = append(p.Args, "--max-budget-usd", strconv.FormatFloat(p.req.MaxCostUSD, 'f', -1, 64))
	}
	// Withholding keys from the environment is not enough: a settings file can supply one.
	if p.req.Agent.Billing == settings.Subscription {
		p.settings.APIKeyHelper = new("")
		for _, name := range keyVariables {
			p.settings.Env[name] = ""
		}
	}
}

// keepMentionsAsText is for versions that have no switch against attaching the file that an
// @path names. They look for one only in a message's last block.
func (p *plan) keepMentionsAsText() {
	if version := p.req.Agent.Version; version == "" || !release.Older(version, "2.1.322") {
		return
	}
	prompt, _ := json.Marshal(p.req.Prompt) // Text always encodes.
	p.Args = append(p.Args, "--input-format", "stream-json")
	p.Stdin = `{"type":"user","message":{"role":"user","content":[{"type":"text","text":` + string(prompt) + `},{"type":"text","text":"Begin."}]}}` + "\n"
}
