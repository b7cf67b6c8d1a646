package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/docstest"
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

func commands() []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(new(app).newRoot().Commands()), func(c *cobra.Command) bool { return c.Name() == "help" })
}

func find(name string) *cobra.Command {
	all := commands()
	if at := slices.IndexFunc(all, func(c *cobra.Command) bool { return c.Name() == name }); at >= 0 {
		return all[at]
	}
	return nil
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for name := range examples {
		if find(name) == nil {
			t.Errorf("there are examples of %s, which is no command", name)
		}
	}
	for _, c := range commands() {
		if len(examples[c.Name()]) == 0 || !strings.Contains(overview(c.Root()), "\n  "+c.Name()+" ") {
			t.Errorf("%s needs an example in examples.go, and a line in the overview", c.Name())
		}
		for _, e := range examples[c.Name()] {
			calls := invocations(t, e.line)
			if len(calls) != 1 || calls[0][0] != c.Name() || !strings.Contains(usage(c), e.line) {
				t.Fatalf("%q is not shown as one call of %s", e.line, c.Name())
			}
			flags := find(c.Name()).Flags()
			if err := flags.Parse(calls[0][1:]); err != nil {
				t.Errorf("%s: %v", e.line, err)
			} else if strings.HasPrefix(c.Use, c.Name()+" ID") && flags.Arg(0) != "k3f" {
				t.Errorf("%s names no run", e.line)
			}
		}
	}
}

func TestGroupsNameWhatExistsAndHideNothing(t *testing.T) {
	var helps string
	for _, c := range commands() {
		helps += usage(c)
		for _, name := range flagNames(c) {
			if !strings.Contains(usage(c), " --"+name+" ") {
				t.Errorf("the help of %s lacks --%s", c.Name(), name)
			}
		}
	}
	for _, g := range flagGroups {
		for name := range strings.FieldsSeq(g.names) {
			if !strings.Contains(helps, "  --"+name+" ") {
				t.Errorf("%q lists %s, which does not exist", g.title, name)
			}
		}
	}
}

func TestOnlyANewRunHasDefaults(t *testing.T) {
	if resume := usage(find("resume")); strings.Contains(resume, "default") || !strings.Contains(resume, "keeps every setting") {
		t.Errorf("the help of resume:\n%s", resume)
	}
	if run := usage(find("run")); !strings.Contains(run, "(default: 25)") {
		t.Errorf("the help of run:\n%s", run)
	}
}

func TestTheReferenceIsTheHelp(t *testing.T) {
	var page string
	for _, c := range commands() {
		page += fmt.Sprintf("## %s\n\n%s%s.\n\n```text\n%s\n```\n\n", c.Name(), strings.ToUpper(c.Short[:1]), c.Short[1:], usage(c))
	}
	docstest.Part(t, "../../docs/reference/commands.md", "commands", page)
}

func TestCompletion(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	must(t, os.WriteFile("my file.toml", []byte("agents.cheap.kind = 'claude'"), 0o600))
	home, err := runtree.OpenHome(filepath.Join(dir, "state"))
	must(t, err)
	defer home.Close()
	run, start, err := home.Reserve(t.Context(), state.Spec{ID: "k3f-0131", Task: "task", Workspace: "/nowhere"})
	must(t, err)
	defer run.Close()
	must(t, start.Release())
	output := func(args ...string) string {
		var out strings.Builder
		root := (&app{stdout: &out, env: map[string]string{"VIGIL_HOME": home.Path(), "VIGIL_CONFIG": "my file.toml"}}).newRoot()
		root.SetErr(io.Discard)
		root.SetArgs(args)
		must(t, root.Execute())
		return out.String()
	}

	// What follows the colon tells the shell to complete files (0), directories (16) or nothing more (4), and to add no space (2).
	for typed, want := range map[string]string{
		"repo": "report :4", "help doc": "doctor :4", "report --m": "--markdown :4", "report ": "k3f-0131 :4", "logs -f k": "k3f-0131 :4",
		"tell k3f ": ":4", "answer --gate g1 ": "k3f-0131 :4", "run --escalate-to c": "cheap claude codex :4", "run --agent=ch": "cheap :4",
		"run --mode ": "read-only workspace-write full-access :4", "run --config my": ":0", "run --workspace ": ":16", "run ": ":4",
		"run @my": "@my file.toml :4", "tell k3f @st": "@state/ :6", "run --check @my": ":4", "run --model ": ":4",
		"completion ": "bash zsh fish powershell :4", "policy ": "check :4", "policy check -- --": ":4", "nonsense ": ":4",
	} {
		got := output(append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(typed, " ")...)...)
		if got = strings.Join(strings.Fields(got), " "); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
	for shell, hook := range map[string]string{"bash": "-F __start_vigil", "zsh": "#compdef vigil", "fish": "complete -c vigil", "powershell": "Register-ArgumentCompleter"} {
		if !strings.Contains(output("completion", shell), hook) {
			t.Errorf("the script for %s lacks %q", shell, hook)
		}
	}
}
