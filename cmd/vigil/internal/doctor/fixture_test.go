package doctor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/claude"
	"github.com/vigil/vigil/adapters/codex"
	"github.com/vigil/vigil/adapters/command"
	"github.com/vigil/vigil/adapters/dsh"
	"github.com/vigil/vigil/adapters/gemini"
	"github.com/vigil/vigil/adapters/opencode"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/confine/relay"
	"github.com/vigil/vigil/internal/confine/sandbox"
	"github.com/vigil/vigil/internal/sys/paths"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 {
		switch args := os.Args[2:]; os.Args[1] {
		case "fakecli":
			os.Exit(fakecli.Main(args, os.Stdin, os.Stdout, os.Stderr))
		case job.SandboxCommand:
			os.Exit(sandbox.Main(args))
		case job.KeepCommand:
			os.Exit(services.Main(args))
		case job.HookCommand:
			os.Exit(relay.Main(args, os.Stdin, os.Stdout, os.Stderr))
		}
	}
	os.Exit(m.Run())
}

// testMachine has nothing on its PATH but what a test puts there.
type testMachine struct {
	*testing.T
	Input
	limits
	root string
	// logs, if set, is where the fakes log their calls.
	logs string
}

func newMachine(t *testing.T) *testMachine {
	t.Helper()
	root, err := paths.Resolve(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m := &testMachine{T: t, root: root, limits: limits{version: time.Minute, answer: time.Minute, costUSD: 0.5}}
	m.Env = map[string]string{
		"PATH": m.path("bin"), "HOME": m.path("home"), "VIGIL_HOME": m.path("state/vigil"), "VIGIL_CONFIG": m.path("config.toml"),
	}
	t.Setenv("PATH", m.Env["PATH"])
	m.Dir = m.path("project")
	m.Registry = adapters.Registry{claude.New(), opencode.New(), dsh.New(), codex.New(), gemini.New(), command.New()}
	m.write("project/file", "")
	m.write("home/file", "")
	m.write("config.toml", "")
	m.install("git", "echo git version 2.43.0")
	return m
}

func (m *testMachine) path(name string) string { return filepath.Join(m.root, name) }

func (m *testMachine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *testMachine) write(name, content string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	m.must(os.WriteFile(m.path(name), []byte(content), 0o700))
}

func (m *testMachine) install(program, script string) {
	m.Helper()
	m.write("bin/"+program, "#!/bin/sh\n"+script+"\n")
}

// installFake returns the directory of the fake's call log.
func (m *testMachine) installFake(format string, rules ...fakecli.Rule) string {
	m.Helper()
	var probes string
	if m.logs != "" {
		probes = filepath.Join(m.logs, format)
	}
	script, err := json.Marshal(fakecli.Script{Rules: rules, Dir: probes})
	m.must(err)
	m.write(format+".json", string(script))
	self, err := os.Executable()
	m.must(err)
	m.install(format, fmt.Sprintf(`GORACE=atexit_sleep_ms=0 exec '%s' fakecli %s '%s' "$@"`, self, format, m.path(format+".json")))
	return probes
}

type outcome struct {
	*testing.T
	Report
}

// diagnose also holds every report to the rules that they all share.
func (m *testMachine) diagnose(wantOK bool) outcome {
	m.Helper()
	o := outcome{m.T, m.examine(m.Context(), m.Input)}
	if o.OK != wantOK {
		m.Errorf("ok is %v:\n%s", o.OK, o.json())
	}
	for _, f := range o.Findings {
		if f.Part == "" || f.Message == "" || f.Fix == "" && (f.Level == Warning || f.Level == Problem) {
			m.Errorf("incomplete finding: %+v", f)
		}
	}
	return o
}

func (o outcome) json() string {
	data, err := json.MarshalIndent(o.Report, "", " ")
	if err != nil {
		o.Fatal(err)
	}
	return string(data)
}

// has gives the finding, about a part and its subject, whose message or fix holds all the words.
func (o outcome) has(what string, level Level, words ...string) Finding {
	o.Helper()
	for _, f := range o.Findings {
		matches := strings.TrimSpace(f.Part+" "+f.Subject) == what && f.Level == level
		for _, word := range words {
			matches = matches && strings.Contains(f.Message+"\n"+f.Fix, word)
		}
		if matches {
			return f
		}
	}
	o.Fatalf("no %s about %s with %q in:\n%s", level, what, words, o.json())
	return Finding{}
}
