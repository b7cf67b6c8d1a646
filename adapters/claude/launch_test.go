package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/settings"
)

func mustLaunch(t *testing.T, req adapters.Request) adapters.Launch {
	t.Helper()
	launch, err := New().Launch(req)
	if err != nil {
		t.Fatal(err)
	}
	return launch
}

// values gives the words that follow each use of a flag.
func values(launch adapters.Launch, flag string) (found []string) {
	current := ""
	for _, arg := range launch.Args {
		if strings.HasPrefix(arg, "-") {
			current = arg
		} else if current == flag {
			found = append(found, arg)
		}
	}
	return found
}

func fileFor[T any](t *testing.T, launch adapters.Launch, flag string) (content T) {
	t.Helper()
	i := slices.IndexFunc(launch.Files, func(f adapters.File) bool { return slices.Contains(values(launch, flag), f.Path) })
	if i < 0 {
		t.Fatalf("%s names no file of the launch", flag)
	}
	if err := json.Unmarshal(launch.Files[i].Content, &content); err != nil {
		t.Fatal(err)
	}
	return content
}

// plant writes a file in the account's HOME and returns its path.
func plant(t *testing.T, req adapters.Request, name, content string) string {
	t.Helper()
	path := filepath.Join(req.Env["HOME"], name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// install registers empty plugins, each in the directory of its id under HOME.
func install(t *testing.T, req adapters.Request, ids ...string) {
	t.Helper()
	var entries []string
	for _, id := range ids {
		dir := filepath.Dir(plant(t, req, id+"/README.md", ""))
		entries = append(entries, fmt.Sprintf(`%q:[{"projectPath":"/elsewhere","installPath":"/gone"},{"installPath":%q}]`, id, dir))
	}
	plant(t, req, ".claude/plugins/installed_plugins.json", `{"version":2,"plugins":{`+strings.Join(entries, ",")+`}}`)
}

func TestEveryAccessLevelIsHeld(t *testing.T) {
	for access, tools := range map[adapters.Access]string{
		adapters.Read:  "Read,Glob,Grep,Skill",
		adapters.Shell: "Read,Glob,Grep,Skill,Bash",
		adapters.Edit:  "Read,Glob,Grep,Skill,Bash,Edit,Write,NotebookEdit",
	} {
		req := conformance.Request(t)
		req.Access, req.Private = access, []string{"/my state, (1)/"}
		launch := mustLaunch(t, req)
		if got := values(launch, "--tools"); !slices.Equal(got, []string{tools}) {
			t.Errorf("access %d has the tools %q", access, got)
		}
		if slices.Contains(values(launch, "--allowedTools"), "Bash") != (access != adapters.Read) {
			t.Errorf("access %d allows %q", access, values(launch, "--allowedTools"))
		}
		for _, rule := range []string{"Bash(git push:*)", "Bash(gh pr merge:*)", "Read(//my state, ?1?/**)", "Edit(//my state, ?1?/**)"} {
			if !slices.Contains(values(launch, "--disallowedTools"), rule) {
				t.Errorf("access %d does not deny %s", access, rule)
			}
		}
		if !slices.Contains(launch.Args, "--strict-mcp-config") || slices.Contains(launch.Args, "--setting-sources") {
			t.Errorf("access %d has the arguments %q", access, launch.Args)
		}
	}
}

func TestTheEndpointIsAlwaysPinned(t *testing.T) {
	req := conformance.Request(t)
	expect := func(want string) {
		t.Helper()
		launch := mustLaunch(t, req)
		if got := fileFor[cliSettings](t, launch, "--settings").Env["ANTHROPIC_BASE_URL"]; got != want || launch.Env["ANTHROPIC_BASE_URL"] != want {
			t.Errorf("pinned %q, want %q", got, want)
		}
	}
	expect(defaultBaseURL)
	req.Env["ANTHROPIC_BASE_URL"] = "https://shell.example"
	expect("https://shell.example")
	plant(t, req, ".claude/settings.json", `{"env":{"ANTHROPIC_BASE_URL":"https://user.example","MAX_THINKING_TOKENS":5}}`)
	expect("https://user.example")
	req.Agent.BaseURL = "https://vigil.example"
	expect("https://vigil.example")
}

func TestSmallAmountsAreNotRoundedToNothing(t *testing.T) {
	req := conformance.Request(t)
	req.MaxCostUSD, req.Hook = 1e-7, &adapters.Hook{Argv: []string{"/a b/hook"}, Loaded: []string{"/loaded"}, Timeout: time.Millisecond}
	launch := mustLaunch(t, req)
	if got := values(launch, "--max-budget-usd"); !slices.Equal(got, []string{"0.0000001"}) {
		t.Errorf("the budget is %q", got)
	}
	want := hookCommand{Type: "command", Command: "/a b/hook", Args: []string{}, Timeout: 1, OnFailure: "block"}
	if got := fileFor[cliSettings](t, launch, "--settings").Hooks["PreToolUse"][0].Hooks[0]; !reflect.DeepEqual(got, want) {
		t.Errorf("the hook is %+v", got)
	}
}

func TestRefusalsNameTheFix(t *testing.T) {
	plugins := func(names ...string) func(*adapters.Request) {
		return func(r *adapters.Request) { r.Agent.Isolation.Plugins = names }
	}
	skills := func(names ...string) func(*adapters.Request) {
		return func(r *adapters.Request) { r.Agent.Isolation.Skills = names }
	}
	for _, c := range []struct {
		set  func(*adapters.Request)
		says string
	}{
		{func(r *adapters.Request) { r.Effort = "huge" }, "low, medium, high"},
		{func(r *adapters.Request) { r.Model = "-x" }, `like "sonnet"`},
		{func(r *adapters.Request) { r.Agent.BaseURL = "localhost:80" }, "base_url is not an http"},
		{func(r *adapters.Request) { r.Env["ANTHROPIC_BASE_URL"] = "https://me:hunter2@proxy.example" }, "export that"},
		{func(r *adapters.Request) { r.MCP = []settings.MCPServer{{Name: "a.b"}, {Name: "a_b"}} }, "rename one"},
		{plugins("twin"), "twin@east or twin@west"},
		{plugins("twin@east", "twin@west"), "keep one"},
		{plugins("twi"), "choose from: broken@east, gone@east, twin@east, twin@west"},
		{plugins("gone"), "claude plugin install gone@east"},
		{plugins("broken"), ".mcp.json"},
		{plugins(""), "omit the key or write []"},
		{plugins("../twin"), "is a path"},
		{skills(""), "omit the key or write []"},
		{skills(".."), "is a path"},
		{skills(`a\b`), "is a path"},
		{skills("revue"), "choose from: review"},
	} {
		req := conformance.Request(t)
		install(t, req, "twin@east", "twin@west", "gone@east", "broken@east")
		plant(t, req, "broken@east/.mcp.json", "{")
		plant(t, req, ".claude/skills/review/SKILL.md", "")
		if err := os.RemoveAll(filepath.Join(req.Env["HOME"], "gone@east")); err != nil {
			t.Fatal(err)
		}
		c.set(&req)
		if _, err := New().Launch(req); err == nil || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want it to say %q", err, c.says)
		}
	}
}

func TestNamingASkillIsolatesAndCopies(t *testing.T) {
	req := conformance.Request(t)
	source := filepath.Dir(plant(t, req, "other/skills/review/SKILL.md", ""))
	plant(t, req, "other/settings.json", `{"apiKeyHelper":"echo hunter2","env":{"ANTHROPIC_AUTH_TOKEN":"hunter2","UNRELATED":"x"}}`)
	req.Env["CLAUDE_CONFIG_DIR"] = filepath.Join(req.Env["HOME"], "other")
	req.Agent.Isolation.Skills = []string{"review", "review"}
	launch := mustLaunch(t, req)

	if got := values(launch, "--setting-sources"); !slices.Equal(got, []string{"project"}) {
		t.Errorf("the setting sources are %q", got)
	}
	var copies []adapters.File
	for _, file := range launch.Files {
		if file.CopyOf != "" {
			copies = append(copies, file)
		}
		if strings.Contains(string(file.Content), "hunter2") {
			t.Errorf("%s holds the login", file.Path)
		}
	}
	plugin := values(launch, "--plugin-dir")[0]
	if want := []adapters.File{{Path: filepath.Join(req.Home, "skills", "review"), CopyOf: source}}; !reflect.DeepEqual(copies, want) || filepath.Dir(plugin) != req.Temp {
		t.Errorf("the copies are %+v", copies)
	}
	if launch.Env["ANTHROPIC_AUTH_TOKEN"] != "hunter2" || launch.Env["UNRELATED"] != "" {
		t.Errorf("the environment is %v", launch.Env)
	}
}

func TestIsolationHoldsWhenTheWorkspaceIsHome(t *testing.T) {
	req := conformance.Request(t)
	req.Workspace, req.Agent.Isolation.On = req.Env["HOME"], true
	if got := values(mustLaunch(t, req), "--setting-sources"); !slices.Equal(got, []string{""}) {
		t.Errorf("the setting sources are %q", got)
	}
}

func TestPluginServersInEveryForm(t *testing.T) {
	const flat = `{"db":{"command":"${CLAUDE_PLUGIN_ROOT}/serve","env":{"DB_TOKEN":"hunter2"}}}`
	const wrapped, manifest = `{"mcpServers":` + flat + `}`, ".claude-plugin/plugin.json"
	for name, files := range map[string]map[string]string{
		"flat":    {".mcp.json": flat},
		"wrapped": {".mcp.json": wrapped, manifest: `{"name":"demo"}`},
		"inline":  {manifest: wrapped},
		"a path":  {manifest: `{"mcpServers":"./servers.json"}`, "servers.json": wrapped},
		"a list":  {manifest: `{"mcpServers":["${CLAUDE_PLUGIN_ROOT}/servers.json"]}`, "servers.json": flat},
	} {
		t.Run(name, func(t *testing.T) {
			req := conformance.Request(t)
			install(t, req, "demo@east", "other@east")
			plant(t, req, "other@east/.mcp.json", flat)
			for path, content := range files {
				plant(t, req, "demo@east/"+path, content)
			}
			req.Agent.Isolation.Plugins = []string{"demo", "demo@east"}
			req.MCP = []settings.MCPServer{{Name: "docs", URL: "https://docs.example/mcp"}}
			launch := mustLaunch(t, req)

			dir := filepath.Join(req.Env["HOME"], "demo@east")
			servers := fileFor[map[string]map[string]mcpServer](t, launch, "--mcp-config")["mcpServers"]
			db := servers["plugin_demo_db"]
			if len(servers) != 2 || servers["docs"].Type != "http" || !slices.Contains(db.Args, dir+"/serve") || !slices.Equal(values(launch, "--plugin-dir"), []string{dir}) {
				t.Errorf("the servers are %+v, and the arguments %q", servers, launch.Args)
			}
			if launch.Env[strings.Trim(db.Env["DB_TOKEN"], "${}")] != "hunter2" {
				t.Errorf("the token is written as %q", db.Env["DB_TOKEN"])
			}
		})
	}
}

func TestPayer(t *testing.T) {
	const credentials, login = ".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"x"}}`
	for name, c := range map[string]struct {
		variable, value, file, content string
		want                           settings.Payer
	}{
		"nothing":             {},
		"a damaged login":     {file: credentials, content: "{"},
		"a login":             {file: credentials, content: login, want: settings.Subscription},
		"a keychain login":    {file: ".claude.json", content: `{"oauthAccount":{"billingType":"stripe_subscription"}}`, want: settings.Subscription},
		"a Console login":     {file: ".claude.json", content: `{"primaryApiKey":"x"}`, want: settings.APIKey},
		"a token":             {variable: "CLAUDE_CODE_OAUTH_TOKEN", value: "x", want: settings.Subscription},
		"a key and a login":   {"ANTHROPIC_API_KEY", "x", credentials, login, settings.APIKey},
		"a cloud and a login": {"CLAUDE_CODE_USE_BEDROCK", "1", credentials, login, settings.APIKey},
		"a cloud left off":    {"CLAUDE_CODE_USE_VERTEX", "0", credentials, login, settings.Subscription},
		"a key helper":        {"CLAUDE_CODE_OAUTH_TOKEN", "x", ".claude/settings.json", `{"apiKeyHelper":"get-key"}`, settings.APIKey},
	} {
		req := conformance.Request(t)
		req.Env[c.variable] = c.value
		if c.file != "" {
			plant(t, req, c.file, c.content)
		}
		if got := New().Bill(req.Agent, "", req.Env).Payer; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
