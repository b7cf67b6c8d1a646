package config

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

type tiny struct {
	adapters.Adapter
	traits adapters.Traits
}

func (a tiny) Traits() adapters.Traits { return a.traits }

var registry = adapters.Registry{
	tiny{traits: adapters.Traits{Name: "claude", Aliases: []string{"claude_code"}, Program: "claude", Install: "get claude"}},
	tiny{traits: adapters.Traits{Name: "beta", Program: "beta"}},
	tiny{traits: adapters.Traits{Name: "gamma", Program: "gamma"}},
	tiny{traits: adapters.Traits{Name: "command"}},
}

var now = time.Date(2030, 1, 15, 22, 0, 0, 0, time.UTC)

// sources is one configuration. The variables and flags are separated by spaces.
type sources struct{ user, project, variables, flags string }

func write(t *testing.T, path, content string) {
	t.Helper()
	equal(t, os.MkdirAll(filepath.Dir(path), 0o700), nil)
	equal(t, os.WriteFile(path, []byte(content), 0o700), nil)
}

// input lays the sources out on a machine that has claude and beta installed.
func (s sources) input(t *testing.T) Input {
	t.Helper()
	home := filepath.Join(t.TempDir(), "my home")
	in := Input{Workspace: filepath.Join(home, "project"), Registry: registry, Now: now}
	in.Env = proc.Variables(append([]string{"HOME=" + home, "PATH=" + home}, strings.Fields(s.variables)...))
	write(t, filepath.Join(home, "claude"), "")
	write(t, filepath.Join(home, "beta"), "")
	if s.user != "" {
		path, err := UserFile(in.Env)
		equal(t, err, nil)
		write(t, path, s.user)
	}
	if s.project != "" {
		write(t, ProjectFile(in.Workspace), s.project)
	}
	equal(t, parseFlags(&in.Overrides, strings.Fields(s.flags)...), nil)
	return in
}

func parseFlags(flags *Overrides, args ...string) error {
	fs := pflag.NewFlagSet("run", pflag.ContinueOnError)
	fs.SetOutput(io.Discard)
	flags.Register(fs, RunOptions(), true)
	return fs.Parse(args)
}

func (s sources) load(t *testing.T) Config {
	t.Helper()
	config, err := Load(s.input(t))
	equal(t, err, nil)
	return config
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\n got %+v\nwant %+v", got, want)
	}
}

func fails(t *testing.T, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("got %v; want one line with %q", err, want)
		}
	}
}

// castOf writes each role as agent:model:effort, with > before a fallback.
func castOf(s settings.Settings) string {
	var roles []string
	for _, role := range episode.Roles() {
		var choices []string
		for _, c := range s.Roles[role].Choices() {
			choices = append(choices, strings.TrimRight(c.Agent+":"+c.Model+":"+c.Effort, ":"))
		}
		roles = append(roles, strings.Join(choices, ">"))
	}
	return strings.Join(roles, " ")
}
