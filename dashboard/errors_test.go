//go:build unix

package dashboard

import (
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"testing"
)

func (a answer) lacks(words ...string) {
	a.site.Helper()
	for _, word := range words {
		if strings.Contains(a.body, word) {
			a.site.Errorf("%q is in: %.2000s", word, a.body)
		}
	}
}

func TestErrorsNameFieldsAndNotFlags(t *testing.T) {
	s := newSite(t).serve()
	create := func(more string) answer {
		return s.post("runs", fmt.Sprintf(`{"task": "Paint it.", "workspace": %q, %s}`, s.root, more))
	}
	for given, field := range map[string]string{
		`"mode": "any"`: "mode", `"max_rounds": -1`: "max_rounds", `"max_cost_usd": -1`: "max_cost_usd", `"max_tokens": -1`: "max_tokens",
		`"max_duration": "long"`: "max_duration", `"until": "then"`: "until", `"checks": [" "]`: "checks", `"at": "then"`: "at",
		`"after": "none"`: "after", `"worktree": true`: "worktree", `"roles": {"auditor": {"model": "-x"}}`: "roles.auditor.model",
		fmt.Sprintf(`"workspace": %q`, s.root+"/missing"): "workspace",
	} {
		create(given).is(http.StatusBadRequest, "`"+field+"`", `"field":"`+field+`"`).lacks("--")
	}
	create(`"mode": "x --agent y"`).is(http.StatusBadRequest, "x --agent y")
	create(`"id": "b"`).is(http.StatusCreated, "Cost cap").lacks("--max")
	create(`"id": "b", "task": "Another."`).is(http.StatusConflict, "another `id`", "vigil resume b TEXT")
	s.newRun("a", completed)
	s.post("runs/a/resume", `{"text": "More.", "rounds": 0}`).is(http.StatusBadRequest, "`rounds` takes", "`max_rounds`").lacks("--")
}

func TestEverySettingWithAFlagIsAField(t *testing.T) {
	s := newSite(t).serve()
	s.post("runs", fmt.Sprintf(`{"task": "Paint it.", "workspace": %q, "id": "a", "setup": "make", "max_tokens": null, "checks": [], "model": "",
		"roles": {"auditor": {"timeout": "3m"}, "executor": {"escalate_to": "mine:large"}}}`, s.root)).is(http.StatusCreated)
	run := must(s.Home.Open("a"))
	defer run.Close()
	got := run.Spec().Settings
	s.equal("the settings", []any{got.Setup, got.Roles["auditor"].Timeout.String(), got.Roles["executor"].EscalateTo.Model}, []any{"make", "3m0s", "large"})
	for given, want := range map[string]string{
		`"roles": {"auditor": {"escalate_to": "mine"}}`: `unknown key \"roles.auditor.escalate_to\"`,
		`"roles": {"auditor": {"model": 1}}`:            "roles.auditor.model has a JSON number in place of a string",
		`"roles": []`:                                   "roles has a JSON array in place of an object",
		`"listen": ":80"`:                               `unknown key \"listen\"`,
	} {
		s.post("runs/a/resume", "{"+given+"}").is(http.StatusBadRequest, want)
	}
}

func TestWhatIsMissingIsNamedInPlainWords(t *testing.T) {
	s := newSite(t).serve()
	s.newRun("a")
	for path, want := range map[string]string{
		"episodes/9/steps":            "run a has no steps for episode 9",
		"episodes/9/files/stream.log": "run a has no stream.log for episode 9",
		"episodes/9/images/1.png":     `run a has no image \"1.png\" in episode 9`,
		"checks/1-1.log":              `run a has no check log \"1-1.log\"`,
		"services/web":                `run a has no log of a service \"web\"`,
	} {
		s.get("runs/a/"+path).is(http.StatusNotFound, want).lacks("open ", s.Home.Path())
	}
	unforeseen := problemOf(&fs.PathError{Op: "open", Path: "/state/runs/a/run.json", Err: fs.ErrNotExist})
	s.equal("any other missing file", *unforeseen, problem{status: http.StatusNotFound, Code: "not_found", Message: "the file run.json is missing"})
}
