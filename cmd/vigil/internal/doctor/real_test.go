//go:build realcli

package doctor

import (
	"fmt"
	"testing"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/fakecli/modelserver"
	"github.com/vigil/vigil/internal/model/episode"
)

func TestRealCLIsAreRunAndPrompted(t *testing.T) {
	for _, c := range []struct{ agent, key, model, urlSuffix string }{
		{"claude", "ANTHROPIC_API_KEY", "claude-sonnet-5-6", ""},
		{"opencode", "DEEPSEEK_API_KEY", "deepseek/deepseek-v4-pro", "/v1"},
		{"dsh", "DEEPSEEK_API_KEY", "deepseek-v4-pro", ""},
		{"codex", "OPENAI_API_KEY", "gpt-5.5", "/v1"},
		{"gemini", "GEMINI_API_KEY", "gemini-2.5-pro", ""},
	} {
		t.Run(c.agent, func(t *testing.T) {
			account, m := clitest.NewAccount(t), newLiveMachine(t)
			server := modelserver.New(fakecli.Script{Rules: []fakecli.Rule{
				failing("reporter", fakecli.BadKey),
				{Role: "executor", Steps: []fakecli.Step{{Shell: "echo hello"}}, Answer: "ready"},
				ready,
			}})
			defer server.Close()
			m.Dir, m.Env["PATH"], m.Env[c.key] = account.Workspace, account.Env["PATH"], clitest.Key
			m.write("config.toml", fmt.Sprintf("[run]\nagent = %q\nmodel = %q\n[agents.%[1]s]\nbase_url = %[3]q", c.agent, c.model, server.URL+c.urlSuffix))

			o := m.diagnose(false)
			adapter, _ := m.Registry.Find(c.agent)
			o.has("agent "+c.agent, Fine, adapter.Traits().TestedVersion)
			for _, role := range []string{"manager", "executor", "auditor"} {
				o.has("live "+c.agent, Fine, "as "+role)
			}
			if got := o.has("live "+c.agent, Problem, "as reporter"); got.Failure != episode.Authentication {
				t.Errorf("got %+v", got)
			}
		})
	}
}
