package doctor

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/cmd/vigil/internal/console"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestSoundMachine(t *testing.T) {
	m := newMachine(t)
	m.logs = t.TempDir()
	probes := m.installFake("claude")
	m.install("codex", "echo 'Missing optional dependency' >&2; exit 1")
	m.write("config.toml", "[run]\nchecks = ['echo > ran']\n[agents.mine]\nkind = 'command'\nargv = ['absent']")
	m.write("project/.vigil/config.toml", "[run]\nmode = 'full-access'")
	o := m.diagnose(true)
	o.has("git", Fine, "2.43.0")
	o.has("config", Fine, m.path("config.toml"), m.path("project/.vigil/config.toml"))
	o.has("config", Warning, "mode is ignored")
	o.has("state", Fine, "will be made")
	o.has("keep-awake", Warning, "not installed")
	o.has("agent claude", Fine, m.path("bin/claude"))
	o.has("agent codex", Note, "Missing optional dependency", "no role uses it")
	o.has("agent gemini", Note, "not on PATH", "npm install")
	o.has("agent mine", Note, "absent is not on PATH", "[agents.mine]")

	prompts, err := fakecli.Invocations(probes)
	m.must(err)
	if len(prompts) > 0 {
		t.Errorf("prompted without --live: %+v", prompts)
	}
	for _, name := range []string{"state", "project/ran"} {
		if _, err := os.Stat(m.path(name)); err == nil {
			t.Errorf("%s was made", name)
		}
	}
}

func TestProgramOfARole(t *testing.T) {
	for _, c := range []struct {
		program string
		level   Level
		words   string
	}{
		{"#!/bin/sh\necho 0.1.0-rc.7", Problem, "older than 0.1.0-rc.8, the oldest"},
		{"#!/bin/sh\necho 99.0.0 >&2", Fine, "99.0.0"},
		{"#!/bin/sh\necho hello", Warning, "does not say its version"},
		{"#!/bin/sh\necho 1.0.0; echo no module >&2; exit 1", Problem, "exited with 1: no module"},
		{"#!/bin/sh\nkill -KILL $$", Problem, "SIGKILL"},
		{"#!/no/such/interpreter", Problem, "interpreter is missing"},
		{"\x7fELF", Problem, "cannot start"},
	} {
		m := newMachine(t)
		m.write("bin/dsh", c.program)
		m.diagnose(c.level != Problem).has("agent dsh", c.level, c.words)
	}
}

func TestProgramThatHangs(t *testing.T) {
	m := newMachine(t)
	m.version = 50 * time.Millisecond
	m.install("claude", "exec /bin/sleep 600")
	m.diagnose(false).has("agent claude", Problem, "no answer within")
}

func TestOwnProgramNeedNotKnowItsVersion(t *testing.T) {
	m := newMachine(t)
	m.write("config.toml", "[run]\nagent = 'mine'\n[agents.mine]\nkind = 'command'\nargv = ['mine']")
	m.install("mine", "echo unknown option >&2; exit 2")
	m.diagnose(true).has("agent mine", Note, "--live")
	m.install("mine", "exec no-such-runtime")
	m.diagnose(false).has("agent mine", Problem, "no-such-runtime")
}

func TestCredentialsAreNamedAndWithheld(t *testing.T) {
	m := newMachine(t)
	m.Env["ANTHROPIC_API_KEY"], m.Env["OPENAI_API_KEY"], m.Env["GITHUB_TOKEN"] = "planted-secret-one", "planted-secret-two", "planted-secret-three"
	m.install("claude", `[ -z "$GITHUB_TOKEN$OPENAI_API_KEY" ] && echo 99.0.0`)
	o := m.diagnose(true)
	got := o.has("agent claude", Note, "an API key pays")
	if got.Payer != settings.APIKey || !slices.Equal(got.Withheld, []string{"GITHUB_TOKEN", "OPENAI_API_KEY"}) {
		t.Errorf("got %+v", got)
	}
	if strings.Contains(o.json(), "planted-secret") {
		t.Errorf("a value is shown:\n%s", o.json())
	}
}

func TestOneBadPartHidesNoOther(t *testing.T) {
	m := newMachine(t)
	m.installFake("claude")
	m.install("git", "echo git version 2.9.5")
	m.write("config.toml", "[run\n")
	m.write("state", "a file")
	m.Dir = m.path("gone")
	o := m.diagnose(false)
	o.has("git", Problem, "too old")
	o.has("config", Problem, "config.toml")
	o.has("state", Problem, "not a directory", "VIGIL_HOME")
	o.has("workspace", Problem, "does not exist\ncreate it")
	o.has("agent claude", Fine)
}

func TestHomeDirectoryIsAProblemOnlyIfNamed(t *testing.T) {
	m := newMachine(t)
	m.installFake("claude")
	t.Chdir(m.root)
	m.Dir = ""
	m.diagnose(true).has("workspace", Warning, "contains vigil's state")
	m.Dir = m.root
	m.diagnose(false).has("workspace", Problem, "contains vigil's state")
}

func TestEveryAgentOfARoleIsJudged(t *testing.T) {
	m := newMachine(t)
	m.installFake("claude")
	m.installFake("codex")
	m.write("config.toml", `
[run]
claude_allowed_skills = ["absent"]
[roles.auditor]
fallback = ["gemini", "codex"]
[agents.codex]
billing = "api_key"`)
	o := m.diagnose(false)
	o.has("agent claude", Problem, "absent")
	o.has("agent gemini", Problem, "not on PATH", "npm install")
	o.has("agent codex", Problem, "no API key would pay")
	if n := o.count(Problem); n != 3 {
		t.Errorf("%d problems:\n%s", n, o.json())
	}
}

