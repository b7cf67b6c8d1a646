package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

const safetyUser = `
[policy]
hardline = false
web = true
approval_timeout = 30
[[policy.rules]]
decision = "allow"
command = "git push"
[[policy.rules]]
id = "secrets"
decision = "Deny"
tool = "Read"
path = "**/.env"
[sandbox]
writable = ["~/data", "cache", "/opt/x/../y"]
readable = ["~"]
audit_read_only = true
[[hooks.Stop]]
command = "short"
[[hooks.PreToolUse]]
matcher = "Edit|Write"
[[hooks.PreToolUse.hooks]]
type = "command"
command = "one"
timeout = 5
[[hooks.PreToolUse.hooks]]
command = "two"
timeout = "2m"
[[hooks.PreCompact]]
matcher = "*"
hooks = [{ command = "all" }]
`

func TestSafetyKeysAreReadAndKeptOnResume(t *testing.T) {
	in := sources{user: safetyUser}.input(t)
	config, err := Load(in)
	equal(t, err, nil)
	equal(t, config.Warnings, nil)
	home := in.Env["HOME"]
	for _, s := range []settings.Settings{config.Settings, amend(t, config.Settings, sources{flags: "--agent beta"})} {
		equal(t, s.Policy, settings.Policy{NoHardline: true, Web: true, ApprovalTimeout: 30 * time.Second, Rules: []settings.Rule{
			{ID: "1", Decision: settings.Allow, Command: "git push"},
			{ID: "secrets", Decision: settings.Deny, Tool: "Read", Path: "**/.env"},
		}})
		equal(t, s.Sandbox, settings.Sandbox{
			Writable: []string{filepath.Join(home, "data"), filepath.Join(filepath.Dir(config.Files[0]), "cache"), "/opt/y"},
			Readable: []string{home}, AuditReadOnly: true,
		})
		equal(t, s.Hooks, []settings.Hook{
			{Event: settings.StopHook, Command: "short", Timeout: 10 * time.Minute},
			{Event: settings.PreToolUseHook, Matcher: "Edit|Write", Command: "one", Timeout: 5 * time.Second},
			{Event: settings.PreToolUseHook, Matcher: "Edit|Write", Command: "two", Timeout: 2 * time.Minute},
			{Event: settings.PreCompactHook, Command: "all", Timeout: 10 * time.Minute},
		})
	}
}

func TestBadSafetyKeysNameTheFix(t *testing.T) {
	for user, want := range map[string]string{
		"policy.rules = ['git push']":                                               "[[policy.rules]]",
		"policy.rules = [{ command = 'x' }]":                                        "rule 1: has no decision",
		"policy.rules = [{ decision = 'deny' }]":                                    "nothing to match",
		"policy.rules = [{ decision = 'deny', comand = 'x' }]":                      `did you mean "command"`,
		"policy.rules = [{ decision = 'block', tool = 'x' }]":                       "allow, ask or deny",
		"policy.rules = [{ decision = 'allow', tool = 'x', path = '' }]":            "is empty",
		"policy.rules = [{ decision = 'deny', tool = 'x', id = 'project:a' }]":      "not a valid name",
		"policy.rules = [{decision='ask',tool='x',id=2},{decision='ask',tool='y'}]": "is taken",
		"sandbox.writable = ['~']":                                                  "contains vigil's state",
		"sandbox.writable = ['/']":                                                  "contains vigil's state",
		"sandbox.writable = ['~/state/runs']":                                       "is in vigil's state",
		"sandbox.readable = ['~/state']":                                            "is in vigil's state",
		"sandbox.readable = ['$HOME/x']":                                            "cannot be expanded",
		"sandbox.writable = ['']":                                                   "empty",
		"hooks.Stop = [{ matcher = '(', command = 'x' }]":                           "not a regular expression",
		"hooks.Stop = [{ matcher = 'x' }]":                                          "has no command",
		"hooks.Stop = [{ command = 'x', timeout = 0 }]":                             "timeout",
		"hooks.Stop = [{ command = 'x', hooks = [] }]":                              "[[hooks.Stop.hooks]]",
		"hooks.Stop = 'x'":                                                          "[[hooks.Stop]]",
		"serve.listen = 'localhost'":                                                "not an address",
		"serve.allowed_hosts = ['https://a.test']":                                  "not a host's name",
		"notify.url = 'https://a.test'":                                             "has no kind",
		"notify = { kind = 'slack' }":                                               "either url or url_env",
		"notify = { kind = 'ntfy', url = 'a.test/topic' }":                          "not a web address",
		"notify = { kind = 'command', url_env = 'U' }":                              "needs a command",
		"serve.public_url = 'https://a.test/#/runs'":                                "only the dashboard's address",
	} {
		_, err := Load(sources{user: user, variables: "VIGIL_HOME=~/state"}.input(t))
		fails(t, err, "config.toml:1", want)
	}
}

