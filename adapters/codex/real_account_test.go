//go:build realcli

package codex

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestRealIsolationKeepsTheStoredKey(t *testing.T) {
	a := clitest.NewAccount(t)
	for path, content := range map[string]string{
		".codex/auth.json":            `{"auth_mode":"apikey","OPENAI_API_KEY":"stored-key"}`,
		".codex/AGENTS.md":            "planted-instructions",
		".codex/skills/one/SKILL.md":  "---\nname: planted-one\ndescription: A skill.\n---\nText.\n",
		".agents/skills/two/SKILL.md": "---\nname: planted-two\ndescription: A skill.\n---\nText.\n",
	} {
		clitest.WriteFile(t, filepath.Join(a.Home, path), content)
	}
	for _, isolated := range []bool{false, true} {
		r := playAlone(t, a, adapters.Read, func(r *adapters.Request) {
			delete(r.Env, openAIKey)
			r.Agent.Isolation.On = isolated
		}, fakecli.Step{Shell: "cat ~/.codex/auth.json $CODEX_HOME/auth.json; echo ran $((1 + 1))"})
		first := r.Requests[0]
		for _, planted := range []string{"planted-instructions", "planted-one", "planted-two"} {
			if strings.Contains(string(first.Body), planted) == isolated {
				t.Errorf("with isolation %t, whether the request holds %s is %t", isolated, planted, isolated)
			}
		}
		r.WantResults(t, "ran 2")
		if got := first.Header.Get("Authorization"); got != "Bearer stored-key" || strings.Contains(r.Stream, "stored-key") {
			t.Errorf("the request is signed %q, or a command read the key", got)
		}
	}
}

func TestRealRefreshReachesTheAccount(t *testing.T) {
	a := clitest.NewAccount(t)
	stale, fresh := token(time.Now().Add(-time.Hour)), token(time.Now().Add(time.Hour))
	chatGPT := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, `{"id_token":%q,"access_token":%[1]q,"refresh_token":"rotated"}`, fresh)
	}))
	defer chatGPT.Close()
	login := filepath.Join(a.Home, ".codex", "auth.json")
	clitest.WriteFile(t, login, fmt.Sprintf(
		`{"auth_mode":"chatgpt","tokens":{"id_token":%q,"access_token":%[1]q,"refresh_token":"first","account_id":"a"},"last_refresh":"2020-01-01T00:00:00Z"}`, stale))
	a.Env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = chatGPT.URL + "/token"

	r := play(t, a, adapters.Read, func(r *adapters.Request) {
		delete(r.Env, openAIKey)
	})
	if payer := New().Payer(r.Request.Agent, r.Request.Env); payer != settings.Subscription || r.Requests[0].Header.Get("Authorization") != "Bearer "+fresh {
		t.Errorf("the payer is %q, and the request is signed %q", payer, r.Requests[0].Header.Get("Authorization"))
	}
	if content, err := os.ReadFile(login); !strings.Contains(string(content), "rotated") {
		t.Errorf("the account's login is %s (%v)", content, err)
	}
}
