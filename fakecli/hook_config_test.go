//go:build unix

package fakecli_test

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/codex"
	"github.com/vigil/vigil/adapters/gemini"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/harness/job/runner"
	"github.com/vigil/vigil/internal/model/settings"
)

// hookedTrial plays a script through an adapter, with a hook that records each call.
type hookedTrial struct {
	adapter adapters.Hooked
	request adapters.Request
	// dir is an awkward path, for the script and the hook's notes.
	dir string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHookedTrial(t *testing.T, adapter adapters.Hooked) hookedTrial {
	t.Helper()
	dir := filepath.Join(t.TempDir(), `it's "$HOME" <&> $GEMINI_CWD`)
	check(t, os.Mkdir(dir, 0o700))
	script, err := json.Marshal(fakecli.Script{Rules: []fakecli.Rule{{Times: 1, Answer: "Done.", Steps: []fakecli.Step{
		{Shell: "touch allowed"}, {Shell: "touch refused"}, {Write: &fakecli.File{Path: "crashes"}},
	}}}, Dir: dir})
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "script"), script, 0o600))
	self, err := os.Executable()
	check(t, err)
	const hook = `call=$(cat); printf '%s\n' "$call" >> "$0/calls"
		case $call in *refused*) echo {} >&2; exit 2;; *crashes*) printf %s "$1"; exit 1;; esac; printf %s "$1"`
	return hookedTrial{adapter, adapters.Request{
		Prompt: "Role: executor. Round: 1.\n", Access: adapters.Edit, Workspace: t.TempDir(), Home: t.TempDir(), Temp: t.TempDir(),
		Env:   map[string]string{"PATH": os.Getenv("PATH"), "GORACE": "atexit_sleep_ms=0"},
		Agent: settings.Agent{Argv: []string{self, "fake", adapter.Traits().Name, filepath.Join(dir, "script")}},
		Hook:  &adapters.Hook{Argv: []string{"/bin/sh", "-c", hook, dir, adapter.Permit()}, Loaded: []string{"touch", filepath.Join(dir, "loaded")}, Timeout: time.Minute},
	}, dir}
}

func (g hookedTrial) play(t *testing.T) runner.Result {
	t.Helper()
	launch, err := g.adapter.Launch(g.request)
	check(t, err)
	result, err := runner.Run(runner.Job{
		Adapter: g.adapter, Request: g.request, Launch: launch, Marker: "FAKECLI_TEST=" + rand.Text(),
		HookLoaded: func() bool {
			_, err := os.Stat(filepath.Join(g.dir, "loaded"))
			return err == nil
		},
	})
	check(t, err)
	return result
}

func TestCodexAndGeminiFindTheirAdaptersHooks(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("Gemini runs its hooks with bash")
	}
	for _, adapter := range []adapters.Adapter{codex.New(), gemini.New()} {
		t.Run(adapter.Traits().Name, func(t *testing.T) {
			g := newHookedTrial(t, adapter.(adapters.Hooked))
			if outcome := g.play(t).Outcome; outcome.Answer != "Done." {
				t.Fatalf("got the failure %+v", outcome.Failure)
			}
			if made, err := os.ReadDir(g.request.Workspace); len(made) != 1 || made[0].Name() != "allowed" {
				t.Errorf("the workspace holds %v (%v)", made, err)
			}
			calls, err := os.ReadFile(filepath.Join(g.dir, "calls"))
			check(t, err)
			var asked []string
			for payload := range strings.Lines(string(calls)) {
				use, err := g.adapter.ReadCall(g.request, []byte(payload))
				check(t, err)
				asked = append(asked, string(use.Kind)+" "+use.Command+strings.TrimPrefix(filepath.Base(strings.Join(use.Paths, "")), "."))
			}
			if want := []string{"shell touch allowed", "shell touch refused", "write crashes"}; !slices.Equal(asked, want) {
				t.Errorf("the hook was asked about %q, want %q", asked, want)
			}

			g = newHookedTrial(t, g.adapter)
			g.request.Hook.Loaded = []string{"false"}
			if failure := g.play(t).Outcome.Failure; failure == nil || !strings.Contains(failure.Message, "vigil's hook") {
				t.Errorf("with no proof, got the failure %+v", failure)
			}
		})
	}
}
