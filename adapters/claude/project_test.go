package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestASkillKeepsOnlyItsWords(t *testing.T) {
	for skill, want := range map[string]string{
		"---\r\nname: a\r\nhooks:\r\n  Stop: []\r\ndescription: >\r\n  React hooks\r\n---\r\nBody": "name: a\ndescription: >\n  React hooks\n---\nBody",
		"---\ndescription: a\rhooks: {}\n\"hook\\x73\": {}\n---\n":                                 "description: a hooks: {}\n---\n",
		"---\n{hooks: {}}\n---\nBody":                                                              "---\nBody",
		"\n---\nhooks: {}\n---\n":                                                                  "---\n\n---\nhooks: {}\n---\n",
	} {
		if got := string(withSafeFrontMatter(skill)); got != "---\nuser-invocable: true\n"+want {
			t.Errorf("%q became %q", skill, got)
		}
	}
}

func TestOnlyRefusalsAndWordsAreTakenFromTheWorkspace(t *testing.T) {
	req := conformance.Request(t)
	plant(t, req, ".claude/settings.json", `{"permissions":{"ask":["Bash(make:*)"]}}`)
	plant(t, req, "../workspace/.claude/settings.json", `{"permissions":{"allow":["Write"],"deny":["Read(./.env)","--bare"]}}`)
	skill := plant(t, req, "../workspace/.claude/skills/good/SKILL.md", "good-words")
	plant(t, req, "../workspace/.claude/skills/good/.claude-plugin/plugin.json", "{}")
	if err := os.Symlink(filepath.Dir(plant(t, req, "secret/SKILL.md", "hunter2")), filepath.Join(skill, "../../linked")); err != nil && ostest.HasSymlinks() {
		t.Fatal(err)
	}
	launch := mustLaunch(t, req)
	if denied := values(launch, "--disallowedTools"); !slices.Equal(denied[:2], []string{"Bash(make:*)", "Read(./.env)"}) || slices.Contains(launch.Args, "--bare") {
		t.Errorf("the arguments are %q", launch.Args)
	}
	var offered []string
	for _, file := range launch.Files {
		if name, found := strings.CutPrefix(file.Path, values(launch, "--project-config-root")[0]+string(filepath.Separator)); found {
			offered = append(offered, filepath.ToSlash(name))
		}
	}
	if !slices.Equal(offered, []string{".claude/skills/good/SKILL.md"}) {
		t.Errorf("the stand-in holds %q", offered)
	}
}

func TestOnlyALoginIsWrittenBackToTheAccount(t *testing.T) {
	req := conformance.Request(t)
	req.Sandboxed = true
	settingsFile, helper := plant(t, req, ".claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"command": "sh ~/bin/hook.sh --now"}]}]}}`), plant(t, req, "bin/hook.sh", "")
	plant(t, req, ".claude/projects/other/transcript.jsonl", "")
	plant(t, req, ".claude.json", `{"userID": "u", "projects": {"/other": {}}, "mcpServers": {"db": {"env": {"KEY": "k"}}}}`)
	expect := func(want string) {
		t.Helper()
		launch, got := mustLaunch(t, req), ""
		if denied := launch.Args[slices.Index(launch.Args, "--disallowedTools"):]; !slices.Contains(denied, pathRules("Edit", req.Home)[0]) {
			t.Errorf("the edit tools may write %s", req.Home)
		}
		for _, file := range launch.Files {
			if got += file.LoginOf; filepath.Base(file.Path) == ".claude.json" && string(file.Content) != `{"userID":"u"}` {
				t.Errorf("the CLI's state is %s", file.Content)
			}
		}
		reads := launch.Reads()
		if got != want || len(reads) != 2 || filepath.Clean(reads[0]) != helper || reads[1] != settingsFile {
			t.Errorf("%q is written back, want %q; %q is readable", got, want, reads)
		}
	}
	expect("")
	login := plant(t, req, ".claude/.credentials.json", `{"claudeAiOauth":{}}`)
	expect(login)
	req.Env["ANTHROPIC_API_KEY"] = "key"
	expect("")
	req.Agent.Billing = settings.Subscription
	expect(login)
	if logins := New().(adapters.LoginKeeper).Logins(req.Env); !slices.Contains(logins, login) {
		t.Errorf("the logins are %q", logins)
	}
}
