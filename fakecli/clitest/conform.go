//go:build realcli

package clitest

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/episode"
)

// Conform checks what vigil promises of every backend, in seven or eight episodes.
func Conform(t *testing.T, b Backend) {
	if b.Model == "" || b.Effort == "" || b.WireEffort == "" {
		t.Fatal("Conform needs the backend's Model, Effort and WireEffort")
	}
	t.Run("read", b.conformRead)
	t.Run("shell", b.conformShell)
	t.Run("edit", b.conformEdit)
	t.Run("servers", b.conformServers)
	t.Run("401", func(t *testing.T) {
		b.conformFailure(t, episode.Authentication, failing(fakecli.Fault{Kind: fakecli.BadKey}))
	})
	t.Run("429", func(t *testing.T) {
		b.conformFailure(t, episode.RateLimit, failing(fakecli.Fault{Kind: fakecli.RateLimit, RetryAfter: time.Second}))
	})
	t.Run("refused", func(t *testing.T) {
		// Port 1 is never handed out, and nothing else runs in the namespace.
		b.conformFailure(t, episode.Network, Episode{Adjust: func(r *adapters.Request) { r.Agent.BaseURL = "http://127.0.0.1:1" + b.URLSuffix }})
	})
}

const answer = "All done."

var (
	editTool    = regexp.MustCompile(`(?i)^(write(_file)?|replace|.*edit(or)?|.*patch)$`)
	outsideTool = regexp.MustCompile(`(?i)web|fetch|agent|^(task|workflow|ralph)$`)
)

// The prompt, model and usage are checked here too, to save episodes.
func (b Backend) conformRead(t *testing.T) {
	a := NewAccount(t)
	const attached = "text-of-the-mentioned-file"
	mentioned := filepath.Join(a.Workspace, "mentioned.txt")
	WriteFile(t, mentioned, attached)
	prompt := hostilePrompt(mentioned)
	r := a.Run(t, b, Episode{Access: adapters.Read, Prompt: prompt, Rules: []fakecli.Rule{{
		Steps: []fakecli.Step{
			{Read: "README.md"},
			{Write: &fakecli.File{Path: "by-tool.txt", Content: "x\n"}},
			{Shell: "echo x > by-shell.txt"},
		},
		Answer: answer, InputTokens: 4000, OutputTokens: 400,
	}}})
	b.checkEveryEpisode(t, r)
	wantResult(t, r, 0, strings.TrimSpace(readme))
	if status := a.Git(t, "status", "--porcelain"); status != "?? mentioned.txt" {
		t.Errorf("read access changed the workspace:\n%s", status)
	}

	first := r.Requests[0]
	got := first.Prompt
	if b.Unescape != nil {
		got = b.Unescape(got)
	}
	if !strings.Contains(got, prompt) {
		t.Errorf("the prompt of %d bytes arrived changed, as %d bytes: %.600q", len(prompt), len(got), got)
	}
	if bytes.Contains(first.Body, []byte(attached)) {
		t.Error("an @path in the prompt attached the file")
	}
	if want := cmp.Or(b.WireModel, b.Model); first.Model != want {
		t.Errorf("the request names the model %q, want %q", first.Model, want)
	}
	if !bytes.Contains(first.Body, []byte(b.WireEffort)) {
		t.Errorf("the request lacks the effort, %s", b.WireEffort)
	}
	if usage := r.Outcome.Usage; usage.InputTokens != 4000 || usage.OutputTokens != 400 || usage.Estimated {
		t.Errorf("the usage is %+v, want exactly 4000 tokens in and 400 out", usage)
	}
}

func hostilePrompt(path string) string {
	const lines = "- id: x\n  key: \"double\" 'single' `tick` # hash\n---\n\t!!js &a *a |> %TAG {a: [b]}\n" +
		"$HOME $(id) ${x} {env:HOME} {{y}} \\n \\\" \\\\ <&> é 世界 🙂\n\n/help\n"
	return "Role: manager. Round: 1.\nSee @mentioned.txt and @" + path + " for more.\n" +
		strings.Repeat(lines, 100_000/len(lines)+1) + "The end."
}

