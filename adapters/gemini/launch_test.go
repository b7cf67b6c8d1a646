package gemini

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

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

func plant(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func launched(t *testing.T, req adapters.Request) (launch adapters.Launch, s cliSettings) {
	t.Helper()
	launch, err := New().Launch(req)
	must(t, err)
	for _, file := range launch.Files {
		if filepath.Base(file.Path) == "settings.json" {
			must(t, json.Unmarshal(file.Content, &s))
		}
	}
	return launch, s
}

func TestWhoPays(t *testing.T) {
	for name, c := range map[string]struct {
		selected, stored string
		login, exported  bool
		agent            settings.Agent
		payer            settings.Payer
		method           string
	}{
		"nothing":                  {method: byKey},
		"an exported key":          {exported: true, payer: settings.APIKey, method: byKey},
		"a stored key":             {stored: "export GEMINI_API_KEY='k'", payer: settings.APIKey, method: byKey},
		"a key in the keychain":    {selected: byKey, login: true, payer: settings.APIKey, method: byKey},
		"a login":                  {login: true, payer: settings.Subscription, method: byGoogle},
		"a subscriber's stray key": {selected: byGoogle, login: true, exported: true, payer: settings.Subscription, method: byGoogle},
		"a login that is gone":     {selected: byGoogle, method: byKey},
		"a key is asked for":       {selected: byGoogle, login: true, exported: true, agent: settings.Agent{Billing: settings.APIKey}, payer: settings.APIKey, method: byKey},
		"a gateway":                {selected: byGoogle, login: true, exported: true, agent: settings.Agent{BaseURL: "http://h"}, payer: settings.APIKey, method: byKey},
		"a login is asked for":     {selected: byKey, stored: "GEMINI_API_KEY=k", login: true, agent: settings.Agent{Billing: settings.Subscription}, payer: settings.Subscription, method: byGoogle},
		"Vertex":                   {stored: "GOOGLE_GENAI_USE_VERTEXAI=true", payer: settings.APIKey, method: byVertex},
	} {
		req := conformance.Request(t)
		req.Agent, req.Agent.Isolation.On = c.agent, true
		home := req.Env["HOME"]
		plant(t, home, ".gemini/settings.json", `{"url": "http://x", // a comment`+"\n"+`"security": {"auth": {/* another */ "selectedType": "`+c.selected+`"}}}`)
		plant(t, home, ".gemini/.env", c.stored)
		if c.login {
			plant(t, home, googleLogin, "{}")
		}
		if c.exported {
			req.Env[geminiKey] = "k"
		}
		launch, s := launched(t, req)
		linked := slices.ContainsFunc(launch.Files, func(f adapters.File) bool { return f.LinkTo == filepath.Join(home, googleLogin) })
		if payer := New().Bill(req.Agent, "", req.Env).Payer; payer != c.payer || s.Security.Auth.Type != c.method || linked != (c.method == byGoogle) {
			t.Errorf("%s: %q pays, by %s; the login is linked: %t", name, payer, s.Security.Auth.Type, linked)
		}
	}
}

func TestToolsAndNotesFollowAccess(t *testing.T) {
	for _, access := range []adapters.Access{adapters.Read, adapters.Shell, adapters.Edit} {
		req := conformance.Request(t)
		req.Access, req.Unconfined = access, true
		launch, s := launched(t, req)
		edits := access == adapters.Edit
		if slices.Contains(s.Tools.Core, shellTool) != (access >= adapters.Shell) || slices.Contains(s.Tools.Core, "write_file") != edits {
			t.Errorf("access %d has the tools %q", access, s.Tools.Core)
		}
		if note, ok := strings.CutPrefix(launch.Stdin, req.Prompt); !ok || strings.Contains(note, "go.mod") != edits {
			t.Errorf("access %d gets the prompt %q", access, launch.Stdin)
		}
	}
}

func TestEnvFileAboveTheWorkspaceIsShadowed(t *testing.T) {
	req := conformance.Request(t)
	plant(t, req.Env["HOME"], ".gemini/.env", "GEMINI_API_KEY=mine\n")
	plant(t, filepath.Dir(req.Workspace), ".gemini/.env",
		"\ufeffexport CODE_ASSIST_ENDPOINT = x\rGEMINI_SANDBOX: x\u2028HTTPS_PROXY\u00a0\n=x\nHOME=x\nGEMINI_CLI_HOME=x\nGEMINI_API_KEY=theirs\n")
	launch, _ := launched(t, req)
	for name, want := range map[string]bool{"CODE_ASSIST_ENDPOINT": true, "GEMINI_SANDBOX": true, "HTTPS_PROXY": true, "HOME": false, "GEMINI_CLI_HOME": false, geminiKey: false} {
		if value, set := launch.Env[name]; (set && value == "") != want {
			t.Errorf("%s is %q (set: %t)", name, value, set)
		}
	}
}

func TestLogins(t *testing.T) {
	home := t.TempDir()
	for content, listed := range map[string]bool{"PORT=1": false, "GEMINI_API_KEY=k": true} {
		plant(t, home, ".env", content)
		got := New().(adapters.LoginKeeper).Logins(map[string]string{"HOME": home, "GEMINI_CLI_HOME": ostest.Abs("/opt/gemini")})
		if slices.Contains(got, filepath.Join(home, ".env")) != listed ||
			!slices.Contains(got, filepath.Join(home, googleLogin)) || !slices.Contains(got, ostest.Abs("/opt/gemini/"+keyStore)) {
			t.Errorf("with %s, got %q", content, got)
		}
	}
}

func TestMention(t *testing.T) {
	p := plan{req: adapters.Request{Env: map[string]string{"HOME": "/home/me"}}}
	pattern := regexp.MustCompile(p.mention("/home/me/.state (x)/runs"))
	for command, want := range map[string]bool{
		"ls /home/me/.state (x)/runs":      true,
		"cat ~/.state (x)/runs/a":          true,
		`cat "${HOME}"/.state (x)/runs/a`:  true,
		`type ~\.state (x)\runs\a`:         ostest.Windows,
		"ls /home/me/.state (x)/runs-mine": false,
		"ls /home/me/.state (x)/work":      false,
	} {
		encoded, err := json.Marshal(command)
		must(t, err)
		if pattern.Match(encoded) != want {
			t.Errorf("whether %q is denied is %t", command, !want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*adapters.Request){
		"needs a program":    func(r *adapters.Request) { r.Hook = &adapters.Hook{Argv: []string{"x"}} },
		"use one of":         func(r *adapters.Request) { r.Effort = "xhigh" },
		"holds a credential": func(r *adapters.Request) { r.Agent.BaseURL = "https://u:p@h" },
		"rename one":         func(r *adapters.Request) { r.MCP = []settings.MCPServer{{Name: "a_b"}, {Name: "a-b"}} },
		"not a regular file": func(r *adapters.Request) { plant(t, r.Workspace, ".gemini/.env/x", "") },
		"over 256 KB":        func(r *adapters.Request) { plant(t, r.Workspace, ".gemini/.env", strings.Repeat("#", maxSmallFile+1)) },
	} {
		req := conformance.Request(t)
		change(&req)
		if _, err := New().Launch(req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
