//go:build realcli && linux

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vigil/vigil/fakecli/modelserver"
	"github.com/vigil/vigil/internal/model/state"
)

func (r *rig) behindProxy(model *modelserver.Server) *modelserver.Internet {
	n := modelserver.NewInternet(model)
	r.t.Cleanup(n.Close)
	file := r.inHome("certificates/test.pem", string(n.Authority))
	r.env["HTTPS_PROXY"], r.env["SSL_CERT_FILE"], r.env["NODE_EXTRA_CA_CERTS"] = n.Proxy, file, file
	return n
}

var logins = map[string]struct{ model, file, login string }{
	"claude": {"claude-sonnet-5-6", ".claude/.credentials.json",
		`{"claudeAiOauth":{"accessToken":"STALE","refreshToken":"refresh-0","expiresAt":1,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`},
	"codex": {"gpt-5.5", ".codex/auth.json",
		`{"auth_mode":"chatgpt","tokens":{"id_token":"STALE","access_token":"STALE","refresh_token":"refresh-0","account_id":"a"},"last_refresh":"2020-01-01T00:00:00Z"}`},
	"opencode": {"openai/gpt-5.5", ".local/share/opencode/auth.json", `{"openai":{"type":"oauth","access":"STALE","refresh":"refresh-0","expires":1,"accountId":"a"}}`},
	"gemini":   {"gemini-2.5-pro", ".gemini/oauth_creds.json", `{"access_token":"STALE","refresh_token":"refresh-0","expiry_date":1,"token_type":"Bearer"}`},
	// It has no login, only a stored key.
	"dsh": {"deepseek-v4-pro", ".dsh/.credentials.yaml", "DEEPSEEK_API_KEY: " + modelserver.FreshToken + "\n"},
}

// signIn stores an expired login behind a link, as a dotfile manager would, and returns the link.
func (r *rig) signIn(agent string) string {
	c := logins[agent]
	kept := r.inHome("dotfiles/"+agent, strings.ReplaceAll(c.login, "STALE", modelserver.ExpiredToken))
	link := filepath.Join(r.home, c.file)
	must(r.t, os.MkdirAll(filepath.Dir(link), 0o700))
	must(r.t, os.Chmod(kept, 0o600))
	must(r.t, os.Symlink(kept, link))
	r.set("agents."+agent+".model", c.model)
	// The model server cannot read zstd.
	r.set("agents.codex.argv", []string{"codex", "-c", "features.enable_request_compression=false"})
	return link
}

func (r *rig) requireRenewedOnce(n *modelserver.Internet, link string) {
	r.t.Helper()
	equal(r.t, "renewals and refusals", toJSON([]int32{n.Tokens.Renewals.Load(), n.Tokens.Refusals.Load()}), "[1,0]")
	contains(r.t, r.read(link), modelserver.RefreshToken(1))
	_, err := os.Readlink(link)
	must(r.t, err)
}

func credentials(n *modelserver.Internet) (all []string) {
	for _, signed := range n.Signed() {
		_, credential, _ := strings.Cut(signed, " ")
		all = append(all, credential)
	}
	return slices.Compact(all)
}

func TestRealAStoredLoginSurvivesAnOutageOnALimitedNetwork(t *testing.T) {
	for agent := range logins {
		t.Run(agent, func(t *testing.T) {
			r := newRealRig(t)
			link, n := r.signIn(agent), r.behindProxy(r.serve(nil, inspects))
			r.set("sandbox.network", []string{})
			r.env[retryBase], r.env[retryCap] = "0.2", "0.2"
			before := len(r.files(r.home))
			failures := func(count int) func() bool { return func() bool { return len(events[state.Held](r)) >= count } }
			n.Offline.Store(true)
			n.Tokens.Down.Store(true)
			run := r.startRun("--agent", agent, "--check", doneCheck, "--max-rounds", "1", "--no-wait")
			run.waitToSay("manager started")
			r.waitFor("a failure while offline", failures(1))
			if n.Offline.Store(false); agent != "dsh" {
				r.waitFor("a failure of the token service", failures(2))
			}
			n.Tokens.Down.Store(false)
			run.exits(exitOK)
			equal(t, "the file", r.read("done.txt"), "done\n")
			equal(t, "the credential of the last request", credentials(n)[len(credentials(n))-1], "Bearer "+modelserver.FreshToken)
			equal(t, "files in the home", len(r.files(r.home)), before)
			if agent != "dsh" && agent != "gemini" {
				r.requireRenewedOnce(n, link)
			}
		})
	}
}

// asksAQuestion ends a run with --no-wait after one episode.
var asksAQuestion = rule{Role: manager, Answer: `{"next": "ask", "question": "Which?"}`}

func TestRealTwoRunsRenewALoginOnce(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			r := newRealRig(t)
			link, n := r.signIn(agent), r.behindProxy(r.serve(nil, asksAQuestion))
			var other *command
			started := make(chan struct{})
			n.Tokens.BeforeAnswer = func() {
				<-started
				eventually(func() bool { return strings.Contains(other.output(), "manager started") })
			}
			first := r.startRun("--agent", agent, "--no-wait")
			r.waitFor("the first renewal", func() bool { return n.Tokens.Renewals.Load() > 0 })
			other = r.start("run", "--id", "other", "--workspace", r.mkdir("other"), "--agent", agent, "--no-wait", task)
			close(started)
			lacks(t, first.exits(exitUnproven)+other.exits(exitUnproven), "failed")
			r.requireRenewedOnce(n, link)
		})
	}
}

func TestRealALoginSurvivesAnEndDuringItsRenewal(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "opencode"} {
		for _, how := range []string{"abort", "kill"} {
			t.Run(agent+"/"+how, func(t *testing.T) {
				r := newRealRig(t)
				link, n := r.signIn(agent), r.behindProxy(r.serve(nil, asksAQuestion))
				answer := make(chan struct{})
				n.Tokens.BeforeAnswer = func() { <-answer }
				run := r.startRun("--agent", agent, "--no-wait")
				r.waitFor("the token to be spent", func() bool { return n.Tokens.Renewals.Load() > 0 })
				if how == "abort" {
					r.start("abort", runID)
					r.waitFor("the abort", func() bool { return r.observe(nil).Commands.Halt != nil })
					close(answer)
				} else {
					// The worker dies after the CLI has its new token, and before that has reached the account.
					worker := r.status().WorkerPID
					r.freeze(worker)
					close(answer)
					r.waitFor("a request", func() bool { return n.Signed() != nil })
					r.trySignal(worker, syscall.SIGKILL)
				}
				run.exits(exitUnproven)
				r.requireRenewedOnce(n, link)
			})
		}
	}
}

func TestRealALoginIsNotSentToBaseURL(t *testing.T) {
	for _, agent := range []string{"claude", "codex", "opencode"} {
		t.Run(agent, func(t *testing.T) {
			r := newRealRig(t)
			server := r.serve([]string{agent}, asksAQuestion)
			delete(r.env, backends[agent].keyVariable)
			r.signIn(agent)
			n := r.behindProxy(server)
			r.env["NO_PROXY"], r.env[retryAttempts] = "127.0.0.1", "0"
			contains(t, r.run(exitUnproven, "--agent", agent), "Cost cap: 50 USD")
			for _, request := range server.Requests() {
				lacks(t, toJSON(request.Header), "e30.")
			}
			equal(t, "renewals", n.Tokens.Renewals.Load(), 0)
			// OpenCode does not ask OpenAI's kind of server without a key.
			equal(t, "the server was asked", len(server.Requests()) > 0, agent != "opencode")
		})
	}
}
