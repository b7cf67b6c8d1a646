package opencode

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/settings"
)

const (
	accountConfig = ".config/opencode/opencode.jsonc"
	accountLogins = ".local/share/opencode/auth.json"
)

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// launch also returns the text of the episode's configuration.
func launch(t *testing.T, req adapters.Request) (adapters.Launch, string) {
	t.Helper()
	l, err := New().Launch(req)
	if err != nil {
		t.Fatal(err)
	}
	at := slices.IndexFunc(l.Files, func(f adapters.File) bool { return f.Path == l.Env["OPENCODE_CONFIG"] })
	return l, string(l.Files[at].Content)
}

func TestModelEndpointAndKeys(t *testing.T) {
	const endpoint = "http://127.0.0.1:8000/v1"
	keys := []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "ZHIPU_API_KEY"}
	for name, c := range map[string]struct {
		model, baseURL, file, content string
		wantModel, wantConfig         string
		wantKeys                      []string
	}{
		"catalog":         {model: "anthropic/claude-x", wantModel: "anthropic/claude-x", wantKeys: keys[:1]},
		"a plan":          {model: "zai-coding-plan/glm", wantModel: "zai-coding-plan/glm", wantKeys: keys[2:]},
		"through a login": {model: "github-copilot/gpt", wantModel: "github-copilot/gpt"},
		"redirected": {
			model: "anthropic/claude-x", baseURL: endpoint, wantModel: "anthropic/claude-x", wantKeys: keys[:1],
			wantConfig: `"provider":{"anthropic":{"options":{"baseURL":"` + endpoint + `"},"models":{"claude-x":{}}}}`,
		},
		"a bare name":        {model: "m1", baseURL: endpoint, wantModel: "custom/m1", wantConfig: "openai-compatible", wantKeys: keys[1:2]},
		"an unknown prefix":  {model: "acme/m1", baseURL: endpoint, wantModel: "custom/acme/m1", wantConfig: `"acme/m1":{}`, wantKeys: keys[1:2]},
		"a shielded prefix":  {model: "custom/openai/oss", baseURL: endpoint, wantModel: "custom/openai/oss", wantConfig: `"openai/oss":{}`, wantKeys: keys[1:2]},
		"no model anywhere":  {wantKeys: keys},
		"the account's":      {file: accountConfig, content: "\ufeff" + `{/* " */ "model": "openai/a//b,]", // c` + "\n}", wantModel: "openai/a//b,]", wantKeys: keys[1:2]},
		"the last one used":  {file: ".local/state/opencode/model.json", content: `{"recent":[{"providerID":"zai","modelID":"glm"}]}`, wantModel: "zai/glm", wantKeys: keys[2:]},
		"a provider of mine": {model: "mine/m", file: accountConfig, content: `{"provider":{"mine":{"env":["ZHIPU_API_KEY"]},"x":{"env":["OPENAI_API_KEY"]}}}`, wantModel: "mine/m", wantKeys: keys[2:]},
	} {
		t.Run(name, func(t *testing.T) {
			req := conformance.Request(t)
			req.Model, req.Agent.BaseURL = c.model, c.baseURL
			for _, key := range keys {
				req.Env[key] = "secret"
			}
			if c.file != "" {
				write(t, req.Env["HOME"], c.file, c.content)
			}
			l, config := launch(t, req)
			if _, model, _ := strings.Cut(l.Args[len(l.Args)-1], "--model="); model != c.wantModel || !strings.Contains(config, c.wantConfig) {
				t.Errorf("got the model %q and the configuration %.300s", model, config)
			}
			maps.Copy(req.Env, l.Env)
			if got := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return req.Env[key] == "" }); !slices.Equal(got, c.wantKeys) {
				t.Errorf("the CLI gets the keys %q, want %q", got, c.wantKeys)
			}
		})
	}
}

