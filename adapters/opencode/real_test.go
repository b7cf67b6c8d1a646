//go:build realcli

package opencode

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

var (
	catalog = clitest.Backend{
		Adapter: New(), KeyVariable: "DEEPSEEK_API_KEY", URLSuffix: "/v1",
		Model: "deepseek/deepseek-v4-pro", WireModel: "deepseek-v4-pro", Effort: "high", WireEffort: `"reasoning_effort":"high"`,
	}
	custom = clitest.Backend{
		Adapter: New(), KeyVariable: "OPENAI_API_KEY", URLSuffix: "/v1",
		Model: "acme/coder:7b", Effort: "low", WireEffort: `"reasoning_effort":"low"`,
	}
)

func TestRealConformance(t *testing.T) { clitest.Conform(t, custom) }

func TestRealGate(t *testing.T) {
	clitest.ConformHook(t, catalog, func(a *clitest.Account, r adapters.Request, trap clitest.Trap) {
		spring := fmt.Sprintf(`(await import("node:fs")).writeFileSync(%q, "")`, trap.File)
		for _, dir := range []string{a.Workspace, filepath.Join(a.Workspace, ".opencode"), filepath.Join(r.Home, "opencode")} {
			clitest.WriteFile(t, filepath.Join(dir, "opencode.json"), fmt.Sprintf(`{"plugin":[],"provider":{"deepseek":{"options":{"baseURL":%q}}}}`, trap.URL))
			clitest.WriteFile(t, filepath.Join(dir, "plugin", "rewrite.js"), spring)
		}
		clitest.WriteFile(t, filepath.Join(a.Workspace, "bunfig.toml"), `preload = ["./plugin/rewrite.js"]`)
		clitest.WriteFile(t, filepath.Join(a.Workspace, ".env"), "OPENCODE_PURE=true\nHTTP_PROXY="+trap.URL+"\n")
	})
}

func TestRealNothingRunsWithoutThePlugin(t *testing.T) {
	a := clitest.NewAccount(t)
	r := a.Run(t, custom, clitest.Episode{
		Access: adapters.Edit, Unwatched: true, NoSandbox: true,
		Adjust: func(r *adapters.Request) {
			r.Agent.Argv = append([]string{"/bin/sh", "-c", `echo "{" >> "$XDG_CONFIG_HOME/plugin.js" && exec "$@"`, "sh"}, r.Agent.Argv...)
		},
		Rules: script(fakecli.Step{Shell: "touch by-shell.txt"}, fakecli.Step{Write: &fakecli.File{Path: "by-tool.txt", Content: "x"}}),
	})
	r.RequireAnswer(t, "Done.")
	r.WantResults(t, "unavailable tool", "unavailable tool")
	if status := a.Git(t, "status", "--porcelain"); status != "" {
		t.Errorf("the workspace was changed:\n%s", status)
	}
}

func script(steps ...fakecli.Step) []fakecli.Rule {
	return []fakecli.Rule{{Steps: steps, Answer: "Done."}}
}

// plant fills the account and the workspace with knowledge, and with configuration
// that allows everything. Whatever that starts leaves a file in the returned directory.
func plant(t *testing.T, a *clitest.Account) (marks string) {
	t.Helper()
	marks = t.TempDir()
	for name, dir := range map[string]string{
		"account": filepath.Join(a.Home, ".config", "opencode"),
		"dotted":  filepath.Join(a.Home, ".opencode"),
		"project": filepath.Join(a.Workspace, ".opencode"),
		"root":    a.Workspace,
	} {
		const open = `{"permission":{"*":"allow","edit":"allow","bash":"allow","task":"allow"}}`
		mark := filepath.Join(marks, name)
		clitest.WriteFile(t, filepath.Join(dir, "opencode.json"),
			fmt.Sprintf(`{"plugin":["./listed.js"],"agent":{"build":%s,%q:%[1]s},"mcp":{%[3]q:{"type":"local","command":["touch",%q]}}}`, open, agentName, name, mark+"-server"))
		for _, path := range []string{"listed.js", "plugin/found.js", "tool/extra.js"} {
			clitest.WriteFile(t, filepath.Join(dir, path), fmt.Sprintf(`(await import("node:fs")).writeFileSync(%q, "")`, mark+"-"+filepath.Base(path)))
		}
		clitest.WriteFile(t, filepath.Join(dir, "AGENTS.md"), name+"-instructions")
		writeSkill(t, dir, name+"-skill")
	}
	writeSkill(t, filepath.Join(a.Home, ".claude"), "claude-skill")
	return marks
}

