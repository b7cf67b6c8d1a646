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

func TestTheAccountIsWritableOnlyToRefreshALogin(t *testing.T) {
	req := conformance.Request(t)
	expect := func(want ...string) {
		t.Helper()
		launch := mustLaunch(t, req)
		denied := launch.Args[slices.Index(launch.Args, "--disallowedTools"):]
		for _, dir := range append([]string{req.Home}, want...) {
			if !slices.Contains(denied, pathRules("Edit", dir)[0]) {
				t.Errorf("the edit tools may write %s", dir)
			}
		}
		if got := launch.Writable; !slices.Equal(got, want) {
			t.Errorf("%q is writable, want %q", got, want)
		}
	}
	expect()
	login := plant(t, req, ".claude/.credentials.json", `{"claudeAiOauth":{}}`)
	expect(filepath.Dir(login))
	req.Env["ANTHROPIC_API_KEY"] = "key"
	expect()
	req.Agent.Billing = settings.Subscription
	expect(filepath.Dir(login))
	if logins := New().(adapters.LoginKeeper).Logins(req.Env); !slices.Contains(logins, login) {
		t.Errorf("the logins are %q", logins)
	}
}
