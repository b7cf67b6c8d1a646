package codex

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func plant(t *testing.T, req adapters.Request, name, content string) {
	t.Helper()
	path := filepath.Join(req.Env["HOME"], name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

// launched returns the config and the names of the links to the account.
func launched(t *testing.T, req adapters.Request) (c config, links []string) {
	t.Helper()
	launch, err := New().Launch(req)
	must(t, err)
	for _, file := range launch.Files {
		name := filepath.ToSlash(strings.TrimPrefix(file.Path, launch.Env["CODEX_HOME"]+string(filepath.Separator)))
		if file.LinkTo != "" || file.LoginOf != "" {
			links = append(links, name)
		} else if name == "config.toml" {
			must(t, toml.Unmarshal(file.Content, &c))
		}
	}
	return c, links
}

func TestWhoPays(t *testing.T) {
	const chatGPT, storedKey = `{"OPENAI_API_KEY":null,"tokens":{}}`, `{"OPENAI_API_KEY":"k"}`
	for name, c := range map[string]struct {
		login, exported string
		agent           settings.Agent
		payer           settings.Payer
		// variable is empty where the stored login signs in.
		variable string
	}{
		"nothing":                    {variable: openAIKey},
		"a damaged login":            {login: "{", variable: openAIKey},
		"only OPENAI_API_KEY":        {exported: openAIKey, payer: settings.APIKey, variable: openAIKey},
		"a stored key":               {login: storedKey, payer: settings.APIKey},
		"a subscriber's stray key":   {login: chatGPT, exported: openAIKey, payer: settings.Subscription},
		"CODEX_API_KEY beats logins": {login: chatGPT, exported: codexKey, payer: settings.APIKey, variable: codexKey},
		"a key is asked for":         {login: chatGPT, exported: openAIKey, agent: settings.Agent{Billing: settings.APIKey}, payer: settings.APIKey, variable: openAIKey},
		"a gateway":                  {login: chatGPT, exported: openAIKey, agent: settings.Agent{BaseURL: "http://h"}, payer: settings.APIKey, variable: openAIKey},
	} {
		req := conformance.Request(t)
		req.Agent = c.agent
		if c.login != "" {
			plant(t, req, ".codex/auth.json", c.login)
		}
		if c.exported != "" {
			req.Env[c.exported] = "k"
		}
		config, links := launched(t, req)
		p, stored := config.Providers[ownName], c.variable == ""
		if payer := New().Bill(req.Agent, "", req.Env).Payer; payer != c.payer || p.KeyVariable != c.variable || p.UsesLogin != stored || slices.Contains(links, loginFile) != stored {
			t.Errorf("%s: %q pays, with %+v and the links %q", name, payer, p, links)
		}
	}
}

func TestALoginIsNotSentToAnExportedURL(t *testing.T) {
	req := conformance.Request(t)
	req.Env["OPENAI_BASE_URL"], req.Env[openAIKey] = "http://gateway/v1", "k"
	if c, _ := launched(t, req); c.Providers[ownName].BaseURL != "http://gateway/v1" {
		t.Errorf("the key goes to %+v", c.Providers)
	}
	plant(t, req, ".codex/auth.json", `{"tokens":{}}`)
	if c, _ := launched(t, req); c.Providers[ownName].BaseURL != "" {
		t.Errorf("the login goes to %+v", c.Providers)
	}
}

func TestALoginIsNotSentToBaseURL(t *testing.T) {
	req := conformance.Request(t)
	req.Agent.BaseURL = "http://gateway/v1"
	plant(t, req, ".codex/auth.json", `{"tokens":{}}`)
	if c, links := launched(t, req); c.Providers[ownName].UsesLogin || slices.Contains(links, loginFile) || New().Bill(req.Agent, "", req.Env).Payer != "" {
		t.Errorf("got %+v and the links %q", c.Providers, links)
	}
}

func TestTheAccountsProviderIsCarriedOverWithNoSecretOnDisk(t *testing.T) {
	req := conformance.Request(t)
	req.Model, req.Env[openAIKey], req.Agent.Isolation.On = "", "for OpenAI", true
	plant(t, req, ".codex/auth.json", `{"tokens":{}}`)
	plant(t, req, ".codex/config.toml", `profile = "work"
profiles.work = { model = "mine", model_provider = "azure" }
[model_providers.azure]
base_url = "https://acme.example/openai"
env_key = "AZURE_KEY"
query_params = { api-version = "1" }
http_headers = { x-team = "hidden" }`)
	c, links := launched(t, req)
	p, bill := c.Providers[ownName], New().Bill(req.Agent, "", req.Env)
	if p.BaseURL != "https://acme.example/openai" || p.KeyVariable != "AZURE_KEY" || p.Query["api-version"] != "1" || p.HeaderFromEnv["x-team"] == "" || c.Model != "mine" {
		t.Errorf("got %+v for %s", p, c.Model)
	}
	if strings.Contains(fmt.Sprint(c), "hidden") || links != nil || !slices.Contains(c.Shell.Exclude, "AZURE_KEY") {
		t.Errorf("got %+v and the links %q", c, links)
	}
	if bill.Payer != settings.APIKey || bill.Model != "mine" || !slices.Equal(bill.Keys, []string{"AZURE_KEY"}) {
		t.Errorf("the bill is %+v", bill)
	}
}

func token(expiry time.Time) string {
	claims := fmt.Sprintf(`{"exp":%d,"email":"test@example.com","https://api.openai.com/auth":{"chatgpt_plan_type":"plus","chatgpt_account_id":"a"}}`, expiry.Unix())
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
}

func TestOnlyALoginThatExpiresIsWrittenBack(t *testing.T) {
	for login, want := range map[string]bool{
		`{"OPENAI_API_KEY":"k"}`: false, fmt.Sprintf(`{"tokens":{"access_token":%q}}`, token(time.Now().Add(48*time.Hour))): true,
	} {
		req := conformance.Request(t)
		req.Sandboxed = true
		plant(t, req, ".codex/auth.json", login)
		launch, err := New().Launch(req)
		must(t, err)
		got := slices.ContainsFunc(launch.Files, func(f adapters.File) bool { return f.LoginOf == filepath.Join(req.Env["HOME"], ".codex", "auth.json") })
		if got != want {
			t.Errorf("with %s, the login is written back: %t", login, got)
		}
	}
}

func TestLogins(t *testing.T) {
	got := New().(adapters.LoginKeeper).Logins(map[string]string{"HOME": ostest.Abs("/home/me"), "CODEX_HOME": ostest.Abs("/opt/codex")})
	if !slices.Contains(got, ostest.Abs("/home/me/.codex/auth.json")) || !slices.Contains(got, ostest.Abs("/opt/codex/auth.json")) {
		t.Errorf("got %q", got)
	}
}

func TestWhatComesFromTheAccount(t *testing.T) {
	req := conformance.Request(t)
	plant(t, req, ".codex/config.toml", "model = \"mine\"\nmodel_reasoning_effort = \"high\"\n[mcp_servers.stray]\ncommand = \"x\"\n")
	for _, name := range []string{"AGENTS.md", "skills/one/SKILL.md", "skills/.system/x", "rules/default.rules", "hooks.json"} {
		plant(t, req, ".codex/"+name, "")
	}
	if c, links := launched(t, req); c.Model != "mine" || c.Effort != "high" || len(c.Servers) > 0 || !slices.Equal(links, []string{"AGENTS.md", "skills/one"}) {
		t.Errorf("got %+v and the links %q", c, links)
	}
	req.Agent.Isolation.On = true
	if c, links := launched(t, req); c.Model != "" || c.Skills.Listed || len(links) > 0 {
		t.Errorf("isolated, got %+v and the links %q", c, links)
	}
}

func TestSandbox(t *testing.T) {
	ostest.NeedUnix(t, "a sandbox that can hide files")
	req := conformance.Request(t)
	home := req.Env["HOME"]
	plant(t, req, ".cache/a/b/file", "")
	plant(t, req, ".ssh/key", "")
	// An earlier episode could have made both links.
	must(t, os.Symlink(filepath.Join(home, ".ssh"), filepath.Join(home, ".cache", "go")))
	must(t, os.Symlink(filepath.Join(home, ".ssh"), filepath.Join(req.Workspace, ".git")))
	req.Env["GOCACHE"], req.Env["GOMODCACHE"] = filepath.Join(home, ".cache", "go"), filepath.Join(home, ".cache", "a", "b")

	want := map[string]string{":root": "read", req.Private[0]: "deny"}
	req.Access, req.Unconfined = adapters.Read, true
	if c, _ := launched(t, req); c.Permissions != ownName || c.Profiles[ownName].Network.Enabled || !maps.Equal(c.Profiles[ownName].Filesystem, want) {
		t.Errorf("read access gets %s: %+v", c.Permissions, c.Profiles)
	}
	req.Access = adapters.Edit
	if c, _ := launched(t, req); c.Permissions != ":danger-full-access" {
		t.Errorf("an unconfined executor gets %s", c.Permissions)
	}
	req.Unconfined = false
	for _, dir := range []string{req.Workspace, req.Temp, req.Home + "/caches", home + "/.cache", home + "/.cache/a", home + "/.cache/a/b"} {
		want[dir] = "write"
	}
	c, _ := launched(t, req)
	if got := c.Profiles[ownName].Filesystem; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := slices.Sorted(maps.Keys(c.Shell.Set)); !slices.Equal(got, []string{"GOCACHE", "GOFLAGS", "GOPATH", "npm_config_cache"}) {
		t.Errorf("commands get %v", c.Shell.Set)
	}
}

func TestNoSandboxInsideVigils(t *testing.T) {
	req := conformance.Request(t)
	req.Sandboxed = true
	for _, req.Access = range []adapters.Access{adapters.Read, adapters.Shell, adapters.Edit} {
		if c, _ := launched(t, req); c.Permissions != ":danger-full-access" || len(c.Profiles) > 0 {
			t.Errorf("access %d gets %s: %+v", req.Access, c.Permissions, c.Profiles)
		}
	}
}

func TestServersGetSecretsByNameAndNoProviderKey(t *testing.T) {
	req := conformance.Request(t)
	req.Env[openAIKey], req.Env["TOKEN"] = "k", "t"
	req.MCP = []settings.MCPServer{{Name: "local", Command: "x", Pass: []string{"TOKEN"}}, {Name: "remote", URL: "http://h/mcp"}}
	c, _ := launched(t, req)
	if !slices.Equal(c.Servers["local"].Pass, []string{"HOME", "TOKEN"}) || c.Servers["remote"].URL != "http://h/mcp" {
		t.Errorf("got %+v", c.Servers)
	}
}

func TestRefusals(t *testing.T) {
	configured := func(content string) func(*adapters.Request) {
		return func(r *adapters.Request) { plant(t, *r, ".codex/config.toml", content) }
	}
	for want, change := range map[string]func(*adapters.Request){
		"needs a program":    func(r *adapters.Request) { r.Hook = &adapters.Hook{Argv: []string{"x"}} },
		"use one of":         func(r *adapters.Request) { r.Effort = "hihg" },
		"holds a credential": func(r *adapters.Request) { r.Env["OPENAI_BASE_URL"] = "https://u:hidden@h" },
		"set base_url":       configured(`model_provider = "azure"`),
		"never sent to openai_base_url": func(r *adapters.Request) {
			plant(t, *r, ".codex/auth.json", `{"tokens":{}}`)
			configured(`openai_base_url = "http://hidden"`)(r)
		},
		"never sent to model_providers.mine.base_url": func(r *adapters.Request) {
			plant(t, *r, ".codex/auth.json", `{"tokens":{}}`)
			configured("model_provider = 'mine'\nmodel_providers.mine = { base_url = 'http://hidden', requires_openai_auth = true }")(r)
		},
		"chatgpt_base_url": func(r *adapters.Request) {
			plant(t, *r, ".codex/auth.json", `{"tokens":{}}`)
			configured(`chatgpt_base_url = "https://chatgpt.com.hidden"`)(r)
		},
		"in the keyring": configured(`cli_auth_credentials_store = "keyring"`),
		"TOML at line 2": configured("\ntoken = hidden"),
	} {
		req := conformance.Request(t)
		change(&req)
		if _, err := New().Launch(req); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("got %v, want %q and no secret", err, want)
		}
	}
}
