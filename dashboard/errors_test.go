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
		create(given).is(http.StatusBadRequest, "`"+field+"`").lacks("--")
	}
	create(`"mode": "x --agent y"`).is(http.StatusBadRequest, "x --agent y")
	create(`"id": "b"`).is(http.StatusCreated, "Cost cap").lacks("--max")
	create(`"id": "b", "task": "Another."`).is(http.StatusConflict, "another `id`", "vigil resume b TEXT")
	s.newRun("a", completed)
	s.post("runs/a/resume", `{"text": "More.", "rounds": 0}`).is(http.StatusBadRequest, "`rounds` takes", "`max_rounds`").lacks("--")
}

func TestCommandLinesKeepTheirFlags(t *testing.T) {
	for _, message := range []string{
		"to replace them: vigil resume a --check COMMAND", "`make --mode fast` is not among its checks", "--workspace-root allows more", "in /src/a--model",
	} {
		if got := inFields(message); got != message {
			t.Errorf("%q became %q", message, got)
		}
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
	s.equal("any other missing file", *unforeseen, problem{http.StatusNotFound, "not_found", "the file run.json is missing"})
}
