package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func read(paths ...string) episode.ToolUse {
	return episode.ToolUse{Kind: episode.ReadTool, Name: "Read", Paths: paths}
}

func edit(paths ...string) episode.ToolUse {
	return episode.ToolUse{Kind: episode.WriteTool, Name: "Edit", Paths: paths}
}

func bash(text string) episode.ToolUse {
	return episode.ToolUse{Kind: episode.ShellTool, Name: "Bash", Command: text}
}

func mcp(server string, destructive bool) episode.ToolUse {
	return episode.ToolUse{Kind: episode.MCPTool, Name: "mcp__" + server + "__do", Server: server, Destructive: destructive}
}

var (
	web     = episode.ToolUse{Kind: episode.WebTool, Name: "WebFetch"}
	agent   = episode.ToolUse{Kind: episode.AgentTool, Name: "Task"}
	strange = episode.ToolUse{Kind: episode.UnknownTool, Name: "Teleport"}
)

// wants maps a decision and the start of its reason to the calls that get it.
type wants map[string][]episode.ToolUse

func (w wants) check(t *testing.T, c Context) {
	t.Helper()
	for want, uses := range w {
		for _, use := range uses {
			expect(t, use.Name+" "+use.Command+strings.Join(use.Paths, " "), c.Tool(use), want)
		}
	}
}

func TestToolPresets(t *testing.T) {
	c := machine()
	c.Servers = []string{"docs"}
	elsewhere := bash("rm -rf *")
	elsewhere.Dir = "/etc"
	wants{
		"allow":                              {read("~/.bashrc"), edit("a.go", ".npmrc"), mcp("docs", false), mcp("plugin_x_y", false), {Kind: episode.HarmlessTool}, bash("")},
		"ask mode-preset:shell-rc-write":     {edit("a.go", "../.bashrc")},
		"ask mode-preset:vigil-config-write": {edit("~/.config/vigil/config.toml")},
		"ask mode-preset:destructive-tool":   {mcp("docs", true)},
		"deny mode-preset:undeclared-server": {mcp("other", false)},
		"deny mode-preset:web":               {web},
		"deny mode-preset:sub-agent":         {agent},
		"deny mode-preset:unknown-tool":      {strange, {Name: "NoKind"}},
		"deny hardline:raw-device-write":     {edit("/dev/sda")},
		"deny hardline:recursive-delete":     {elsewhere},
		"deny hardline:vigil-state":          {read(c.Private[0] + "/a/run.json"), {Kind: episode.ReadTool, Name: "Grep", Paths: []string{"~"}}},
	}.check(t, c)
	if detail := c.Tool(strange).Detail; !strings.Contains(detail, `tool = "Teleport"`) {
		t.Errorf("no rule is named in %q", detail)
	}
	c.Policy.Web, c.Servers = true, nil
	wants{"allow": {web, mcp("other", false)}}.check(t, c)
	c.Policy.Web, c.Mode = false, settings.FullAccess
	wants{"allow": {web, agent, edit("~/.bashrc")}, "deny": {strange, read(c.Private[0])}}.check(t, c)
	c.Mode = settings.ReadOnly
	wants{"allow": {read("a")}, "deny mode-preset:read-only": {edit("/tmp/a"), edit()}}.check(t, c)
}

func TestNoRuleWidensARole(t *testing.T) {
	c := machine()
	c.Mode, c.Role = settings.FullAccess, episode.Auditor
	c.Policy.Rules = []settings.Rule{{ID: "all", Decision: settings.Allow, Tool: "*"}}
	wants{"allow": {bash("go test > log")}, "deny mode-preset:role": {edit("a")}, "deny hardline": {bash("reboot"), read(c.Private[0])}}.check(t, c)
	c.Role = episode.Manager
	wants{"allow": {read("a")}, "deny mode-preset:role": {edit("a"), bash("ls"), web, agent}}.check(t, c)
	c.ShellReads, c.Policy.Rules = true, nil
	wants{"allow": {bash("cat a")}, "deny": {edit("a"), bash("rm a"), bash("git push")}}.check(t, c)
}