func TestALinkDoesNotHideTheStateDirectory(t *testing.T) {
	in := sources{user: "sandbox.writable = ['~/link']"}.input(t)
	equal(t, os.Symlink(in.Env["HOME"], filepath.Join(in.Env["HOME"], "link")), nil)
	_, err := Load(in)
	fails(t, err, "contains vigil's state")
}

func TestUnsupportedHooksAreWarnedAbout(t *testing.T) {
	config := sources{user: `
hooks.SessionStart = [{ command = "x" }]
hooks.Stop = [{ hooks = [{ type = "prompt", prompt = "done?" }, { command = "kept" }] }]`}.load(t)
	equal(t, len(config.Settings.Hooks), 1)
	equal(t, len(config.Warnings), 2)
	equal(t, strings.Contains(config.Warnings[0], "hooks.SessionStart"), true)
	equal(t, strings.Contains(config.Warnings[1], `"prompt"`), true)
}

func TestAProjectAddsOnlyRulesThatTighten(t *testing.T) {
	in := sources{user: safetyUser, variables: "PATH=", project: `
policy = { hardline = true, web = false, rules = [{ decision = "allow", tool = "*" }, { decision = "ask", command = "make" }] }`}.input(t)
	s, warnings, err := LoadPolicy(in)
	equal(t, err, nil)
	equal(t, s.Policy.Rules[2:], []settings.Rule{{ID: "project:2", Decision: settings.Ask, Command: "make"}})
	equal(t, s.Policy.NoHardline || s.Policy.Web, false)
	equal(t, len(warnings), 1)
	equal(t, strings.Contains(warnings[0], "policy.rules (rule 1) is ignored"), true)
}

func TestServeNeedsOnlyTheUsersFile(t *testing.T) {
	in := sources{project: "broken", user: `
run.agent = "beta"
serve = { listen = ":8443", workspace_roots = ["~/src"], tls_cert = "/c", tls_key = "/k", behind_proxy = true, allowed_hosts = ["A.test"] }`}.input(t)
	in.Registry = nil
	serve, err := LoadServe(in)
	equal(t, err, nil)
	equal(t, serve, Serve{
		MaxParallel: 1,
		Listen:      ":8443", WorkspaceRoots: []string{filepath.Join(in.Env["HOME"], "src")},
		TLSCert: "/c", TLSKey: "/k", BehindProxy: true, AllowedHosts: []string{"a.test"},
	})
}

func TestHooksTakeClaudeCodesKeys(t *testing.T) {
	config := sources{user: `
[[hooks.PreToolUse]]
matcher = "Bash"
hooks = [
  { type = "command", command = "guard", args = [], if = "Bash(git *)", onFailure = "block", once = true },
  { type = "command", command = "Write-Host x", shell = "powershell", async = true },
]
[[hooks.Stop]]
command = "never"
if = "Bash(*)"`}.load(t)
	equal(t, config.Settings.Hooks, []settings.Hook{
		{Event: settings.PreToolUseHook, Matcher: "Bash", Command: "guard", Args: []string{}, If: "Bash(git *)", FailsClosed: true, Timeout: 10 * time.Minute},
		{Event: settings.PreToolUseHook, Matcher: "Bash", Command: "Write-Host x", Shell: settings.PowerShell, Async: true, Timeout: 10 * time.Minute},
	})
	equal(t, len(config.Warnings), 1)
}
