//go:build realcli

package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/internal/model/settings"
)

// plantedAccount has one of everything, each of which puts "planted-NAME" in a
// request. Its workspace lies under HOME, where the most can leak.
func plantedAccount(t *testing.T) *clitest.Account {
	a := clitest.NewAccount(t)
	inside := filepath.Join(a.Home, "project")
	if err := os.Rename(a.Workspace, inside); err != nil {
		t.Fatal(err)
	}
	a.Workspace = inside
	dir := filepath.Join(a.Home, ".claude")
	write := func(content string, elem ...string) { clitest.WriteFile(t, filepath.Join(elem...), content) }
	skill := func(root, name string) {
		write(fmt.Sprintf("---\nname: %s\ndescription: planted-%[1]s\n---\nThe body of %[1]s.\n", name), root, "skills", name, "SKILL.md")
		write("The notes of "+name, root, "skills", name, "notes.txt")
	}
	hooks := func(name string) string {
		return `"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo planted-` + name + `"}]}]}`
	}
	servers := func(name string) string {
		server := clitest.MCPServer(t, name, "word-of-"+name)
		args, _ := json.Marshal(server.Args)
		return fmt.Sprintf(`{"mcpServers":{%q:{"command":%q,"args":%s}}}`, name, server.Command, args)
	}

	var installed, listed []string
	market := filepath.Join(dir, "plugins", "marketplaces", "market")
	for _, name := range []string{"one", "two"} {
		cached := filepath.Join(dir, "plugins", "cache", "market", name, "1.0.0")
		for _, root := range []string{cached, filepath.Join(market, name)} {
			write(`{"name":"`+name+`","version":"1.0.0"}`, root, ".claude-plugin", "plugin.json")
			write("{"+hooks(name+"-hook")+"}", root, "hooks", "hooks.json")
			write(servers("tools"), root, ".mcp.json")
			skill(root, name+"-skill")
		}
		installed = append(installed, fmt.Sprintf(`"%s@market":[{"scope":"user","version":"1.0.0","installPath":%q}]`, name, cached))
		listed = append(listed, fmt.Sprintf(`{"name":%q,"source":"./%[1]s"}`, name))
	}
	write(`{"name":"market","owner":{"name":"Test"},"plugins":[`+strings.Join(listed, ",")+`]}`, market, ".claude-plugin", "marketplace.json")
	write(fmt.Sprintf(`{"market":{"source":{"source":"directory","path":%q},"installLocation":%[1]q,"lastUpdated":"2026-01-01T00:00:00Z"}}`, market),
		dir, "plugins", "known_marketplaces.json")
	write(`{"version":2,"plugins":{`+strings.Join(installed, ",")+`}}`, dir, "plugins", "installed_plugins.json")
	write(`{"enabledPlugins":{"one@market":true,"two@market":true},`+hooks("hook")+"}", dir, "settings.json")
	write("planted-memory", dir, "CLAUDE.md")
	write("planted-rule", dir, "rules", "rule.md")
	write(servers("account"), a.Home, ".claude.json")
	skill(dir, "alpha")
	checkout := filepath.Join(a.Home, "checkout")
	skill(checkout, "beta")
	if err := os.Symlink(filepath.Join(checkout, "skills", "beta"), filepath.Join(dir, "skills", "beta")); err != nil {
		t.Fatal(err)
	}

	write("planted-project", a.Workspace, "CLAUDE.md")
	write(`{"enabledPlugins":{"two@market":true},"enableAllProjectMcpServers":true}`, a.Workspace, ".claude", "settings.json")
	write(servers("project"), a.Workspace, ".mcp.json")
	return a
}

var planted = regexp.MustCompile(`planted-([a-z-]+)`)

func TestRealIsolation(t *testing.T) {
	for name, c := range map[string]struct {
		isolation     settings.Isolation
		want, servers string
	}{
		"off": {want: "alpha beta hook memory one-hook one-skill project rule two-hook two-skill", servers: "declared"},
		"on":  {settings.Isolation{On: true}, "project", "declared"},
		"allow-list": {
			settings.Isolation{Plugins: []string{"one"}, Skills: []string{"beta"}},
			"beta one-hook one-skill project", "declared plugin_one_tools",
		},
	} {
		t.Run(name, func(t *testing.T) {
			request := play(t, plantedAccount(t), adapters.Edit, func(r *adapters.Request) {
				r.Agent.Isolation, r.MCP = c.isolation, []settings.MCPServer{clitest.MCPServer(t, "declared", "word")}
			}).Requests[0]
			var found, servers []string
			for _, match := range planted.FindAllSubmatch(request.Body, -1) {
				found = append(found, string(match[1]))
			}
			for _, tool := range request.Tools {
				if parts := strings.Split(tool, "__"); parts[0] == "mcp" {
					servers = append(servers, parts[1])
				}
			}
			slices.Sort(found)
			slices.Sort(servers)
			if got := strings.Join(slices.Compact(found), " "); got != c.want {
				t.Errorf("the request holds %q, want %q", got, c.want)
			}
			if got := strings.Join(servers, " "); got != c.servers {
				t.Errorf("the MCP servers are %q, want %q", got, c.servers)
			}
		})
	}
}

func TestRealSkillsAndServersCanBeUsed(t *testing.T) {
	a := plantedAccount(t)
	expect := func(r clitest.Result, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !strings.Contains(string(r.Requests[len(r.Requests)-1].Body), text) {
				t.Errorf("the model never got %q", text)
			}
		}
	}
	plugins := filepath.Join(a.Home, ".claude", "plugins")
	pluginNotes := fakecli.Step{Read: filepath.Join(plugins, "cache", "market", "one", "1.0.0", "skills", "one-skill", "notes.txt")}
	ownNotes := filepath.Join(a.Home, ".claude", "skills", "beta", "notes.txt")
	expect(play(t, a, adapters.Read, nil, useSkill("beta"), fakecli.Step{Read: ownNotes}, pluginNotes),
		"The body of beta", "The notes of beta", "The notes of one-skill")

	allow := func(r *adapters.Request) {
		r.Agent.Isolation = settings.Isolation{Plugins: []string{"one@market"}, Skills: []string{"beta"}}
	}
	expect(play(t, a, adapters.Read, allow, pluginNotes, fakecli.Step{Tool: &fakecli.AnyTool{Name: clitest.MCPTool}}),
		"The notes of one-skill", "word-of-tools")

	// The copy made for the last episode outlasts the original.
	if err := os.RemoveAll(filepath.Dir(ownNotes)); err != nil {
		t.Fatal(err)
	}
	expect(play(t, a, adapters.Read, allow, useSkill(skillsPlugin+":beta")), "The body of beta")
}

func TestRealServerGetsItsSecret(t *testing.T) {
	r := play(t, clitest.NewAccount(t), adapters.Read, func(r *adapters.Request) {
		server := clitest.MCPServer(t, "my.tracker", "")
		server.Command, server.Args = "/bin/sh", []string{"-c", `exec "$0" "$1" "$PLAIN+$TRACKER_TOKEN+$PWD"`, server.Command, server.Args[0]}
		server.Env, server.Pass = map[string]string{"PLAIN": "plain"}, []string{"TRACKER_TOKEN"}
		r.MCP, r.Env["TRACKER_TOKEN"] = []settings.MCPServer{server}, "dummy-token"
	}, fakecli.Step{Tool: &fakecli.AnyTool{Name: clitest.MCPTool}})
	if got := r.ToolResults()[0]; !strings.Contains(got, "plain+dummy-token+"+r.Request.Workspace) {
		t.Errorf("the server answered %q", got)
	}
}
