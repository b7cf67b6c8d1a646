package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/sys/ostest"
)

// installation is vigil.exe, with a home and a workspace of its own. The rig in
// internal/e2e is built on Unix's signals and shell, so whole runs on Windows are here.
type installation struct {
	*testing.T
	dir string
}

func install(t *testing.T) installation {
	in := installation{t, ostest.TempDir(t)}
	ostest.InstallSelf(t, in.path("vigil.exe"))
	for _, name := range []string{"home", "temp", "workspace"} {
		must(t, os.Mkdir(in.path(name), 0o700))
	}
	return in
}

func (in installation) path(name string) string { return filepath.Join(in.dir, name) }

// vigil wants a command to succeed and say these words.
func (in installation) vigil(words string, args ...string) string {
	in.Helper()
	cmd := exec.Command(in.path("vigil.exe"), args...)
	cmd.Dir = in.path("workspace")
	cmd.Env = []string{
		"Path=" + os.Getenv("PATH"), "ComSpec=" + os.Getenv("COMSPEC"), "USERPROFILE=" + in.path("home"), "TMP=" + in.path("temp"),
	}
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), words) {
		in.Fatalf("vigil %q: %v; want %q in:\n%s", args, err, words, out)
	}
	return string(out)
}

func (in installation) await(what string, holds func() bool) {
	in.Helper()
	for began := time.Now(); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			in.Fatalf("gave up waiting for %s:\n%s", what, in.vigil("", "logs", "-v", "night"))
		}
	}
}

// awaitExecutor takes away the file by which one shows that it has begun.
func (in installation) awaitExecutor() {
	in.Helper()
	in.await("an executor", func() bool { return os.Remove(in.path("workspace/begun")) == nil })
}

func TestTheDemoCompletes(t *testing.T) {
	t.Parallel()
	in := install(t)
	in.vigil("round 2 put it right", "demo")
	in.vigil(`"completed"`, "list", "--json")
}

func TestARunSurvivesStopAbortAndAKilledWorker(t *testing.T) {
	t.Parallel()
	in := install(t)
	write := func(name, text string) fakecli.Step {
		return fakecli.Step{Write: &fakecli.File{Path: name, Content: text}}
	}
	script, err := json.Marshal(fakecli.Script{Rules: []fakecli.Rule{
		{Role: "manager", Answer: `{"requirements": [{"id": "R1", "text": "It is written"}], "next": "execute", "task": "Write it."}`},
		{Role: "executor", Answer: "Written.", Steps: []fakecli.Step{write("begun", ""), {AwaitFile: in.path("go")}, write("notes.txt", "new\r\n")}},
		{Role: "auditor", Answer: `{"step": "pass", "integrity": "clean", "contract": "aligned", "summary": "It is there.",
			"requirements": [{"id": "R1", "status": "met", "evidence": "read it"}]}`},
		{Role: "reporter", Answer: "Done."},
	}})
	must(t, err)
	kind := registry[0].Traits().Name
	config := fmt.Sprintf("[run]\nagent = 'scripted'\n[agents.scripted]\nkind = %q\nargv = [%q, %q, %[1]q, %[4]q]\n",
		kind, in.path("vigil.exe"), agentName, in.path("script.json"))
	for name, text := range map[string]string{"script.json": string(script), "config.toml": config, "workspace/notes.txt": "old\r\n"} {
		must(t, os.WriteFile(in.path(name), []byte(text), 0o600))
	}
	t.Cleanup(func() {
		if t.Failed() {
			in.vigil("", "abort", "night")
		}
	})

	in.vigil("night", "run", "--detach", "--id", "night", "--config", in.path("config.toml"), "--check", "git grep --no-index -q new", "Write it.")
	in.awaitExecutor()
	var status struct {
		Worker int `json:"worker_pid"`
	}
	must(t, json.Unmarshal([]byte(in.vigil(`"running"`, "status", "night", "--json")), &status))
	worker, err := os.FindProcess(status.Worker)
	must(t, err)
	must(t, worker.Kill())
	must(t, worker.Release())
	in.awaitExecutor()

	in.vigil("stopped", "stop", "night")
	in.vigil("night", "resume", "night", "--detach")
	in.awaitExecutor()
	in.vigil("stopped", "abort", "night")
	must(t, os.WriteFile(in.path("go"), nil, 0o600))
	in.vigil("completed", "resume", "night")

	in.vigil("+new", "diff", "night")
	in.vigil("", "restore", "night", "--round", "0")
	if text, err := os.ReadFile(in.path("workspace/notes.txt")); string(text) != "old\r\n" {
		t.Errorf("restored %q, %v", text, err)
	}
	in.vigil("", "rm", "night", "--force")
	in.vigil("[]", "list", "--json")
}
