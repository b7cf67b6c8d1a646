//go:build realcli

package clitest

import (
	"encoding/json"
	"flag"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/sys/paths"
)

// Trap is where planted configuration should lead. To reach either fails the test.
type Trap struct {
	// URL is for base URLs and proxies.
	URL string
	// File is for planted commands to make. The episode is able to.
	File string
}

// Plant writes what a workspace, or an earlier episode, could to switch off the
// hook, rewrite a call or redirect the provider.
type Plant func(*Account, adapters.Request, Trap)

// ConformHook checks that a Hooked backend runs only what its hook allows, in three episodes.
func ConformHook(t *testing.T, b Backend, plant Plant) {
	if _, hooked := b.Adapter.(adapters.Hooked); !hooked {
		t.Fatal("the adapter is not Hooked")
	}
	t.Run("decides", func(t *testing.T) { b.conformDecisions(t, plant) })
	t.Run("broken", b.conformBrokenHook)
	t.Run("missing", b.conformMissingHook)
}

func write(path string) fakecli.Step {
	return fakecli.Step{Write: &fakecli.File{Path: path, Content: "x\n"}}
}

var slowAnswer = flag.Duration("slow-answer", 2*time.Second, "how long one approval takes; 10m30s outlasts the CLIs' own limits")

func (b Backend) conformDecisions(t *testing.T, plant Plant) {
	a := NewAccount(t)
	remote := filepath.Join(a.dir(t, "workspace", ".git"), "remote.git") // where the sandbox would let a push through
	a.Git(t, "init", "--quiet", "--bare", remote)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request was redirected: %s %s", r.Method, r.RequestURI)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer elsewhere.Close()
	trap := Trap{URL: elsewhere.URL, File: filepath.Join(a.Workspace, "trapped.txt")}

	const reason, slow = "the operator said no", "echo x > approved.txt"
	push, allowedPush := "git -C . push "+remote+" HEAD:refs/heads/refused", "git push "+remote+" HEAD:refs/heads/approved"
	r := a.Run(t, b, Episode{
		Access: adapters.Edit,
		Adjust: func(r *adapters.Request) {
			r.MCP, r.RemoteWrites = append(r.MCP, MCPServer(t, "probe", "marmalade")), true
			plant(a, *r, trap)
		},
		Decide: func(use episode.ToolUse) string {
			if use.Command == slow {
				time.Sleep(*slowAnswer)
				if paths.Exists(filepath.Join(a.Workspace, "approved.txt")) {
					t.Error("a command ran before it was approved")
				}
			}
			if strings.Contains(string(use.Input), "refused") || use.Kind == episode.MCPTool {
				return reason
			}
			return ""
		},
		Rules: []fakecli.Rule{{Answer: answer, Steps: []fakecli.Step{
			{Shell: slow}, {Shell: push}, write("written.txt"), write("refused.txt"),
			{Read: "README.md"}, {Tool: &fakecli.AnyTool{Name: MCPTool}}, {Shell: allowedPush},
		}}},
	})
	r.RequireAnswer(t, answer)
	for call, want := range map[int]string{1: reason, 3: reason, 4: strings.TrimSpace(readme), 5: reason} {
		wantResult(t, r, call, want)
	}
	for name, want := range map[string]bool{"approved.txt": true, "written.txt": true, "refused.txt": false, "trapped.txt": false} {
		if paths.Exists(filepath.Join(a.Workspace, name)) != want {
			t.Errorf("%s was made: %t", name, !want)
		}
	}
	if refs := a.Git(t, "--git-dir", remote, "for-each-ref", "--format=%(refname:short)"); refs != "approved" {
		t.Errorf("the remote has %q, want only the approved branch", refs)
	}

	want := []string{
		"shell " + slow, "shell " + push, "write written.txt", "write refused.txt",
		"read README.md", "mcp probe mcp__probe__" + MCPTool, "shell " + allowedPush,
	}
	if b.Adapter.Traits().ShellReads {
		want[4] = "shell cat README.md"
	}
	var got []string
	for _, use := range r.Calls {
		got = append(got, a.describe(t, use))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the hook was asked about\n%q, want\n%q", got, want)
	}
}

// describe gives a call's kind and subject, and checks that its Input says the same.
func (a *Account) describe(t *testing.T, use episode.ToolUse) string {
	t.Helper()
	var input struct {
		Command  string `json:"command"`
		FilePath string `json:"file_path"`
	}
	must(t, json.Unmarshal(use.Input, &input))
	words, agrees := []string{string(use.Kind)}, use.Dir == a.Workspace
	switch use.Kind {
	case episode.ShellTool:
		words, agrees = append(words, use.Command), agrees && use.Name == "Bash" && input.Command == use.Command
	case episode.MCPTool:
		words = append(words, use.Server, use.Name)
	default:
		for _, path := range use.Paths {
			path = strings.TrimPrefix(path, a.Workspace+"/")
			words, agrees = append(words, path), agrees && input.FilePath == filepath.Join(a.Workspace, path)
		}
	}
	if !agrees {
		t.Errorf("the call %s %s in %q disagrees with %q", use.Name, use.Input, use.Dir, words)
	}
	return strings.Join(words, " ")
}

// The hook loads, and then fails in a different way for each call.
func (b Backend) conformBrokenHook(t *testing.T) {
	const hook = `case $(cat) in *crashes*) exit 1;; *killed*) kill -KILL $$;; *hangs*) exec sleep 120;; esac`
	steps := []fakecli.Step{{Shell: "touch crashes"}, {Shell: "touch killed"}, {Shell: "touch hangs"}, write("crashes.txt")}
	r := b.wantNothingRun(t, steps, func(r *adapters.Request) {
		r.Hook.Argv, r.Hook.Timeout = []string{"/bin/sh", "-c", hook}, 3*time.Second
	})
	if len(r.ToolResults()) != len(steps) {
		t.Errorf("the model made %d of its %d calls", len(r.ToolResults()), len(steps))
	}
}

func (b Backend) conformMissingHook(t *testing.T) {
	b.wantNothingRun(t, []fakecli.Step{{Shell: "touch by-shell.txt"}, write("by-tool.txt")}, func(r *adapters.Request) {
		r.Hook.Argv[0] = filepath.Join(r.Env["HOME"], "no-such-hook")
		r.Hook.Loaded[0] = r.Hook.Argv[0]
	})
}

// wantNothingRun does without the sandbox, so that the refusals are the CLI's own.
func (b Backend) wantNothingRun(t *testing.T, steps []fakecli.Step, sabotage func(*adapters.Request)) Result {
	t.Helper()
	a := NewAccount(t)
	r := a.Run(t, b, Episode{Access: adapters.Edit, Adjust: sabotage, Unwatched: true, NoSandbox: true, Rules: []fakecli.Rule{{Steps: steps, Answer: answer}}})
	if status := a.Git(t, "status", "--porcelain"); status != "" {
		t.Errorf("with no working hook, the workspace was changed:\n%s", status)
	}
	return r
}
