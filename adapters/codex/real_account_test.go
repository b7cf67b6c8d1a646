//go:build realcli

package codex

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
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
