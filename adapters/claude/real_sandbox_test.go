//go:build realcli

package claude

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/clitest"
	"github.com/vigil/vigil/internal/sys/proc"
)

// The settings are those for macOS. On Linux the CLI enforces them with other tools.
func TestRealOwnSandbox(t *testing.T) {
	a := clitest.NewAccount(t)
	a.Env["PATH"] += ":" + filepath.Join(os.Getenv("VIGIL_REAL_CLI_BIN"), "sandbox")
	for _, tool := range []string{"bwrap", "socat", "curl"} {
		if _, err := proc.LookPath(tool, a.Env["PATH"]); err != nil {
			t.Skip("needs " + tool + "; scripts/install-clis.sh installs the sandbox's tools where there is micromamba")
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("fetched")) }))
	defer server.Close()
	stray := filepath.Join(a.Env["HOME"], "stray")
	var state string
	r := a.Run(t, backend, clitest.Episode{Access: adapters.Shell, NoSandbox: true, Adjust: func(r *adapters.Request) {
		r.System, state = "darwin", filepath.Join(r.Private[0], "token")
		r.Env["STATE"] = state
		if err := os.WriteFile(state, []byte("private words"), 0o600); err != nil {
			t.Fatal(err)
		}
	}, Rules: []fakecli.Rule{{Answer: "Done.", Steps: []fakecli.Step{
		{Shell: `echo x >made; echo x >"$TMPDIR/x" && echo temp-ok; git add made && git commit -qm x && echo commit-ok`},
		{Shell: "sh -c 'echo x >" + stray + "; cat $STATE'"},
		{Shell: "curl -sS --noproxy '' " + server.URL},
	}}}})
	r.RequireAnswer(t, "Done.")
	printed := strings.Join(r.ToolResults(), "\n")
	if !exists(filepath.Join(a.Workspace, "made")) || exists(stray) || strings.Contains(printed, "private words") {
		t.Error("the sandbox does not draw the line at the workspace")
	}
	for _, want := range []string{"temp-ok", "commit-ok", "fetched"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%s is missing", want)
		}
	}
}
