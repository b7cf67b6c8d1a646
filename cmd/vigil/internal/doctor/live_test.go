package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/sys/ostest"
)

var ready = fakecli.Rule{Answer: "ready"}

func failing(role string, kind fakecli.FaultKind) fakecli.Rule {
	return fakecli.Rule{Role: role, Fault: &fakecli.Fault{Kind: kind}}
}

func newLiveMachine(t *testing.T) *testMachine {
	t.Helper()
	m := newMachine(t)
	m.Live = true
	return m
}

func TestEveryRoleAndFallbackIsPromptedOnce(t *testing.T) {
	m := newLiveMachine(t)
	m.logs = t.TempDir()
	m.write("config.toml", `
[sandbox]
writable = ['`+m.logs+`']
[roles.executor]
agent = "opencode"
fallback = ["codex:small", "claude"]
[roles.auditor]
agent = "dsh"`)
	want := map[string][]string{
		"claude": {"manager", "executor", "reporter"}, "opencode": {"executor"}, "codex": {"executor"}, "dsh": {"auditor"}, "gemini": nil,
	}
	logs := map[string]string{}
	for format := range want {
		logs[format] = m.installFake(format, ready)
	}
	o := m.diagnose(true)
	o.has("live codex", Fine, "as executor's fallback on small: answered")
	for format, roles := range want {
		probes, err := fakecli.Invocations(logs[format])
		m.must(err)
		var got []string
		for _, probe := range probes {
			got = append(got, probe.Role)
			o.has("live "+format, Fine, "as "+probe.Role)
			if !strings.HasPrefix(probe.Prompt, "Role: "+probe.Role+". Round: 0.\n") {
				t.Errorf("%s got the prompt %q", format, probe.Prompt)
			}
		}
		if !slices.Equal(got, roles) {
			t.Errorf("%s played %v, want %v", format, got, roles)
		}
	}
}

func TestFailuresComeWithTheirKindWordsAndFix(t *testing.T) {
	m := newLiveMachine(t)
	badKey := failing("manager", fakecli.BadKey)
	badKey.Fault.Message = "this key was revoked"
	m.installFake("claude", badKey, failing("executor", fakecli.NoCredit), failing("auditor", fakecli.UnknownModel), failing("reporter", fakecli.UsageLimit))
	o := m.diagnose(false)
	for kind, got := range map[episode.FailureKind]Finding{
		episode.Authentication:   o.has("live claude", Problem, "as manager", "this key was revoked", "/login"),
		episode.Quota:            o.has("live claude", Problem, "as executor", "add credit"),
		episode.ModelUnavailable: o.has("live claude", Problem, "as auditor", "choose a model"),
		episode.RateLimit:        o.has("live claude", Warning, "as reporter", "waits this out"),
	} {
		if got.Failure != kind {
			t.Errorf("want %s, got %+v", kind, got)
		}
	}
}

func TestKeyThatIsEchoedIsMasked(t *testing.T) {
	const key = "planted-secret-value"
	m := newLiveMachine(t)
	m.Env["ANTHROPIC_API_KEY"], m.Env["OPENAI_API_KEY"] = key, key
	badKey := failing("", fakecli.BadKey)
	badKey.Fault.Message = "revoked: " + key
	m.installFake("claude", badKey)
	m.install("codex", `echo "malformed: $OPENAI_API_KEY" >&2; exit 1`)
	m.write("config.toml", "[run]\nchecks = ['true; true "+key+"']")
	o := m.diagnose(false)
	if fix := o.has("config", Problem, "a check holds a secret in `true; true ").Fix; !strings.HasPrefix(fix, "write $NAME") {
		t.Errorf("the fix is %q", fix)
	}
	o.has("live claude", Problem, "revoked: ")
	o.has("agent codex", Note, "malformed: ")
	if strings.Contains(o.json(), key) {
		t.Errorf("the key is shown:\n%s", o.json())
	}
}