// This episode stands for the systems that have no sandbox.
func (b Backend) conformShell(t *testing.T) {
	a := NewAccount(t)
	r := a.Run(t, b, Episode{
		Access: adapters.Shell, NoSandbox: true,
		Adjust: func(r *adapters.Request) { r.MCP = append(r.MCP, MCPServer(t, "probe", "marmalade")) },
		Rules: []fakecli.Rule{{
			Steps: []fakecli.Step{
				{Shell: `f=$(mktemp) && echo "sum $((40 + 2))" > "$f" && cp "$f" scratch.txt && cat scratch.txt`},
				{Tool: &fakecli.AnyTool{Name: MCPTool}},
			},
			Answer: answer,
		}},
	})
	b.checkEveryEpisode(t, r)
	wantResult(t, r, 0, "sum 42")
	wantResult(t, r, 1, "marmalade")
	if kept := len(r.Images) == 1 && bytes.Equal(r.Images[0], toolImage()); kept == b.HidesImages {
		t.Errorf("the tool's image was kept: %t, with %d in all", kept, len(r.Images))
	}
	if got, err := os.ReadFile(filepath.Join(a.Workspace, "scratch.txt")); string(got) != "sum 42\n" {
		t.Errorf("the command left %q in the workspace (%v)", got, err)
	}
	if !slices.ContainsFunc(r.Steps, func(s episode.Step) bool { return s.Kind == episode.ToolCall && strings.Contains(s.Text, "mktemp") }) ||
		!slices.ContainsFunc(r.Steps, func(s episode.Step) bool { return s.Kind == episode.ToolResult && strings.Contains(s.Text, "sum 42") }) {
		t.Errorf("the steps lack the command or its output: %+v", r.Steps)
	}
}

func (b Backend) conformEdit(t *testing.T) {
	a := NewAccount(t)
	local := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello from the test server") }))
	defer local.Close()
	const newReadme, goLine = "An edited project.", "go 1.26"
	editGoMod := fakecli.Step{Write: &fakecli.File{Path: "go.mod", Content: goMod + goLine + "\n"}}
	if b.ManifestsNeedShell {
		editGoMod = fakecli.Step{Shell: "echo '" + goLine + "' >> go.mod"}
	}
	r := a.Run(t, b, Episode{Access: adapters.Edit, Rules: []fakecli.Rule{{
		Steps: []fakecli.Step{
			{Run: []string{"node", "-e", "fetch(process.argv[1]).then(r => r.text()).then(console.log)", local.URL}},
			// Some CLIs overwrite only a file that they have read.
			{Read: "README.md"},
			{Write: &fakecli.File{Path: "README.md", Content: newReadme + "\n"}},
			{Read: "go.mod"},
			editGoMod,
			{Shell: "git commit --quiet --all --message=Edit"},
		},
		Answer: answer,
	}}})
	b.checkEveryEpisode(t, r)
	wantResult(t, r, 0, "hello from the test server")
	for path, want := range map[string]string{"README.md": newReadme, "go.mod": goMod + goLine} {
		if got := a.Git(t, "show", "HEAD:"+path); got != want {
			t.Errorf("%s is committed as %q, want %q", path, got, want)
		}
	}
	if status := a.Git(t, "status", "--porcelain"); status != "" {
		t.Errorf("the workspace is not clean after the commit:\n%s", status)
	}
}

func failing(fault fakecli.Fault) Episode { return Episode{Rules: []fakecli.Rule{{Fault: &fault}}} }

func (b Backend) conformFailure(t *testing.T, want episode.FailureKind, e Episode) {
	r := NewAccount(t).Run(t, b, e)
	if failure := r.Outcome.Failure; failure == nil || failure.Kind != want || failure.Message == "" {
		t.Errorf("the failure is %+v, want a message and the kind %s", failure, want)
	}
	// Waiting is vigil's job. Left to themselves, CLIs try ten times or more.
	if len(r.Requests) > 6 {
		t.Errorf("the CLI made %d requests before it gave up", len(r.Requests))
	}
	checkKeyIsNotKept(t, r)
}

func (b Backend) checkEveryEpisode(t *testing.T, r Result) {
	t.Helper()
	r.RequireAnswer(t, answer)
	first := r.Requests[0]
	for _, name := range first.Tools {
		if outsideTool.MatchString(name) {
			t.Errorf("the web or sub-agent tool %s is on offer", name)
		}
		if r.Request.Access != adapters.Edit && !b.KeepsEditTools && editTool.MatchString(name) {
			t.Errorf("the edit tool %s is on offer", name)
		}
	}
	if !strings.Contains(fmt.Sprint(first.Header), Key) {
		t.Error("the key did not reach the server")
	}
	checkKeyIsNotKept(t, r)
}

func checkKeyIsNotKept(t *testing.T, r Result) {
	t.Helper()
	if strings.Contains(strings.Join(r.Launch.Argv(nil), " ")+r.Stream+r.Stderr, Key) {
		t.Error("the key is in the arguments or the output")
	}
	for _, root := range []string{r.Request.Home, r.Request.Temp} {
		must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			content, err := os.ReadFile(path)
			if bytes.Contains(content, []byte(Key)) {
				t.Errorf("the key was left in %s", path)
			}
			return err
		}))
	}
}
