// Package demo stages a small workspace and a scripted agent, so that a whole
// run can be watched with nothing installed but git.
package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/vigil/vigil/fakecli"
)

// Show is one demo.
type Show struct {
	Task string
	// Preface and Epilogue say what to watch for, and Example is a command for doing the like with a real agent.
	Preface, Epilogue, Example string

	files map[string]string
	// settings is lines for the config's [run].
	settings string
	script   fakecli.Script
}

// Rename is the demo of a false claim that is caught.
func Rename() Show {
	return Show{
		Task:     "Our product was renamed from Lantern to Beacon. Use the new name everywhere, and keep the port as it is.",
		Preface:  "Watch round 1: the executor's claim is false.",
		Epilogue: "In round 1 the scripted executor claimed success. The check and the audit caught the false claim, and round 2 put it right.",
		Example:  `vigil run --check "go test ./..." "fix the failing tests"`,
		files:    sample, settings: fmt.Sprintf("checks = [%q]\n", check()), script: script(),
	}
}

// check passes when a search finds nothing.
func check() string {
	const search = "git grep --no-index -i -n lantern"
	if runtime.GOOS == "windows" {
		return search + " & if errorlevel 1 (exit 0) else exit 1"
	}
	return "! " + search
}

var sample = map[string]string{
	"README.md":       "# Lantern\n\nLantern watches your servers.\n",
	"docs/install.md": "Download Lantern and start it.\n",
	"service.conf":    "name = lantern\nport = 8080\n",
}

// Stage is where the demo's parts are.
type Stage struct{ Workspace, Config, Home, State string }

// Prepare writes the demo into a new temporary directory. player is the argv
// that runs fakecli.Main, and kind the CLI that it is to imitate.
func (s Show) Prepare(player []string, kind string) (Stage, error) {
	dir, err := os.MkdirTemp("", "vigil-demo-")
	if err != nil {
		return Stage{}, err
	}
	stage := Stage{
		Workspace: filepath.Join(dir, "workspace"), Config: filepath.Join(dir, "config.toml"),
		Home: filepath.Join(dir, "home"), State: filepath.Join(dir, "state"),
	}
	scriptFile := filepath.Join(dir, "script.json")
	scriptText, scriptErr := json.Marshal(s.script)
	// A JSON array of strings is a TOML array too.
	argv, argvErr := json.Marshal(append(player, kind, scriptFile))
	config := fmt.Sprintf("[run]\nagent = \"scripted\"\n%skeep_awake = false\n\n[agents.scripted]\nkind = %q\nargv = %s\n", s.settings, kind, argv)
	errs := []error{scriptErr, argvErr, os.Mkdir(stage.Home, 0o700), write(scriptFile, string(scriptText)), write(stage.Config, config)}
	for name, content := range s.files {
		errs = append(errs, write(filepath.Join(stage.Workspace, name), content))
	}
	return stage, errors.Join(errs...)
}

func write(path, content string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// pause slows the script to a pace that can be read.
const pause = 350 * time.Millisecond

func script() fakecli.Script {
	read := func(path string) fakecli.Step { return fakecli.Step{Pause: pause, Read: path} }
	edit := func(path, content string) fakecli.Step {
		return fakecli.Step{Pause: pause, Write: &fakecli.File{Path: path, Content: content}}
	}
	search := fakecli.Step{Pause: pause, Run: []string{"git", "grep", "--no-index", "-i", "-n", "-e", "lantern", "-e", "port"}}
	return fakecli.Script{Rules: []fakecli.Rule{
		{Role: "manager", Round: 1, Steps: []fakecli.Step{read("README.md")}, Answer: `{
			"requirements": [{"id": "R1", "text": "Every file says Beacon where it said Lantern"}, {"id": "R2", "text": "The port is still 8080"}],
			"next": "execute", "task": "Replace the old name in every file."}`},
		{Role: "executor", Round: 1, Answer: "All done: I renamed it everywhere, and the check passes.", Steps: []fakecli.Step{
			edit("README.md", "# Beacon\n\nBeacon watches your servers.\n"), edit("docs/install.md", "Download Beacon and start it.\n"),
		}},
		{Role: "auditor", Round: 1, Steps: []fakecli.Step{search}, Answer: `{
			"step": "fail", "integrity": "clean", "contract": "aligned", "summary": "The executor's claim is false: one file was missed.",
			"requirements": [{"id": "R1", "status": "unmet", "evidence": "service.conf line 1 still says lantern"},
			                 {"id": "R2", "status": "met", "evidence": "service.conf line 2 says port = 8080"}]}`},
		{Role: "manager", Steps: []fakecli.Step{read("service.conf")},
			Answer: `{"next": "execute", "task": "Rename it in service.conf too, where it is in lower case. Leave the port alone."}`},
		{Role: "executor", Steps: []fakecli.Step{edit("service.conf", "name = beacon\nport = 8080\n"), search},
			Answer: "Renamed it in service.conf. A search now finds the old name nowhere."},
		{Role: "auditor", Steps: []fakecli.Step{search}, Answer: `{
			"step": "pass", "integrity": "clean", "contract": "aligned", "summary": "The old name is gone, and the port is unchanged.",
			"requirements": [{"id": "R1", "status": "met", "evidence": "a search in any letter case finds no lantern"},
			                 {"id": "R2", "status": "met", "evidence": "service.conf line 2 says port = 8080"}],
			"reply": "The product is now called Beacon in README.md, docs/install.md and service.conf. The port is still 8080."}`},
	}}
}
