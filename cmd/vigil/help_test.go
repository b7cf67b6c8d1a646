package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// Under the name vigil, the test binary is vigil.
func TestMain(m *testing.M) {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "vigil" {
		main()
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// invocations gives the arguments of each call of vigil in a shell line.
func invocations(t *testing.T, line string) (found [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	must(t, err)
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "vigil" {
			args, err := expand.Fields(nil, call.Args[1:]...)
			must(t, err)
			found = append(found, args)
		}
		return true
	})
	return found
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for name := range examples {
		if _, ok := findCommand(name); !ok {
			t.Errorf("there are examples of %s, which is no command", name)
		}
	}
	for _, c := range commands {
		flags, _ := c.declare(&app{})
		help := c.help(flags)
		if len(examples[c.name]) == 0 || !strings.Contains(overview(), "\n  "+c.name+" ") {
			t.Errorf("%s needs an example in examples.go, and a line in the overview", c.name)
		}
		for _, e := range examples[c.name] {
			calls := invocations(t, e.line)
			if len(calls) != 1 || calls[0][0] != c.name || !strings.Contains(help, e.line) {
				t.Fatalf("%q is not shown as one call of %s", e.line, c.name)
			}
			flags, _ := c.declare(&app{})
			if err := flags.Parse(calls[0][1:]); err != nil {
				t.Errorf("%s: %v", e.line, err)
			} else if strings.HasPrefix(c.arguments, "ID") && flags.Arg(0) != "k3f" {
				t.Errorf("%s names no run", e.line)
			}
		}
	}
}

func TestGroupsNameWhatExistsAndHideNothing(t *testing.T) {
	var helps string
	for _, c := range commands {
		flags, _ := c.declare(&app{})
		help := c.help(flags)
		helps += help
		flags.VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(help, " --"+flag.Name+" ") {
				t.Errorf("the help of %s lacks --%s", c.name, flag.Name)
			}
		})
	}
	for _, g := range slices.Concat(commandGroups, flagGroups) {
		for name := range strings.FieldsSeq(g.names) {
			if _, ok := findCommand(name); !ok && !strings.Contains(helps, "  --"+name+" ") {
				t.Errorf("%q lists %s, which does not exist", g.title, name)
			}
		}
	}
}

func TestOnlyANewRunHasDefaults(t *testing.T) {
	help := func(name string) string {
		c, _ := findCommand(name)
		flags, _ := c.declare(&app{})
		return c.help(flags)
	}
	if resume := help("resume"); strings.Contains(resume, "default") || !strings.Contains(resume, "keeps every setting") {
		t.Errorf("the help of resume:\n%s", resume)
	}
	if run := help("run"); !strings.Contains(run, "(default 25)") {
		t.Errorf("the help of run:\n%s", run)
	}
}

func TestTheReferenceHasEveryFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	must(t, err)
	role := regexp.MustCompile("^(manager|executor|auditor|reporter)")
	for _, c := range commands {
		flags, _ := c.declare(&app{})
		flags.VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(string(page), "`--"+role.ReplaceAllString(flag.Name, "ROLE")+"`") {
				t.Errorf("docs/configuration.md lacks --%s, of %s", flag.Name, c.name)
			}
		})
	}
}

func TestBashCompletes(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	dir := t.TempDir()
	self, err := os.Executable()
	must(t, err)
	must(t, os.Symlink(self, filepath.Join(dir, "vigil")))
	must(t, os.WriteFile(filepath.Join(dir, "my file.toml"), []byte("agents.cheap.kind = 'claude'"), 0o600))
	home, err := runtree.OpenHome(filepath.Join(dir, "state"))
	must(t, err)
	defer home.Close()
	run, start, err := home.Reserve(t.Context(), state.Spec{ID: "k3f-0131", Task: "task", Workspace: "/nowhere"})
	must(t, err)
	defer run.Close()
	must(t, start.Release())

	script := `eval "$(vigil completion bash)"
at() { COMP_WORDS=(vigil "$@") COMP_CWORD=$#; $(complete -p vigil | { read -r _ _ name _; echo "$name"; }); echo "${COMPREPLY[*]}"; }
`
	var want string
	for _, c := range [][2]string{
		{"repo", "report"}, {"help doc", "doctor"}, {"report --m", "--markdown"}, {"report ''", "k3f-0131"}, {"logs -f k", "k3f-0131"},
		{"tell k3f ''", ""}, {"answer --gate g1 ''", "k3f-0131"}, {"run --escalate-to c", "cheap claude codex"}, {"run --agent = ch", "cheap"},
		{"run --mode =", "read-only workspace-write full-access"}, {"run --config my", "my file.toml"}, {"run --workspace ''", "state"},
		{"run @my", `@my\ file.toml`}, {"tell k3f @ st", "@state/"}, {"run --check @my", ""},
		{"run --model ''", ""}, {"completion ''", "bash zsh fish"}, {"policy ''", "check"}, {"policy check -- --", ""}, {"nonsense ''", ""},
	} {
		script += "echo -n \"" + c[0] + ": \"; at " + c[0] + "\n"
		want += c[0] + ": " + c[1] + "\n"
	}
	shell := exec.CommandContext(t.Context(), bash, "--norc", "-c", script)
	shell.Dir, shell.Env = dir, []string{"PATH=" + dir, "VIGIL_HOME=" + home.Path(), "VIGIL_CONFIG=" + filepath.Join(dir, "my file.toml"), "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + dir}
	if got, err := shell.CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("%v: got\n%s\nwant\n%s", err, got, want)
	}
}