func TestAKeyInTheAccountsProviderIsNotWrittenDown(t *testing.T) {
	req := conformance.Request(t)
	write(t, req.Env["HOME"], accountConfig, `{"model":"mine/m","provider":{"mine":{"options":{"apiKey":"sk-mine"}}},"mcp":{"stray":{}}}`)
	l, config := launch(t, req)
	if got := l.Env[providersVariable]; got != `{"provider":{"mine":{"options":{"apiKey":"sk-mine"}}}}` || strings.Contains(config, "sk-mine") {
		t.Errorf("got the variable %s and the configuration %.300s", got, config)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*adapters.Request){
		"hook":           func(r *adapters.Request) { r.Hook = &adapters.Hook{Argv: []string{"vigil"}} },
		"provider/model": func(r *adapters.Request) { r.Model = "sonnet" },
		"variant":        func(r *adapters.Request) { r.Effort = "very high" },
		"no model":       func(r *adapters.Request) { r.Agent.BaseURL = "http://127.0.0.1:8000" },
		"http or https":  func(r *adapters.Request) { r.Agent.BaseURL = "127.0.0.1:8000" },
		"credential":     func(r *adapters.Request) { r.Agent.BaseURL = "http://me:secret@127.0.0.1" },
		"by name":        func(r *adapters.Request) { r.Agent.Isolation.Skills = []string{"review"} },
		"rename":         func(r *adapters.Request) { r.MCP = []settings.MCPServer{{Name: "*", Command: "x"}} },
		"opencode.jsonc": func(r *adapters.Request) { write(t, r.Env["HOME"], accountConfig, "{") },
		"opencode auth logout": func(r *adapters.Request) {
			r.Hook = &adapters.Hook{Argv: []string{"ask"}, Loaded: []string{"loaded"}, Timeout: time.Minute}
			write(t, r.Env["HOME"], accountLogins, `{"x":5,"https://org.example":{"type":"wellknown","TYPE":"api"}}`)
		},
		"no subscription": func(r *adapters.Request) {
			r.Model, r.Agent.Billing = "groq/m", settings.Subscription
			write(t, r.Env["HOME"], accountLogins, `{"groq":{"type":"api"},"openai":{"type":"oauth"}}`)
		},
	} {
		req := conformance.Request(t)
		change(&req)
		if _, err := New().Launch(req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q in it", err, want)
		}
	}
}

func TestPayer(t *testing.T) {
	const oauth, both = `{"openai":{"type":"oauth"}}`, `{"openai":{"type":"oauth"},"groq":{"type":"api"}}`
	for _, c := range []struct {
		logins, key   string
		billing, want settings.Payer
	}{
		{},
		{key: "secret", want: settings.APIKey},
		{logins: oauth, want: settings.Subscription},
		{logins: oauth, key: "secret", want: settings.APIKey},
		{logins: both, want: settings.APIKey},
		{logins: both, billing: settings.Subscription, want: settings.Subscription},
	} {
		home := t.TempDir()
		write(t, home, accountLogins, c.logins)
		if got := New().Bill(settings.Agent{Billing: c.billing}, "", map[string]string{"HOME": home, "XAI_API_KEY": c.key}).Payer; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestPermissions(t *testing.T) {
	for access, want := range map[adapters.Access][2]bool{adapters.Read: {}, adapters.Shell: {true, false}, adapters.Edit: {true, true}} {
		req := conformance.Request(t)
		req.Access, req.Unconfined = access, true
		req.MCP = []settings.MCPServer{{Name: "external", URL: "http://127.0.0.1:8931/mcp"}}
		_, config := launch(t, req)
		if got := [2]bool{strings.Contains(config, `"bash":{"*":"allow",`), strings.Contains(config, `"edit":"allow"`)}; got != want {
			t.Errorf("access %d has a shell and edits: %v", access, got)
		}
		// The last rule to match wins.
		rest := config
		for _, rule := range []string{`"permission":{"*":"deny","external_*":"allow"`, `"external_directory":{"*":"allow"`, strconv.Quote(filepath.Join(req.Private[0], "*")) + `:"deny"`} {
			var found bool
			if _, rest, found = strings.Cut(rest, rule); !found {
				t.Fatalf("access %d: %s is missing or out of order in %s", access, rule, config)
			}
		}
	}
}

func TestAHomeUnderGitIsNotTheProject(t *testing.T) {
	req := conformance.Request(t)
	home := req.Env["HOME"]
	req.Workspace, req.Agent.Isolation.On = filepath.Join(home, "project", "part"), true
	for _, name := range []string{".git/HEAD", ".claude/skills/s/SKILL.md", "AGENTS.md", "project/CLAUDE.md", "project/part/x"} {
		write(t, home, name, "")
	}
	if _, config := launch(t, req); !strings.Contains(config, `"instructions":[`+strconv.Quote(filepath.Join(home, "project", "CLAUDE.md"))+`],"skills":{}`) {
		t.Errorf("got %s", config)
	}
}

func TestALoginIsACopyAndNeverReachesABaseURL(t *testing.T) {
	req := conformance.Request(t)
	write(t, req.Env["HOME"], accountLogins, `{"groq":{"type":"api"},"openai":{"type":"oauth"}}`)
	login := filepath.Join(req.Env["HOME"], accountLogins)
	for _, c := range []struct {
		model, base string
		given       bool
	}{{"openai/m", "", true}, {"groq/m", "http://gateway", true}, {"openai/m", "http://gateway", false}} {
		req.Model, req.Agent.BaseURL = c.model, c.base
		l, _ := launch(t, req)
		if copied := slices.ContainsFunc(l.Files, func(f adapters.File) bool { return f.LoginOf == login }); copied != c.given || slices.Contains(l.Reads(), login) {
			t.Errorf("%+v: the login is copied: %t, and %q can be read", c, copied, l.Reads())
		}
	}
	if logins := New().(adapters.LoginKeeper).Logins(req.Env); !slices.Contains(logins, login) {
		t.Errorf("the logins are %q", logins)
	}
}
