package main

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// counterparts says, for each command that acts on a run, which route does the same, and the type of its body.
var counterparts = map[string]struct{ route, body string }{
	"run": {"runs", "CreateRequest"}, "merge": {"runs", "CreateRequest"}, "resume": {"resume", "ResumeRequest"},
	"answer": {"answer", "AnswerRequest"}, "tell": {"tell", "TellRequest"}, "stop": {"stop", ""}, "abort": {"abort", ""},
	"publish": {"publish", "PublishRequest"}, "restore": {"restore", "RestoreRequest"}, "archive": {"archive", "ArchiveRequest"},
	"rm": {"?force=", ""}, "diff": {"patch", ""}, "report": {"report", ""}, "list": {"runs", ""}, "status": {"runs", ""}, "logs": {"stream", ""},
}

var (
	notAboutARun = []string{"demo", "doctor", "init", "serve", "prune", "policy", "completion", "version", "help"}
	// These say how a terminal shows or asks, or name a file of this machine.
	terminalOnly = []string{"detach", "no-wait", "dashboard", "config", "yes"}
	otherRoute   = map[string]string{"withdraw": "withdraw"}
	renamed      = map[string]string{
		"max-cost": "max_cost_usd", "max-daily-cost": "max_daily_cost_usd", "check": "checks", "final-check": "final_checks", "hidden-check": "hidden_checks",
		"claude-allowed-plugin": "claude_allowed_plugins", "claude-allowed-skill": "claude_allowed_skills", "escalate-to": "roles",
	}
	ofARole = regexp.MustCompile(`^(manager|executor|auditor|reporter)-`)
)

// pageSource joins the page's own files that name any of these words.
func pageSource(t *testing.T, words ...string) (text string) {
	source := os.DirFS("../../web/src")
	must(t, fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == "api/generated.ts" {
			return err
		}
		data, err := fs.ReadFile(source, path)
		// That file's labels would name every field. Only its table of settings makes inputs.
		own, _, _ := strings.Cut(string(data), "const otherLabels")
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(own, word) }) {
			text += own
		}
		return err
	}))
	return text
}

func TestTheAPIAndThePageCanDoAllThatACommandCan(t *testing.T) {
	var schema struct {
		Types map[string]struct{ Properties map[string]json.RawMessage } `json:"$defs"`
	}
	data, err := os.ReadFile("../../web/api.schema.json")
	must(t, err)
	must(t, json.Unmarshal(data, &schema))
	page := pageSource(t, "")
	requireRoute := func(command, route string) {
		if !strings.Contains(page, `"`+route+`"`) && !strings.Contains(page, "/"+route) && !strings.Contains(page, "}"+route) {
			t.Errorf("vigil %s: the page never asks for %s", command, route)
		}
	}
	for _, command := range new(app).newRoot().Commands() {
		name := command.Name()
		api, found := counterparts[name]
		if !found {
			if !slices.Contains(notAboutARun, name) && !command.Hidden {
				t.Errorf("vigil %s has no counterpart in the API", name)
			}
			continue
		}
		requireRoute(name, api.route)
		sender := pageSource(t, api.body, `send("`+api.route+`"`)
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			field := cmp.Or(renamed[flag.Name], strings.ReplaceAll(flag.Name, "-", "_"))
			if ofARole.MatchString(flag.Name) {
				field = "roles"
			} else if name == "resume" && flag.Name == "store" {
				field = "take_over"
			}
			switch {
			case api.body == "", slices.Contains(terminalOnly, flag.Name):
			case otherRoute[flag.Name] != "":
				requireRoute(name, otherRoute[flag.Name])
			case schema.Types[api.body].Properties[field] == nil:
				t.Errorf("vigil %s --%s: %s has no field %s", name, flag.Name, api.body, field)
			case !regexp.MustCompile(`["{ ]` + field + `[":, ]`).MatchString(sender):
				t.Errorf("vigil %s --%s: the page never sends %s", name, flag.Name, field)
			}
		})
	}
}