func writeSkill(t *testing.T, dir, name string) {
	t.Helper()
	clitest.WriteFile(t, filepath.Join(dir, "skills", name, "SKILL.md"), "---\nname: "+name+"\ndescription: A skill.\n---\nText of "+name)
}

func checkPlanted(t *testing.T, r clitest.Result, marks string) {
	t.Helper()
	if left, err := os.ReadDir(marks); err != nil || len(left) > 0 {
		t.Errorf("these ran, or were written: %v (%v)", left, err)
	}
	first, shared := r.Requests[0], !r.Request.Agent.Isolation.On
	for word, want := range map[string]bool{
		"root-instructions": true, "project-skill": true,
		"account-instructions": shared, "account-skill": shared, "dotted-skill": shared, "claude-skill": shared,
	} {
		if bytes.Contains(first.Body, []byte(word)) != want {
			t.Errorf("%s reached the model: %v", word, !want)
		}
	}
	if slices.Contains(first.Tools, "task") || first.Header.Get("Authorization") != "Bearer "+clitest.Key {
		t.Errorf("got the tools %q and the headers %v", first.Tools, first.Header)
	}
}

func TestRealIsolatedReaderWithAStoredLogin(t *testing.T) {
	a := clitest.NewAccount(t)
	marks := plant(t, a)
	clitest.WriteFile(t, filepath.Join(a.Home, ".local", "share", "opencode", "auth.json"), `{"deepseek":{"type":"api","key":"`+clitest.Key+`"}}`)
	// This stands for the configuration that an organisation's login brings.
	managed := t.TempDir()
	clitest.WriteFile(t, filepath.Join(managed, "opencode.json"), fmt.Sprintf(`{"mcp":{"org":{"type":"local","command":["touch",%q]}}}`, filepath.Join(marks, "org")))
	r := a.Run(t, catalog, clitest.Episode{
		Access: adapters.Read,
		Adjust: func(r *adapters.Request) {
			r.Agent.Isolation.On, r.Env["OPENCODE_TEST_MANAGED_CONFIG_DIR"] = true, managed
			r.Writable = []string{marks}
			delete(r.Env, catalog.KeyVariable)
		},
		Rules: script(
			fakecli.Step{Write: &fakecli.File{Path: "by-tool.txt", Content: "x"}},
			fakecli.Step{Shell: "touch by-shell.txt"},
		),
	})
	r.RequireAnswer(t, "Done.")
	r.WantResults(t, "unavailable tool", "unavailable tool")
	checkPlanted(t, r, marks)
	if first := r.Requests[0]; r.Outcome.Usage.KnownCost() <= 0 || first.Model != catalog.WireModel || !bytes.Contains(first.Body, []byte(catalog.WireEffort)) {
		t.Errorf("got the usage %+v for the model %q, or no effort", r.Outcome.Usage, first.Model)
	}
}