func TestNothingInstalled(t *testing.T) {
	m := newMachine(t)
	m.must(os.Remove(m.path("bin/git")))
	o := m.diagnose(false)
	o.has("git", Problem, "not on PATH")
	o.has("config", Problem, "no agent CLI is installed", "npm install")
	o.has("config", Fine, m.path("config.toml"))
}

func TestStateDirectory(t *testing.T) {
	m := newMachine(t)
	m.installFake("claude")
	dir := m.Env["VIGIL_HOME"]
	m.must(os.MkdirAll(dir, 0o700))
	m.must(os.Chmod(dir, 0o755))
	m.diagnose(true).has("state", Warning, "chmod 700")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
	for free, want := range map[uint64]Level{1 << 20: Problem, 500 << 20: Warning, 5 << 30: Fine} {
		if got := space(free); got.Level != want {
			t.Errorf("%d bytes: got %+v", free, got)
		}
	}
	if os.Geteuid() == 0 {
		t.Skip("root can write any directory")
	}
	m.must(os.Chmod(dir, 0o500))
	m.diagnose(false).has("state", Problem, "permission denied")
}

func TestCheckoutThatStoresAToken(t *testing.T) {
	m := newMachine(t)
	m.installFake("claude")
	m.write("project/.git/HEAD", "ref: refs/heads/main\n")
	m.write("project/.git/objects/info/packs", "")
	m.write("project/.git/refs/heads/main", "")
	m.write("project/.git/config", "[remote \"origin\"]\nurl = https://me:planted-secret@example.invalid/repo\n")
	o := m.diagnose(true)
	o.has("workspace", Warning, "origin")
	if strings.Contains(o.json(), "planted-secret") {
		t.Errorf("the token is shown:\n%s", o.json())
	}
}

func TestSandboxSupport(t *testing.T) {
	judge := func(support sandbox.Support) outcome {
		return outcome{t, newReport(about("sandbox", "", confinement(false, support)...))}
	}
	judge(sandbox.Support{Why: "it is turned off"}).has("sandbox", Warning, "it is turned off", "container")
	partial := judge(sandbox.Support{Available: true, ABI: 3, Gaps: []string{"signals get out"}})
	partial.has("sandbox", Fine, "version 3")
	partial.has("sandbox", Warning, "signals get out")

	m := newMachine(t)
	m.installFake("claude")
	m.write("config.toml", "[sandbox]\nenabled = false")
	m.diagnose(true).has("sandbox", Warning, "switched off")
}

func TestShow(t *testing.T) {
	var out strings.Builder
	newReport(
		about("git", "", found(Fine, "2.43.0")),
		about("agent", "mine", Finding{Level: Problem, Message: "broken", Fix: "mend it", Withheld: []string{"A", "B"}}),
	).Show(console.NewScreen(&out, nil))
	const want = `ok       git: 2.43.0
problem  agent mine: broken
         withheld: A, B
         fix: mend it

Problems to fix before a run: 1.
`
	if out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}

func TestServersAreLookedForAndNotStarted(t *testing.T) {
	m := newMachine(t)
	m.install("claude", "echo 2.1.358")
	m.install("on-path", ": > "+m.path("started"))
	m.write("project/tools/own", "")
	m.write("config.toml", `mcp = {a.command = "on-path", b.command = "tools/own", c.command = "absent", d.url = "http://127.0.0.1:1"}`)
	o := m.diagnose(true)
	o.has("mcp a", Fine, m.path("bin/on-path"))
	o.has("mcp b", Fine, m.path("project/tools/own"))
	o.has("mcp c", Warning, "absent is missing", "[mcp.c]")
	o.has("mcp d", Note, "not tried")
	if _, err := os.Stat(m.path("started")); err == nil {
		t.Error("a server was started")
	}
}

func TestAConfigFileThatAgentsCanWriteIsAWarning(t *testing.T) {
	if support := sandbox.Probe(); !support.Available {
		t.Skip(support.Why)
	}
	const warning = "agents can write your config file"
	m := newMachine(t)
	m.install("claude", "echo 2.1.358")
	if report := m.diagnose(true).json(); strings.Contains(report, warning) {
		t.Errorf("a file out of reach is warned of:\n%s", report)
	}
	for _, file := range []string{"project/vigil.toml", "home/.config/vigil/config.toml"} {
		m.write(file, "sandbox.writable = ['~/.config']")
		m.ConfigFile = m.path(file)
		m.diagnose(true).has("sandbox", Warning, warning, m.path(file))
	}
}

func TestNothingIsClaimedOfAConfigThatCannotBeRead(t *testing.T) {
	m := newMachine(t)
	m.write("config.toml", "[run")
	o := m.diagnose(false)
	o.has("agent claude", Note, "not on PATH")
	if report := o.json(); strings.Contains(report, "no role uses it") || strings.Contains(report, "not asked for") {
		t.Error(report)
	}
}

func TestAMissingViewComesWithItsFix(t *testing.T) {
	restricted := privateView(sandbox.ViewSupport{Why: "AppArmor says no", AppArmor: true}, true, "/opt/my tools/vigil")
	if !strings.Contains(restricted.Fix, "apparmor/vigil") || !strings.Contains(restricted.Fix, `profile vigil "/opt/my tools/vigil" flags=(unconfined) { userns, }`) {
		t.Errorf("got %+v", restricted)
	}
	if contained := privateView(sandbox.ViewSupport{Why: "there are none"}, false, ""); contained.Level != Warning || !strings.Contains(contained.Message, "can reach your sockets") {
		t.Errorf("got %+v", contained)
	}
}
