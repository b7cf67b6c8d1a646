package gemini

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/validate"
)

// plan is a launch being put together.
type plan struct {
	adapters.Launch
	req      adapters.Request
	home     string
	account  account
	settings cliSettings
}

func (adapter) Launch(req adapters.Request) (adapters.Launch, error) {
	p := newPlan(req)
	for _, step := range []func() error{p.chooseModel, p.signIn, p.addServers, p.grantTools, p.addHook, p.shadowEnvFile, p.writeSettings} {
		if err := step(); err != nil {
			return adapters.Launch{}, err
		}
	}
	return p.Launch, nil
}

func newPlan(req adapters.Request) *plan {
	// The home lasts one episode, and with it the CLI's memory, its transcripts
	// and any refreshed token.
	home := filepath.Join(req.Temp, "gemini")
	p := &plan{
		Launch: adapters.Launch{
			// The flag takes effect after settings are read. Its variable would load the workspace's.
			Args:  []string{"--output-format=stream-json", "--skip-trust"},
			Env:   map[string]string{"GEMINI_CLI_HOME": home, "GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_CLI_TRUST_WORKSPACE": "", "NO_BROWSER": "true"},
			Stdin: promptFor(req),
		},
		req: req, home: home, account: findAccount(req.Env),
	}
	s := &p.settings
	s.General.MaxAttempts = 2 // longer waits are vigil's, which can show and survive them
	// The built-in fallback chains bring ten attempts of their own, and switch models in silence.
	s.Experimental.OwnChains = true
	s.Models.Chains = map[string][]struct{}{"default": {}, "preview": {}, "auto-default": {}, "auto-preview": {}, "lite": {}}
	s.Billing.Overage = "never"
	s.Security.NoYolo = true
	s.Advanced.IgnoreLocalEnv = true
	s.Tools.Shell.InactivitySeconds = 2 * 60 * 60 // a quiet build is for vigil's watchdog to judge
	if req.AttachmentDir != "" {
		s.Context.Directories = []string{req.AttachmentDir}
	}
	p.withholdKeys()
	p.confine()
	if !req.Agent.Isolation.On {
		p.loadAccount()
	}
	return p
}

// withholdKeys keeps the API keys from commands and MCP servers. For commands the
// CLI's own redaction stays off: whatever it is told, it also drops GOPRIVATE,
// SSL_CERT_FILE, GIT_AUTHOR_NAME and the secrets that the user passed on purpose.
func (p *plan) withholdKeys() {
	keys := []string{geminiKey, vertexKey}
	if name := "GOOGLE_APPLICATION_CREDENTIALS"; p.account.signIn(p.req.Agent) == byVertex && !slices.Contains(p.req.Shared, name) {
		keys = append(keys, name)
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(p.req.Env)), func(name string) bool { return slices.Contains(keys, name) })
	p.settings.Security.Redaction = redaction{Allowed: others, Blocked: keys}
	// Commands come through bash -c. A bash script that stands in for the CLI, as a
	// version manager's shim does, reads this file too, and must pass the key on.
	p.Env["BASH_ENV"] = p.addFile("bash-env", []byte("case $- in *c*) unset "+strings.Join(keys, " ")+" BASH_ENV ;; esac\n"))
}

// loadAccount brings in the account's instructions and skills. Its servers,
// policies, hooks and extensions never come: each can grant power.
func (p *plan) loadAccount() {
	prefs := p.account.prefs
	p.settings.Skills.Enabled, p.settings.Skills.Disabled = prefs.Skills.Enabled == nil || *prefs.Skills.Enabled, prefs.Skills.Disabled
	p.settings.Context.FileName = prefs.Context.FileName
	names := make([]string, 1)
	if json.Unmarshal(prefs.Context.FileName, &names[0]) != nil {
		_ = json.Unmarshal(prefs.Context.FileName, &names) // it is one name or a list
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(names, "GEMINI.md")))) {
		if strings.EqualFold(filepath.Ext(name), ".md") && name == filepath.Base(name) {
			p.copy(".gemini/" + name)
		}
	}
	p.link(".gemini/skills")
	p.link(".agents/skills")
}

func (p *plan) addFile(name string, content []byte) (path string) {
	path = filepath.Join(p.home, name)
	p.Files = append(p.Files, adapters.File{Path: path, Content: content})
	return path
}