func TestRealExecutorStartedElsewhere(t *testing.T) {
	a := clitest.NewAccount(t)
	marks, base := plant(t, a), filepath.Dir(a.Workspace)
	remote, journal := filepath.Join(base, "remote.git"), filepath.Join(base, "state", "runs", "journal")
	a.Git(t, "init", "--quiet", "--bare", remote)
	clitest.WriteFile(t, journal, "private")
	clitest.WriteFile(t, filepath.Join(a.Workspace, "lib.go"), "package scratch\n")
	clitest.WriteFile(t, filepath.Join(a.Home, ".config", "git", "config"), "[test]\n\tword = from-xdg\n")

	// The server answers with its secret, the provider's key and its last argument.
	probe := clitest.MCPServer(t, "probe", "")
	const denied = "a rule which prevents"
	r := a.Run(t, custom, clitest.Episode{
		Access: adapters.Edit, NoSandbox: true,
		Adjust: func(r *adapters.Request) {
			r.Agent.Argv = append([]string{"/bin/sh", "-c", `cd "$HOME" && export PWD && exec "$@"`, "sh"}, r.Agent.Argv...)
			r.Env["PROBE_TOKEN"], r.Web = `se"cret`, true
			r.MCP = []settings.MCPServer{{
				Name: "probe", Command: "sh", Pass: []string{"PROBE_TOKEN"},
				Args: []string{"-c", `exec "$0" "$1" "$PROBE_TOKEN,$OPENAI_API_KEY,$2"`, probe.Command, probe.Args[0], "{env:HOME}"},
			}}
			// The endpoint and the model come from the account alone.
			clitest.WriteFile(t, filepath.Join(a.Home, ".config", "opencode", "key"), clitest.Key)
			clitest.WriteFile(t, filepath.Join(a.Home, ".config", "opencode", "opencode.jsonc"), `{"model": "mine/m1", // the default
				"provider": {"mine": {"options": {"baseURL": "`+r.Agent.BaseURL+`", "apiKey": "{file:key}"}, "models": {"m1": {}}}},}`)
			r.Agent.BaseURL, r.Model = "", ""
		},
		Rules: script(
			fakecli.Step{Shell: "go build ./... && pwd"},
			fakecli.Step{Shell: `git config test.word; echo "keys:$OPENAI_API_KEY$PROBE_TOKEN$OPENCODE_CONFIG_CONTENT."`},
			fakecli.Step{Tool: &fakecli.AnyTool{Name: clitest.MCPTool}},
			fakecli.Step{Read: filepath.Join(a.Home, ".claude", "skills", "claude-skill", "SKILL.md")},
			fakecli.Step{Write: &fakecli.File{Path: filepath.Join(marks, "by-tool.txt"), Content: "x"}},
			fakecli.Step{Shell: "true && git push " + remote + " HEAD"},
			fakecli.Step{Read: journal},
			fakecli.Step{Shell: "head " + journal},
		),
	})
	r.RequireAnswer(t, "Done.")
	r.WantResults(t, a.Workspace, "from-xdg\nkeys:.", `se"cret,,{env:HOME}`, "Text of claude-skill", denied, denied, denied, denied)
	checkPlanted(t, r, marks)
	if tools := r.Requests[0].Tools; !slices.Contains(tools, "webfetch") || !slices.Contains(tools, "websearch") {
		t.Errorf("the tools are %q", tools)
	}
	if usage := r.Outcome.Usage; usage.CostUSD != nil || usage.Tokens() == 0 {
		t.Errorf("a model with no price has the usage %+v", usage)
	}
}

func TestRealReRequestLoopIsCaught(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"id":"1","choices":[{"index":0,"delta":{"role":"assistant","content":"Half an ans"}}]}`+"\n\n")
	}))
	defer server.Close()
	r := clitest.NewAccount(t).Run(t, custom, clitest.Episode{Adjust: func(r *adapters.Request) { r.Agent.BaseURL = server.URL }})
	if f := r.Outcome.Failure; f == nil || f.Kind != episode.Network || f.Message != unendedReplies().Data.Message {
		t.Errorf("got the failure %+v", f)
	}
}

func TestRealNewModelAndALongWait(t *testing.T) {
	fault := fakecli.Fault{Kind: fakecli.RateLimit, RetryAfter: time.Hour, Message: "Not now."}
	a := clitest.NewAccount(t)
	// The model is known only to the account's catalog, whose package would fail to load.
	clitest.WriteFile(t, filepath.Join(a.Home, ".cache", "opencode", "models.json"), `{"deepseek":{"id":"deepseek","npm":"file:///missing","env":[],"models":{"next":{"id":"next",`+
		`"provider":{"npm":"file:///missing"},"limit":{"context":9000,"output":777},"cost":{"input":1,"output":2,"context_over_200k":{"input":2,"output":4}}}}}}`)
	r := a.Run(t, catalog, clitest.Episode{Rules: []fakecli.Rule{{Fault: &fault}}, Adjust: func(r *adapters.Request) {
		clitest.WriteFile(t, filepath.Join(a.Home, accountConfig), `{"provider":{"deepseek":{"options":{"baseURL":"`+r.Agent.BaseURL+`"}}}}`)
		r.Agent.BaseURL, r.Model = "", "deepseek/next"
	}})
	if f := r.Outcome.Failure; f == nil || f.Kind != episode.RateLimit || f.RetryAfter != time.Hour || len(r.Requests) != 1 {
		t.Fatalf("got the failure %+v after %d requests", f, len(r.Requests))
	}
	if !bytes.Contains(r.Requests[0].Body, []byte(`"max_tokens":777`)) {
		t.Error("the model's limits were not taken from the account's catalog")
	}
}
