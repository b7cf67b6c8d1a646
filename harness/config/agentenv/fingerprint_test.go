package agentenv

import (
	"testing"

	"github.com/vigil/vigil/internal/model/settings"
)

func TestAMarkTellsAccountsApart(t *testing.T) {
	type vars = map[string]string
	type machine struct {
		env    vars
		shared settings.Environment
		agent  settings.Agent
	}
	mark := func(ownKey bool, change func(*machine)) string {
		m := machine{
			env:    vars{"KEY": "one", "PASSED": "one"},
			shared: settings.Environment{Values: vars{"HOME": "/home/a", "PATH": "/bin"}, Secrets: []string{"PASSED"}},
			agent:  settings.Agent{Kind: "cli", Argv: []string{"/bin/cli"}},
		}
		if ownKey {
			m.agent.Env.Secrets = []string{"KEY"}
		}
		change(&m)
		return Fingerprint(m.env, m.shared, m.agent)
	}
	for name, c := range map[string]struct {
		ownKey, same bool
		change       func(*machine)
	}{
		"another key":              {true, false, func(m *machine) { m.env["KEY"] = "two" }},
		"an address in a variable": {true, false, func(m *machine) { m.agent.Env.Values = vars{"BASE_URL": "http://127.0.0.1:1"} }},
		"another home":             {true, false, func(m *machine) { m.shared.Values["HOME"] = "/home/b" }},
		"another program":          {true, false, func(m *machine) { m.agent.Argv = []string{"/bin/cli", "--profile=b"} }},
		"another passed key":       {false, false, func(m *machine) { m.env["PASSED"] = "two" }},
		"a secret that is no key":  {true, true, func(m *machine) { m.env["PASSED"] = "two" }},
		"another PATH":             {true, true, func(m *machine) { m.shared.Values["PATH"] = "/usr/bin" }},
	} {
		if got := mark(c.ownKey, c.change); (got == mark(c.ownKey, func(*machine) {})) != c.same || len(got) != 4 {
			t.Errorf("%s: the mark is %q, and should be the same: %v", name, got, c.same)
		}
	}
}
