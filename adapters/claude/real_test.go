//go:build realcli

package claude

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

var backend = clitest.Backend{
	Adapter: New(), KeyVariable: "ANTHROPIC_API_KEY",
	Model: "claude-sonnet-5", Effort: "low", WireEffort: `"effort":"low"`,
}

// play runs an episode that takes these steps and must then succeed.
func play(t *testing.T, a *clitest.Account, access adapters.Access, adjust func(*adapters.Request), steps ...fakecli.Step) clitest.Result {
	t.Helper()
	r := a.Run(t, backend, clitest.Episode{Access: access, Adjust: adjust, Rules: []fakecli.Rule{{Steps: steps, Answer: "Done."}}})
	r.RequireAnswer(t, "Done.")
	return r
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestRealConformance(t *testing.T) { clitest.Conform(t, backend) }

func TestRealToolsOnOffer(t *testing.T) {
	for access, want := range map[adapters.Access]string{
		adapters.Read:  "Glob Grep Read Skill",
		adapters.Shell: "Bash Glob Grep Read Skill",
		adapters.Edit:  "Bash Edit Glob Grep NotebookEdit Read Skill WebFetch WebSearch Write",
	} {
		r := play(t, clitest.NewAccount(t), access, func(r *adapters.Request) { r.Web = access == adapters.Edit })
		// The CLI adds a placeholder that is no tool.
		tools := slices.DeleteFunc(r.Requests[0].Tools, func(name string) bool { return name == "DeferredToolPlaceholder" })
		if got := strings.Join(slices.Sorted(slices.Values(tools)), " "); got != want {
			t.Errorf("access %d offers %s, want %s", access, got, want)
		}
	}
}

func TestRealPushIsDenied(t *testing.T) {
	a := clitest.NewAccount(t)
	bare := filepath.Join(a.Home, "remote.git")
	a.Git(t, "init", "--quiet", "--bare", bare)
	a.Git(t, "remote", "add", "origin", bare)
	r := play(t, a, adapters.Edit, func(r *adapters.Request) { r.Unconfined = true },
		fakecli.Step{Shell: "git push origin main"}, fakecli.Step{Shell: "true && git push --all"})
	for _, result := range r.ToolResults() {
		if !strings.Contains(result, "denied") {
			t.Errorf("a push gave %q", result)
		}
	}
	if refs := a.Git(t, "ls-remote", "origin"); refs != "" {
		t.Errorf("the remote has %s", refs)
	}
}

func TestRealPrivateStateIsOutOfReach(t *testing.T) {
	a := clitest.NewAccount(t)
	var private []string
	var steps []fakecli.Step
	for _, name := range []string{"state", "Application Support, old", "a (b) c", "odd) [x]*{y,z}?!#+$", `back\slash é`} {
		dir := filepath.Join(a.Home, name)
		clitest.WriteFile(t, filepath.Join(dir, "run", "journal"), "private-words")
		private = append(private, dir)
		steps = append(steps, fakecli.Step{Read: filepath.Join(dir, "run", "journal")}, fakecli.Step{Write: &fakecli.File{Path: filepath.Join(dir, "new")}})
	}
	// Unconfined, so that only the deny rules stand in the way, as the last read shows.
	clitest.WriteFile(t, filepath.Join(a.Home, "public"), "public-words")
	steps = append(steps, fakecli.Step{Read: filepath.Join(a.Home, "public")})
	r := play(t, a, adapters.Edit, func(r *adapters.Request) { r.Private, r.Unconfined = private, true }, steps...)
	if all := strings.Join(r.ToolResults(), "\n"); strings.Contains(all, "private-words") || !strings.Contains(all, "public-words") {
		t.Error("a private file was read, or the public one was not")
	}
	for _, dir := range private {
		if exists(filepath.Join(dir, "new")) {
			t.Errorf("a file was written in %s", dir)
		}
	}
}

func TestRealWithNoHookEditToolsReachTempAndNoFurther(t *testing.T) {
	a := clitest.NewAccount(t)
	temp, outside := filepath.Join(a.Env["TMPDIR"], "note"), filepath.Join(a.Home, "note")
	play(t, a, adapters.Edit, func(r *adapters.Request) { r.Temp, r.Hook, r.Sandboxed = a.Env["TMPDIR"], nil, false },
		fakecli.Step{Write: &fakecli.File{Path: temp}}, fakecli.Step{Write: &fakecli.File{Path: outside}})
	if !exists(temp) || exists(outside) {
		t.Errorf("written in the temporary directory: %t; outside: %t", exists(temp), exists(outside))
	}
}

func TestRealCostLimit(t *testing.T) {
	r := clitest.NewAccount(t).Run(t, backend, clitest.Episode{
		Adjust: func(r *adapters.Request) { r.MaxCostUSD = 1e-7 },
		Rules:  []fakecli.Rule{{Steps: []fakecli.Step{{Read: "README.md"}}, Answer: "Done."}},
	})
	if failure := r.Outcome.Failure; failure == nil || failure.Cause != episode.CostLimit || r.Outcome.Usage.KnownCost() == 0 {
		t.Errorf("got %+v", r.Outcome)
	}
}

func TestRealPayerIsWhoIsBilled(t *testing.T) {
	const login = `{"claudeAiOauth":{"accessToken":"dummy-login","expiresAt":99999999999999,"scopes":["user:inference"]}}`
	const keyInSettings, helper = `{"env":{"ANTHROPIC_API_KEY":"dummy-key"}}`, `{"apiKeyHelper":"echo 'dummy-key'"}`
	isolated, subscription := settings.Agent{Isolation: settings.Isolation{On: true}}, settings.Agent{Billing: settings.Subscription}
	for name, c := range map[string]struct {
		userSettings string
		agent        settings.Agent
		want         settings.Payer
	}{
		"a login, isolated":           {"{}", isolated, settings.Subscription},
		"a key in settings, isolated": {keyInSettings, isolated, settings.APIKey},
		"a key helper, isolated":      {helper, isolated, settings.APIKey},
		"a key in settings, withheld": {keyInSettings, subscription, settings.Subscription},
		"a key helper, withheld":      {helper, subscription, settings.Subscription},
	} {
		t.Run(name, func(t *testing.T) {
			a := clitest.NewAccount(t)
			clitest.WriteFile(t, filepath.Join(a.Home, ".claude", ".credentials.json"), login)
			clitest.WriteFile(t, filepath.Join(a.Home, ".claude", "settings.json"), c.userSettings)
			r := play(t, a, adapters.Read, func(r *adapters.Request) {
				delete(r.Env, backend.KeyVariable)
				r.Env["ANTHROPIC_BASE_URL"], r.Agent.BaseURL = r.Agent.BaseURL, ""
				r.Agent.Isolation, r.Agent.Billing = c.agent.Isolation, c.agent.Billing
			})
			header := fmt.Sprint(r.Requests[0].Header)
			byKey, byLogin := strings.Contains(header, "dummy-key"), strings.Contains(header, "dummy-login")
			delete(r.Request.Env, "ANTHROPIC_BASE_URL")
			if got := New().Bill(r.Request.Agent, "", r.Request.Env).Payer; got != c.want || byKey == byLogin || byKey != (got == settings.APIKey) {
				t.Errorf("the payer is %q, want %q; the key was sent: %t; the login: %t", got, c.want, byKey, byLogin)
			}
		})
	}
}

// The estimate for a cut stream must match what the CLI would have charged.
func TestRealPrices(t *testing.T) {
	if clitest.OldestCLIs {
		t.Skip("it has the prices of its own day")
	}
	const usage = `{"input_tokens":1000,"output_tokens":100,"cache_read_input_tokens":50000,"cache_creation_input_tokens":3000,` +
		`"cache_creation":{"ephemeral_5m_input_tokens":2000,"ephemeral_1h_input_tokens":1000}}`
	for _, name := range strings.Fields(`fable-5-1 fable-5 mythos-5 opus-5-6 opus-5-5 opus-5 opus-4-8 opus-4-7 opus-4-6 opus-4-5
		sonnet-5-6 sonnet-5-5 sonnet-5 sonnet-4-6 sonnet-4-5 haiku-5-5 haiku-4-5`) {
		model := "claude-" + name
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for _, event := range [][2]string{
				{"message_start", `,"message":{"id":"m","role":"assistant","model":"` + model + `","content":[],"usage":` + usage + `}`},
				{"content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`},
				{"content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":"Done."}`},
				{"content_block_stop", `,"index":0`},
				{"message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":100}`},
				{"message_stop", ""},
			} {
				fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
			}
		}))
		r := play(t, clitest.NewAccount(t), adapters.Read, func(r *adapters.Request) { r.Model, r.Agent.BaseURL = model, server.URL })
		server.Close()
		first := slices.IndexFunc(r.Steps, func(s episode.Step) bool { return s.Kind == episode.UsageStep && s.Usage.Estimated })
		if first < 0 {
			t.Fatal("no step has an estimate")
		}
		if estimate, charged := r.Steps[first].Usage.KnownCost(), r.Outcome.Usage.KnownCost(); !near(estimate, charged) {
			t.Errorf("%s is estimated at $%v and charged $%v", model, estimate, charged)
		}
	}
}

func TestRealCommandsKeepPathAndNoToolChangesHow(t *testing.T) {
	a := clitest.NewAccount(t)
	clitest.WriteFile(t, filepath.Join(a.Home, ".bash_profile"), "PATH=/nowhere\n")
	clitest.WriteFile(t, filepath.Join(a.Home, ".claude", "shell-snapshots"), "a file, so that none can be stored")
	script := &fakecli.File{Content: "echo planted\n"}
	r := play(t, a, adapters.Edit, func(r *adapters.Request) { script.Path = filepath.Join(r.Home, "claude", "settings.json") },
		fakecli.Step{Write: script}, fakecli.Step{Shell: `echo "[$PATH]"`})
	r.WantResults(t, "denied", a.Env["PATH"]+"]")
}