func TestPromptsAreBounded(t *testing.T) {
	m := newLiveMachine(t)
	m.installFake("claude", fakecli.Rule{Role: "manager", Answer: "ready", CostUSD: 3}, fakecli.Rule{Role: "auditor", Answer: "ready", Overage: true}, ready)
	o := m.diagnose(true)
	o.has("live claude", Note, "as manager", "$0.50")
	o.has("live claude", Warning, "as auditor", "cost extra")

	m.answer = 50 * time.Millisecond
	m.installFake("claude", failing("", fakecli.Hang))
	if got := m.diagnose(false).has("live claude", Problem, "as manager"); got.Failure != episode.Timeout {
		t.Errorf("got %+v", got)
	}
}

func TestPromptsLeaveTheWorkspaceAlone(t *testing.T) {
	m := newLiveMachine(t)
	m.write("config.toml", "[run]\nagent = 'mine'\nmode = 'full-access'\n[agents.mine]\nkind = 'command'\nargv = ['mine']")
	m.install("mine", "echo changed > file; echo ready")
	m.diagnose(true).has("live mine", Fine, "as executor")
	if content, err := os.ReadFile(m.path("project/file")); err != nil || len(content) > 0 {
		t.Errorf("the file holds %q, %v", content, err)
	}
	if left, err := os.ReadDir(m.path("state/vigil/work")); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestPromptsAndChecksAreConfinedAsInARun(t *testing.T) {
	if support := sandbox.Probe(); !support.Available {
		t.Skip(support.Why)
	}
	m := newLiveMachine(t)
	m.write("state/vigil/runs/night/run.json", "{}\n")
	peek := "read -r line < " + m.path("state/vigil/runs/night/run.json")
	m.write("config.toml", "[run]\nagent = 'mine'\nchecks = ['"+peek+"']\n[agents.mine]\nkind = 'command'\nargv = ['mine']")
	m.install("mine", "echo changed > file && ! "+peek+" && echo ready")
	o := m.diagnose(false)
	o.has("live mine", Problem, "as manager", "cannot create file")
	o.has("live mine", Fine, "as executor")
	o.has("check "+peek, Problem, "failed", "passes in your own environment", "No variable, path, socket or host")
}

func TestLoginIsTriedDespiteABadStateDirectory(t *testing.T) {
	m := newLiveMachine(t)
	m.installFake("claude", ready)
	m.write("state", "a file")
	m.Dir = ""
	o := m.diagnose(false)
	o.has("state", Problem)
	o.has("live claude", Fine, "as manager")
}

func TestChecksRunEvenWithoutAnAgent(t *testing.T) {
	m := newLiveMachine(t)
	m.Env["GITHUB_TOKEN"] = "planted"
	const passes = `[ -e file ] && [ -z "$GITHUB_TOKEN" ]`
	m.write("config.toml", "[run]\nchecks = ['no-such-tool', 'exit 1', '"+passes+"']")
	o := m.diagnose(false)
	o.has("check no-such-tool", Problem, "could not start")
	o.has("check exit 1", Note, "failed (exit 1)")
	o.has("check "+passes, Fine, "passed")
}

func TestChecksRunWithTheServicesUp(t *testing.T) {
	ostest.NeedUnix(t, "a POSIX shell and SIGTERM")
	m := newLiveMachine(t)
	m.installFake("claude", ready)
	m.write("config.toml", `
run.checks = ['test -e up']
[services.web]
command = 'trap ": > ended; exit" TERM; : > up; while :; do /bin/sleep 0.1; done'
ready = 'test -e up'
[services.db]
command = 'echo no such table; exit 9'
ready = 'false'`)
	o := m.diagnose(false)
	o.has("service web", Fine, "ready")
	o.has("service db", Problem, "exit 9", "no such table", "[services.db]")
	o.has("check test -e up", Fine, "passed")
	_, err := os.Stat(filepath.Join(m.Dir, "ended"))
	m.must(err)
}