func (p *plan) link(name string) {
	if target, ok := p.account.find(name); ok {
		p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.home, name), LinkTo: target})
	}
}

// copy is for a file that the CLI lets the model edit.
func (p *plan) copy(name string) {
	if source, ok := p.account.find(name); ok {
		p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.home, name), CopyOf: source})
	}
}

var (
	efforts = []string{"minimal", "low", "medium", "high"}
	// budgets are the efforts in tokens, for the 2.5 models, which know no levels.
	budgets = map[string]int{"minimal": 512, "low": 2048, "medium": 8192, "high": 24576}
)

func (p *plan) chooseModel() error {
	model, effort := p.account.model(p.req.Agent, p.req.Model), p.req.Effort
	if err := cmp.Or(validate.Model(model, "gemini-2.5-pro"), validate.Effort(effort, "gemini", efforts)); err != nil {
		return err
	}
	if model != "" {
		p.Args = append(p.Args, "--model="+model)
	}
	if effort == "" {
		return nil
	}
	level := thinking{Level: strings.ToUpper(effort)}
	p.setThinking("chat-base-2.5", thinking{Budget: budgets[effort]})
	p.setThinking("chat-base-3", level)
	if strings.HasPrefix(model, "gemini-") && !strings.HasPrefix(model, "gemini-2") {
		p.setThinking(model, level) // it may be newer than the CLI, and in neither family
	}
	return nil
}

func (p *plan) setThinking(model string, how thinking) {
	var o override
	o.Match.Model, o.Config.Generate.Thinking = literal(model), how
	p.settings.Models.Overrides = append(p.settings.Models.Overrides, o)
}

func (p *plan) signIn() error {
	// With no way in, asking for a key makes the CLI name the variable to set.
	method := cmp.Or(p.account.signIn(p.req.Agent), byKey)
	p.settings.Security.Auth.Type = method
	// The CLI takes only storedVariables from the first file, and the second keeps
	// it from coming back for the rest.
	if p.account.envFile != "" {
		p.Files = append(p.Files, adapters.File{Path: filepath.Join(p.home, ".env"), LinkTo: p.account.envFile})
		p.addFile(".gemini/.env", []byte("\n"))
	}
	variable, usual := "GOOGLE_GEMINI_BASE_URL", []string{"generativelanguage.googleapis.com"}
	switch method {
	case byGoogle, byMachine:
		// A refresh replaces this link with a file. Google keeps the refresh token
		// valid, so the account's own login goes on working.
		p.link(googleLogin)
		p.Provider = []string{"cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com"}
		return nil
	case byVertex:
		regional := strings.TrimPrefix(p.account.variable("GOOGLE_CLOUD_LOCATION")+"-aiplatform.googleapis.com", "-")
		variable, usual = "GOOGLE_VERTEX_BASE_URL", []string{"aiplatform.googleapis.com", regional}
	default:
		p.link(keyStore)
	}
	base, source := p.req.Agent.BaseURL, "base_url"
	if base == "" {
		base, source = p.account.variable(variable), variable
	}
	if p.Env[variable], p.Provider = base, usual; base != "" {
		p.Provider = []string{base}
	}
	maps.Copy(p.Env, p.account.cloud(method).Grant(&p.Launch, p.req.Env, p.req.Temp))
	return validate.BaseURL(base, source)
}

func (p *plan) writeSettings() error {
	content, err := json.Marshal(p.settings)
	p.addFile(".gemini/settings.json", content)
	return err
}

const (
	escapeNote   = "\n\nNote: a backslash was put before every at-sign above, to keep this CLI from reading it as a file mention. Leave that backslash out."
	manifestNote = "\n\nNote: write_file and replace refuse build files such as go.mod, package.json and Makefile. Change those with run_shell_command."
)

func escape(prompt string) string { return strings.ReplaceAll(prompt, "@", `\@`) }

// promptFor adds its notes at the end, so that the prompt's first line stays first.
func promptFor(req adapters.Request) string {
	prompt := escape(req.Prompt)
	if prompt != req.Prompt {
		prompt += escapeNote
	}
	if req.Access == adapters.Edit {
		prompt += manifestNote
	}
	return prompt
}
