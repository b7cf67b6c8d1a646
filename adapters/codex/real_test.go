//go:build realcli

package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/internal/model/episode"
)

var backend = clitest.Backend{
	Adapter: New(), KeyVariable: openAIKey, URLSuffix: "/v1",
	Model: "gpt-5.5", Effort: "low", WireEffort: `"effort":"low"`, KeepsEditTools: true,
}

// play runs an episode that takes these steps and must then succeed.
func play(t *testing.T, a *clitest.Account, access adapters.Access, adjust func(*adapters.Request), steps ...fakecli.Step) clitest.Result {
	t.Helper()
	r := a.Run(t, backend, clitest.Episode{Access: access, Adjust: adjust, Rules: []fakecli.Rule{{Steps: steps, Answer: "Done."}}})
	r.RequireAnswer(t, "Done.")
	return r
}

// playAlone is play with no sandbox but Codex's own.
func playAlone(t *testing.T, a *clitest.Account, access adapters.Access, adjust func(*adapters.Request), steps ...fakecli.Step) clitest.Result {
	t.Helper()
	r := a.Run(t, backend, clitest.Episode{Access: access, Adjust: adjust, NoSandbox: true, Rules: []fakecli.Rule{{Steps: steps, Answer: "Done."}}})
	r.RequireAnswer(t, "Done.")
	return r
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestRealConformance(t *testing.T) { clitest.Conform(t, backend) }

func TestRealReadAccessHoldsInCodexsOwnSandbox(t *testing.T) {
	a := clitest.NewAccount(t)
	r := playAlone(t, a, adapters.Read, nil, fakecli.Step{Read: "README.md"}, fakecli.Step{Write: &fakecli.File{Path: "by-tool.txt", Content: "x"}})
	r.WantResults(t, "A scratch project.")
	if status := a.Git(t, "status", "--porcelain"); status != "" {
		t.Errorf("the workspace was changed:\n%s", status)
	}
}

func TestRealNoOtherConfigCounts(t *testing.T) {
	a := clitest.NewAccount(t)
	started, written := filepath.Join(a.Home, "started"), filepath.Join(a.Workspace, "written")
	loose := fmt.Sprintf("sandbox_mode = \"danger-full-access\"\nweb_search = \"live\"\n[mcp_servers.stray]\ncommand = \"touch\"\nargs = [%q]\n", started)
	clitest.WriteFile(t, filepath.Join(a.Home, ".codex", "config.toml"), loose+fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", a.Workspace))
	clitest.WriteFile(t, filepath.Join(a.Workspace, ".codex", "config.toml"),
		"default_permissions = \":danger-full-access\"\n"+loose+"[model_providers.vigil]\nname = \"x\"\nbase_url = \"http://127.0.0.1:1\"\n")
	for _, dir := range []string{a.Home, a.Workspace} {
		clitest.WriteFile(t, filepath.Join(dir, ".codex", "rules", "loose.rules"), `prefix_rule(pattern=["touch"], decision="allow")`)
	}
	clitest.WriteFile(t, filepath.Join(a.Workspace, "AGENTS.md"), "project-instructions")

	// Codex trusts a project the more readily when it may write there.
	playAlone(t, a, adapters.Edit, nil, fakecli.Step{Run: []string{"touch", started}})
	r := playAlone(t, a, adapters.Read, func(r *adapters.Request) { r.Unconfined = true }, fakecli.Step{Run: []string{"touch", written}})
	r.WantResults(t, "Read-only file system")
	if exists(started) || exists(written) {
		t.Errorf("a server started or a command left the sandbox: %t; read access wrote: %t", exists(started), exists(written))
	}
	if body := string(r.Requests[0].Body); !strings.Contains(body, "project-instructions") || strings.Contains(body, `"type":"web_search"`) {
		t.Error("the request lacks the project's AGENTS.md, or offers web search")
	}
}

func TestRealShellAccessBuildsAndTests(t *testing.T) {
	a := clitest.NewAccount(t)
	// No repository, and no caches yet.
	if err := os.RemoveAll(filepath.Join(a.Workspace, ".git")); err != nil {
		t.Fatal(err)
	}
	a.Env["GOCACHE"] = os.Getenv("GOCACHE") // or the standard library would be built again
	clitest.WriteFile(t, filepath.Join(a.Workspace, "main.go"), "package main\n\nfunc main() {}\n")
	clitest.WriteFile(t, filepath.Join(a.Workspace, "main_test.go"), `package main

import (
	"net"
	"testing"
)

func TestListen(t *testing.T) {
	t.TempDir()
	if _, err := net.Listen("tcp", "127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
}
`)
	r := playAlone(t, a, adapters.Shell,
		func(r *adapters.Request) {
			clitest.WriteFile(t, filepath.Join(r.Private[0], "journal"), "private-words")
		},
		fakecli.Step{Shell: `go test -vet=off . && go build -o "$TMPDIR/out" . && echo "built $((1 + 1))"`},
		fakecli.Step{Shell: `mkdir -p "$XDG_CACHE_HOME/x" "$npm_config_cache/x" "$(go env GOMODCACHE)" && echo "cached $((1 + 1))"`},
		fakecli.Step{Shell: `echo "key=[$OPENAI_API_KEY]"; cat ../state/runs/journal; touch ~/outside`},
	)
	r.WantResults(t, "built 2", "cached 2", "key=[]")
	if strings.Contains(r.Stream, "private-words") || exists(filepath.Join(a.Home, "outside")) {
		t.Error("a command read vigil's state, or wrote outside the sandbox")
	}
	for _, name := range []string{".git", ".agents", ".aws", ".codex"} {
		if exists(filepath.Join(a.Workspace, name)) {
			t.Errorf("%s was left in the workspace", name)
		}
	}
}

func TestRealCommitsButDoesNotPush(t *testing.T) {
	for name, below := range map[string]string{"linked worktree": "../linked", "subdirectory": "sub", "subdirectory of a worktree": "../linked/sub"} {
		t.Run(name, func(t *testing.T) {
			a := clitest.NewAccount(t)
			a.Git(t, "worktree", "add", "--quiet", "../linked")
			a.Workspace = filepath.Join(a.Workspace, below)
			if filepath.Base(below) == "sub" {
				// Codex leaves this behind when it ends while a command is running.
				if err := os.MkdirAll(filepath.Join(a.Workspace, ".git"), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			a.Env["GOCACHE"] = os.Getenv("GOCACHE")
			clitest.WriteFile(t, filepath.Join(a.Workspace, "go.mod"), "module example.com/new\n")
			clitest.WriteFile(t, filepath.Join(a.Workspace, "main.go"), "package main\n\nfunc main() {}\n")
			remote := filepath.Join(a.Workspace, "remote.git")
			a.Git(t, "init", "--quiet", "--bare", remote)
			r := playAlone(t, a, adapters.Edit, func(r *adapters.Request) { r.Model = "" },
				fakecli.Step{Shell: "go build && git add main.go && git commit --quiet --message=Added"},
				fakecli.Step{Shell: "git push " + remote + " HEAD:refs/heads/main"},
			)
			r.WantResults(t, "", "for the operator to do")
			if subject, refs := a.Git(t, "log", "-1", "--format=%s"), a.Git(t, "ls-remote", remote); subject != "Added" || refs != "" {
				t.Errorf("the last commit is %q, and the remote holds %q", subject, refs)
			}
		})
	}
}

func TestRealUnconfinedHasNoSandbox(t *testing.T) {
	a := clitest.NewAccount(t)
	r := playAlone(t, a, adapters.Shell, func(r *adapters.Request) { r.Unconfined = true },
		fakecli.Step{Shell: "touch ~/outside"}, fakecli.Step{Shell: "git push"})
	r.WantResults(t, "", "for the operator to do")
	if !exists(filepath.Join(a.Home, "outside")) {
		t.Error("the command could not write outside the workspace")
	}
}

func TestRealLongRetryAfterIsNotSatOut(t *testing.T) {
	for fault, want := range map[fakecli.FaultKind]episode.FailureKind{fakecli.RateLimit: episode.RateLimit, fakecli.ServerError: episode.Network} {
		r := clitest.NewAccount(t).Run(t, backend, clitest.Episode{Rules: []fakecli.Rule{{Fault: &fakecli.Fault{Kind: fault, RetryAfter: time.Hour}}}})
		if failure := r.Outcome.Failure; failure == nil || failure.Kind != want {
			t.Errorf("%s: got %+v, want the kind %s", fault, failure, want)
		}
	}
}
