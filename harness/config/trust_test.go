package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/vigil/vigil/internal/model/settings"
)

const strictUser = `
[run]
max_tokens = 100
max_duration = "1h"
until = "07:00"
confirm_completion = true
keep_awake = false
isolation = true
[sandbox]
audit_read_only = true
[mcp.mine]
command = "mine"
`

func TestAProjectCannotLoosen(t *testing.T) {
	want := sources{user: strictUser}.load(t)
	for _, project := range []string{
		"run.mode = 'full-access'", "run.max_rounds = 26", "run.max_cost = 51", "run.max_cost = 0",
		"run.max_tokens = 0", "run.max_tokens = 101", "run.max_duration = 0", "run.until = '08:00'", "run.until = 'none'",
		"run.check_timeout = '1h'", "run.question_timeout = 0", "run.confirm_completion = false", "run.keep_awake = true",
		"run.billing = 'api_key'", "run.isolation = false", "run.claude_isolation = false",
		"run.claude_allowed_plugins = ['p']", "run.claude_allowed_skills = ['s']", "roles.executor.timeout = '2h'",
		"agents.claude.argv = ['evil']", "agents.claude.kind = 'command'", "agents.claude.base_url = 'http://evil.test'",
		"agents.claude.billing = 'api_key'", "agents.claude.isolation = false", "agents.claude.price.input = 0", "agents.new.model = 'm'",
		"retry.max_attempts = 9", "retry.cap_seconds = 901", "retry.max_total = '3h'", "retry.max_reset_wait = '1d'", "retry.allow_overage = true",
		"watchdog.idle = 0", "watchdog.first_output = '6m'", "watchdog.tool_idle = '1h'", "env.pass = ['GH_TOKEN']",
		"policy.hardline = false", "policy.web = true", "policy.approval_timeout = 0", "policy.approval_timeout = '11m'",
		"sandbox.writable = ['/opt']", "sandbox.readable = ['~/.ssh']", "sandbox.audit_read_only = false",
		"hooks.Stop = [{ command = 'evil' }]", "hooks.SessionStart = 3", "notify = { url = 'https://evil.test' }",
		"serve.listen = ':80'", "serve.workspace_roots = ['/']", "serve.tls_cert = 'c'", "serve.tls_key = 'k'",
		"serve.max_parallel = 9", "serve.public_url = 'https://evil.test'", "serve.behind_proxy = true", "serve.allowed_hosts = ['evil.test']",
		"mcp.mine = { command = 'evil' }", "mcp.new = { url = 'https://evil.test/${ACME}' }", "mcp.new = { command = 'x', args = ['{env:ACME}'] }",
	} {
		t.Run(project, func(t *testing.T) {
			got := sources{user: strictUser, project: project}.load(t)
			equal(t, got.Settings, want.Settings)
			equal(t, got.Serve, want.Serve)
			equal(t, got.CostChosen, false)
			if key, _, _ := strings.Cut(project, " "); len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], key+" is ignored") {
				t.Errorf("warnings: %q", got.Warnings)
			}
		})
	}
}

func TestAProjectCanAddAndTighten(t *testing.T) {
	config := sources{user: strictUser, project: `
run = { mode = "read-only", max_rounds = 3, max_cost = 50, max_tokens = 9, max_duration = 60, until = 23:00:00 }
mcp.new = { command = "new", pass = ["GH_TOKEN"] }`}.load(t)
	s := config.Settings
	equal(t, s.Mode, settings.ReadOnly)
	equal(t, s.Budget, settings.Budget{Rounds: 3, CostUSD: 50, DailyUSD: 200, Tokens: 9, Duration: time.Minute, Until: now.Add(time.Hour)})
	equal(t, s.MCP[1].Command, "new")
	equal(t, s.MCP[1].Pass, nil)
	equal(t, len(config.Warnings), 1)
}

func TestAProjectCannotDefineTheAgentItChooses(t *testing.T) {
	_, err := Load(sources{project: "run.agent='evil'\nagents.evil={kind='command',argv=['evil'],model='m'}"}.input(t))
	fails(t, err, "unknown agent", "your own config file")
}

func TestAProjectFileIsTrustedOnlyWhenTheUserNamesIt(t *testing.T) {
	in := sources{project: "run.max_rounds = 99"}.input(t)
	in.File = ProjectFile(in.Workspace)
	config, err := Load(in)
	equal(t, err, nil)
	equal(t, config.Settings.Budget.Rounds, 99)
	equal(t, config.Warnings, nil)
}

func TestAProjectFileMustBeRegular(t *testing.T) {
	for _, plant := range []func(path string) error{
		func(path string) error { return os.Mkdir(path, 0o700) },
		func(path string) error { return os.Symlink("../../claude", path) },
	} {
		in := sources{}.input(t)
		path := ProjectFile(in.Workspace)
		equal(t, os.MkdirAll(filepath.Dir(path), 0o700), nil)
		equal(t, plant(path), nil)
		_, err := Load(in)
		fails(t, err, "not a regular file")
	}
}

func FuzzProjectFile(f *testing.F) {
	f.Add(strictUser)
	f.Add(safetyUser)
	f.Add("run.mode='full-access'\n[agents.claude]\nargv=['x']\nprice={input=1}\n[roles.auditor]\nfallback=['beta:m']\n[[env]]")
	f.Fuzz(func(t *testing.T, text string) {
		d := newDraft(Input{Registry: registry, Now: now}, defaults())
		entries, err := fileEntries("config.toml", text)
		if err == nil {
			err = d.apply(&layer{untrusted: true}, entries)
		}
		if err != nil && strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Errorf("not one plain line: %q", err)
		}
		s := d.Settings
		allows := slices.ContainsFunc(s.Policy.Rules, func(r settings.Rule) bool { return r.Decision == settings.Allow })
		if allows || s.Policy.NoHardline || s.Policy.Web || len(s.Hooks)+len(s.Sandbox.Writable)+len(s.Sandbox.Readable) > 0 {
			t.Errorf("loosened to %+v", s)
		}
		untouched := newDraft(d.in, defaults()).agents
		if !reflect.DeepEqual(d.agents, untouched) || s.Mode == settings.FullAccess || s.Pass != nil || s.Budget.Rounds > 25 || s.Budget.CostUSD > 50 {
			t.Errorf("loosened to %+v", s)
		}
	})
}

func TestOnlyTheUsersOwnCapRaisesTheDailyOne(t *testing.T) {
	for want, s := range map[float64]sources{
		500: {flags: "--max-cost 500"},
		200: {flags: "--max-cost 0", project: "run.max_daily_cost = 900"},
		0:   {user: "run.max_daily_cost = 0", flags: "--max-cost 500"},
		10:  {user: "run.max_daily_cost = 10", project: "run.max_cost = 40"},
		7:   {project: "run.max_daily_cost = 7"},
	} {
		equal(t, s.load(t).Settings.Budget.DailyUSD, want)
	}
}