func TestRules(t *testing.T) {
	c := machine()
	c.Policy.Rules = []settings.Rule{
		{ID: "force", Decision: settings.Deny, Command: "git push -f"},
		{ID: "origin", Decision: settings.Allow, Command: "git push origin"},
		{ID: "status", Decision: settings.Allow, Command: "git status:*"},
		{ID: "echo", Decision: settings.Allow, Command: "echo"},
		{ID: "cluster", Decision: settings.Ask, Command: "kubectl delete"},
		{ID: "root", Decision: settings.Deny, Command: "sudo *"},
		{ID: "env", Decision: settings.Deny, Path: ".env"},
		{ID: "schema", Decision: settings.Ask, Tool: "write", Path: "db/migrations/**"},
		{ID: "rc", Decision: settings.Allow, Path: "~/.zshrc"},
		{ID: "tools", Decision: settings.Allow, Tool: "tele*"},
		{ID: "tracker", Decision: settings.Allow, Tool: "mcp__tracker__*"},
	}
	wants{
		"allow user-rule:origin":  {bash("cd a && git -C . push origin main")},
		"allow user-rule:rc":      {bash("date >> ~/.zshrc"), edit("~/.zshrc")},
		"allow user-rule:tools":   {strange},
		"allow user-rule:tracker": {mcp("tracker", true)},
		"allow mode-preset":       {bash("kubectl get delete"), bash("cat db/migrations/1.sql"), read("db/migrations/1.sql"), bash("git stash push -f")},
		"ask user-rule:cluster":   {bash("kubectl -n prod delete pod a"), bash("timeout 5 /bin/kubectl delete x")},
		"ask user-rule:schema":    {edit("db/migrations/a/1.sql"), bash("cd db; touch migrations/2.sql"), bash("rm -r db")},
		"ask mode-preset":         {bash("echo x >> ~/.bashrc"), bash("tee ~/.zshrc ~/.bashrc"), edit("~/.zshrc", "~/.bashrc")},
		"deny user-rule:force":    {bash("git push origin -uf main")},
		"deny user-rule:root":     {bash("sudo git status")},
		"deny user-rule:env":      {read("web/.env"), bash("cat .env"), bash("wc < .env")},
		"deny mode-preset:remote-write": {
			bash("git status; git push"), bash("echo $(git push)"), bash("./git push origin"), bash("git push x origin"), bash("git push ~/.zshrc"),
		},
	}.check(t, c)
}

func TestAProjectsRuleOnlyTightens(t *testing.T) {
	c := machine()
	c.Policy.Rules = []settings.Rule{
		{ID: "1", Decision: settings.Allow, Command: "make"},
		{ID: "2", Decision: settings.Deny, Command: "curl"},
		{ID: ProjectRule + "1", Decision: settings.Ask, Tool: "*"},
		{ID: ProjectRule + "2", Decision: settings.Deny, Command: "make clean"},
	}
	wants{
		"ask user-rule:project:1":  {bash("make"), read("a")},
		"deny user-rule:project:2": {bash("make clean")},
		"deny user-rule:2":         {bash("curl x")},
		"deny mode-preset":         {bash("git push"), web, strange},
	}.check(t, c)
}

func TestNobodyIsAskedWhatTheSandboxWouldRefuse(t *testing.T) {
	c := machine()
	c.Refuses = func(path string, write bool) (string, bool) {
		return "sandbox.writable", write && !liesIn(path, c.Workspace) || liesIn(path, "/home/dev/.ssh")
	}
	wants{
		"deny mode-preset:sandbox": {bash("echo x >> ~/.bashrc"), edit("/opt/a"), read("~/.ssh/id")},
		"ask":                      {bash("git clean -fdx 2>/dev/null")},
		"allow":                    {edit("a"), read("/opt/a"), bash("touch /opt/a")},
	}.check(t, c)
	if detail := c.Tool(edit("/opt/a")).Detail; !strings.Contains(detail, "sandbox.writable") {
		t.Errorf("no setting is named in %q", detail)
	}
}

func TestLinksAndGlobsAreFollowed(t *testing.T) {
	ostest.NeedSymlinks(t)
	root := t.TempDir()
	c := Context{Workspace: filepath.Join(root, "app"), Home: filepath.Join(root, "home"), Private: []string{filepath.Join(root, "state")}}
	c.Policy.Rules = []settings.Rule{{ID: "keys", Decision: settings.Deny, Path: "*.pem"}}
	if err := os.Mkdir(c.Workspace, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]string{"rc": "../home/.bashrc", "h": c.Home, "s": c.Private[0], "loop": "loop", "key.pem": "none"} {
		if err := os.Symlink(target, filepath.Join(c.Workspace, name)); err != nil {
			t.Fatal(err)
		}
	}
	wants{
		"ask mode-preset:shell-rc-write": {edit("rc"), bash("echo x > h/.zshrc")},
		"deny hardline:vigil-state":      {read("s/journal"), bash("cat s/journal")},
		"deny hardline:recursive-delete": {bash("rm -rf h/")},
		"deny user-rule:keys":            {bash("cat k*")},
		"allow":                          {bash("rm -rf h rc"), edit("loop/a")},
	}.check(t, c)
}

func TestAPatchSentAsACommandIsAWriteToo(t *testing.T) {
	patch := episode.ToolUse{Kind: episode.ShellTool, Name: "Bash", Command: "env apply_patch", Paths: []string{"a.go"}}
	for role, want := range map[episode.Role]settings.Decision{episode.Executor: settings.Allow, episode.Auditor: settings.Deny} {
		if got := (Context{Workspace: "/w", Home: "/home/u", Role: role}).Tool(patch); got.Decision != want {
			t.Errorf("%s: got %+v", role, got)
		}
	}
}
