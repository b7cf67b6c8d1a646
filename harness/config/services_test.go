package config

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
)

func TestAProjectAddsServicesButGetsNoScreen(t *testing.T) {
	got := sources{
		user:    "[services.z]\ncommand = 'db'\nready = 'ping'\nrestart = false\n[services.a]\ncommand = 'api'\nready = 'get'\ntimeout = '5s'",
		project: "run.screenshot = true\n[services.z]\ncommand = 'other'\nready = 'other'\n[services.web]\ncommand = 'serve'\nready = 'curl'",
	}.load(t)
	user, project := got.Settings.Services[0].File, got.Settings.Services[2].File
	equal(t, []string{filepath.Base(filepath.Dir(user)), filepath.Base(filepath.Dir(project))}, []string{"vigil", ".vigil"})
	equal(t, got.Settings.Services, []settings.Service{
		{Name: "z", Command: "db", Ready: "ping", Timeout: time.Minute, NoRestart: true, File: user},
		{Name: "a", Command: "api", Ready: "get", Timeout: 5 * time.Second, File: user},
		{Name: "web", Command: "serve", Ready: "curl", Timeout: time.Minute, File: project},
	})
	equal(t, got.Settings.Screenshot, false)
	warnings := strings.Join(got.Warnings, "\n")
	equal(t, strings.Contains(warnings, "run.screenshot") && strings.Contains(warnings, "services.z"), true)
}

func TestABadServiceNamesTheFix(t *testing.T) {
	for file, want := range map[string]string{
		"[services.web]\ncommand = 'serve'":                       "needs both command",
		"[services.'../web']\ncommand = 'a'\nready = 'b'":         "only letters",
		"[services.web]\ncommand = 'a'\nready = 'b'\ntimeout = 0": "services.web.timeout",
	} {
		_, err := Load(sources{user: file}.input(t))
		fails(t, err, want)
	}
}

func TestRereadingTakesTheServicesAndNothingElse(t *testing.T) {
	stored := storedRun(t)
	stored.Services = []settings.Service{{Name: "gone", Command: "a", Ready: "b"}, {Name: "web", Command: "typo", Ready: "curl"}}
	in := sources{user: "run.max_rounds = 3", project: "run.checks = ['true']\n[services.web]\ncommand = 'serve'\nready = 'curl'"}.input(t)
	in.Overrides.RereadServices = true
	got, err := Amend(stored, in)
	equal(t, err, nil)
	want := stored
	want.Services = []settings.Service{{Name: "web", Command: "serve", Ready: "curl", Timeout: time.Minute, File: filepath.Join(in.Workspace, ".vigil", "config.toml")}}
	equal(t, got, want)

	in = sources{}.input(t)
	in.Overrides.RereadServices = true
	_, err = Amend(stored, in)
	fails(t, err, "--config FILE")
}
