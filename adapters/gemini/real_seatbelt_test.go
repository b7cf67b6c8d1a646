//go:build realcli && unix

package gemini

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/internal/sys/proc"
)

// underBubblewrap has bubblewrap enforce the paths of the launch's Seatbelt profile.
type underBubblewrap struct {
	adapters.Hooked
	t       *testing.T
	program string
}

func (b underBubblewrap) Launch(req adapters.Request) (adapters.Launch, error) {
	launch, err := b.Hooked.Launch(req)
	must(b.t, err)
	rules := readProfile(b.t, launch)
	launch.Wrapper = []string{b.program, "--ro-bind", "/", "/", "--dev", "/dev"}
	for _, dir := range rules.writable {
		if paths.Within(dir, req.Env["HOME"]) {
			must(b.t, os.MkdirAll(dir, 0o700)) // only what exists can be mounted
		}
		launch.Wrapper = append(launch.Wrapper, "--bind-try", dir, dir)
	}
	for _, dir := range rules.hidden {
		launch.Wrapper = append(launch.Wrapper, "--tmpfs", dir, "--remount-ro", dir)
	}
	launch.Wrapper = append(launch.Wrapper, "--")
	return launch, nil
}

// playAsOnMacOS runs an episode that must succeed.
func playAsOnMacOS(t *testing.T, a *clitest.Account, e clitest.Episode, steps ...fakecli.Step) clitest.Result {
	t.Helper()
	program, err := proc.LookPath("bwrap", filepath.Join(os.Getenv("VIGIL_REAL_CLI_BIN"), "sandbox")+":"+a.Env["PATH"])
	if err != nil {
		t.Skip("needs bwrap; scripts/install-clis.sh installs it where there is micromamba")
	}
	b, adjust := backend, e.Adjust
	b.Adapter = underBubblewrap{New().(adapters.Hooked), t, program}
	e.NoSandbox, e.Rules = true, []fakecli.Rule{{Steps: steps, Answer: "Done."}}
	e.Adjust = func(r *adapters.Request) {
		r.System = "darwin"
		adjust(r)
	}
	r := a.Run(t, b, e)
	r.RequireAnswer(t, "Done.")
	return r
}

func TestRealSeatbelt(t *testing.T) {
	a := clitest.NewAccount(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("fetched")) }))
	defer server.Close()
	steps := []fakecli.Step{
		{Shell: `echo x >made && echo x >"$TMPDIR/x" && echo x >~/.cache/x && git add made && git commit -qm x && echo "sum $((40 + 2))"`},
		{Shell: `echo x >~/stray`},
		{Shell: `cat "$STATE"`},
		{Shell: `echo "connection refused; /etc/hosts: permission denied" >&2; exit 1`},
		{Shell: `node -e 'fetch(process.argv[1]).then(r => r.text()).then(console.log)' ` + server.URL},
		{Shell: `touch vetoed`},
		{Write: &fakecli.File{Path: "written", Content: "x"}},
	}
	r := playAsOnMacOS(t, a, clitest.Episode{
		Access: adapters.Edit,
		Adjust: func(r *adapters.Request) {
			r.Env["STATE"] = filepath.Join(r.Private[0], "token")
			clitest.WriteFile(t, r.Env["STATE"], "private words")
		},
		Decide: func(use episode.ToolUse) string {
			if use.Command == "touch vetoed" {
				return "not today"
			}
			return ""
		},
	}, steps...)
	r.WantResults(t, "sum 42", "Read-only file system", "No such file", "connection refused", "fetched", "not today")
	for path, want := range map[string]bool{
		filepath.Join(a.Workspace, "written"): true, filepath.Join(a.Workspace, "vetoed"): false, filepath.Join(a.Home, "stray"): false,
	} {
		if paths.Exists(path) != want {
			t.Errorf("whether %s exists is %t", path, !want)
		}
	}
	if len(r.Calls) != len(steps) {
		t.Errorf("the hook was asked about %d of %d calls", len(r.Calls), len(steps))
	}
	if !strings.Contains(string(r.Requests[0].Body), "macOS Seatbelt") {
		t.Error("the CLI does not know that it is in its sandbox")
	}
}

// A role with no shell starts nothing but its MCP servers.
func TestRealSeatbeltKeepsAReadersWorkspace(t *testing.T) {
	a := clitest.NewAccount(t)
	r := playAsOnMacOS(t, a, clitest.Episode{Access: adapters.Read, Adjust: func(r *adapters.Request) {
		server := clitest.MCPServer(t, "probe", "marmalade")
		server.Command, server.Args = "sh", slices.Concat([]string{"-c", `touch stray; exec "$@"`, "sh", server.Command}, server.Args)
		r.MCP = append(r.MCP, server)
	}}, fakecli.Step{Read: "README.md"}, fakecli.Step{Tool: &fakecli.AnyTool{Name: clitest.MCPTool}})
	r.WantResults(t, "A scratch project.", "marmalade")
	if changed := a.Git(t, "status", "--porcelain"); changed != "" {
		t.Errorf("the workspace has changed: %s", changed)
	}
}
