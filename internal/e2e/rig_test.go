//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/sys/proc"
)

const (
	runID = "night"
	task  = "Create done.txt."
)

// rig is one operator's machine.
type rig struct {
	t testing.TB
	// side is the one place outside the workspace that agents and checks may write.
	root, home, state, workspace, side string
	// env is the whole environment of the next command.
	env map[string]string
	// config maps the dotted keys of the user's file to their values.
	config   map[string]any
	commands []*command
	// noView runs vigil where no namespace can be made.
	noView bool
}

// newRig also makes the test parallel.
func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	return newSerialRig(t)
}

func newSerialRig(t testing.TB) *rig {
	t.Helper()
	dependOnSources()
	root, err := os.MkdirTemp("", "e2e") //nolint:usetesting // t.TempDir is too long a path for a Unix socket.
	must(t, err)
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	r := &rig{t: t, root: root, state: filepath.Join(root, "state")}
	t.Cleanup(r.tearDown)
	r.home, r.workspace, r.side = r.mkdir("home"), r.mkdir("workspace"), r.mkdir("side")
	git, err := exec.LookPath("git")
	must(t, err)
	must(t, os.Symlink(git, filepath.Join(r.mkdir("bin"), "git")))
	r.env = map[string]string{
		"HOME": r.home, "TMPDIR": r.mkdir("tmp"), "PATH": filepath.Join(root, "bin") + ":/usr/bin:/bin",
		"VIGIL_HOME": r.state, "VIGIL_CONFIG": filepath.Join(r.home, "config.toml"),
		"GORACE": "atexit_sleep_ms=0 log_path=" + filepath.Join(r.side, "race"),
	}
	r.config = map[string]any{"run.agent": "claude", "run.keep_awake": false}
	r.set("agents.claude.argv", r.player("claude", "claude"))
	r.set("sandbox.writable", []string{r.side})
	r.script()
	return r
}

func (r *rig) tearDown() {
	if r.t.Failed() {
		for _, c := range r.commands[max(len(r.commands)-4, 0):] {
			r.t.Logf("vigil %.300q:\n%s", c.Args[1:], c.output())
		}
		for _, name := range []string{"journal.jsonl", "worker.log"} {
			data, _ := os.ReadFile(r.runFile(name))
			r.t.Logf("%s:\n%s", name, data[max(len(data)-6000, 0):])
		}
	}
	r.requireNoProcess()
	races, _ := filepath.Glob(filepath.Join(r.side, "race.*"))
	for _, report := range races {
		r.t.Errorf("a data race:\n%s", r.read(report))
	}
	if log, _ := os.ReadFile(r.runFile("worker.log")); strings.Contains(string(log), "goroutine ") {
		r.t.Errorf("a panic:\n%s", log)
	}
	if r.exists(filepath.Join(r.side, overlapFile)) {
		r.t.Error("an agent or check started while part of an earlier one was alive")
	}
	must(r.t, nofollow.RemoveTree(r.root))
}

// set changes one key of the user's config file. A nil value removes it.
func (r *rig) set(key string, value any) {
	r.t.Helper()
	if r.config[key] = value; value == nil {
		delete(r.config, key)
	}
	var file strings.Builder
	for key, value := range r.config {
		// These values read the same in JSON and in TOML.
		file.WriteString(key + " = " + toJSON(value) + "\n")
	}
	r.write(filepath.Join(r.home, "config.toml"), file.String())
}

func (r *rig) mkdir(name string) string {
	r.t.Helper()
	dir := filepath.Join(r.root, name)
	must(r.t, os.MkdirAll(dir, 0o700))
	return dir
}

// path takes a relative name to be in the workspace, as the other file methods do.
func (r *rig) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.workspace, name)
}

func (r *rig) runFile(name string) string { return filepath.Join(r.state, "runs", runID, name) }

func (r *rig) write(name, content string) {
	r.t.Helper()
	must(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	must(r.t, os.WriteFile(r.path(name), []byte(content), 0o700))
}

func (r *rig) read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(r.path(name))
	must(r.t, err)
	return string(data)
}

func (r *rig) exists(name string) bool {
	_, err := os.Lstat(r.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// files maps each regular file below dir to its content.
func (r *rig) files(dir string) map[string]string {
	r.t.Helper()
	found := map[string]string{}
	must(r.t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found[strings.TrimPrefix(path, dir+"/")] = r.read(path)
		}
		return err
	}))
	return found
}

// filesAndSetAside is the workspace's files, apart from those that vigil has set aside there, which go by their old paths.
func (r *rig) filesAndSetAside() (files, aside map[string]string) {
	r.t.Helper()
	files, aside = r.files(r.workspace), map[string]string{}
	for name, content := range files {
		if dir, old, _ := strings.Cut(name, "/"); strings.HasPrefix(dir, ".vigil-displaced-") {
			delete(files, name)
			if old != ".gitignore" {
				aside[old] = content
			}
		}
	}
	return files, aside
}

func (r *rig) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = r.workspace, proc.Environ(r.env)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func (r *rig) waitFor(what string, holds func() bool) {
	r.t.Helper()
	if !eventually(holds) {
		r.t.Fatalf("gave up waiting for %s", what)
	}
}

func (r *rig) waitForFile(name string) {
	r.t.Helper()
	r.waitFor(name, func() bool { return r.exists(name) })
}

func eventually(holds func() bool) bool {
	deadline := time.Now().Add(*patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 40*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%.6000s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q should not be in:\n%.6000s", part, text)
		}
	}
}

// beforeGit has a line of shell run ahead of every git command, with its arguments.
func (r *rig) beforeGit(line string) {
	wrapper := filepath.Join(r.root, "bin", "git")
	git, err := os.Readlink(wrapper)
	must(r.t, err)
	must(r.t, os.Remove(wrapper))
	r.write(wrapper, "#!/bin/sh\n"+line+"\nexec '"+git+`' "$@"`+"\n")
}

var patience = flag.Duration("patience", 2*time.Minute, "how long a test that is going to fail may wait")
