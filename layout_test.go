package vigil

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

const module = "github.com/vigil/vigil/"

var positions = token.NewFileSet()

// sources is every Go file that is not a test, by its slash-separated path.
var sources = sync.OnceValue(func() map[string]*ast.File {
	files := map[string]*ast.File{}
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return filepath.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			files[filepath.ToSlash(name)], err = parser.ParseFile(positions, name, nil, 0)
		}
		return err
	})
	if err != nil {
		panic(err)
	}
	return files
})

func under(name string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") })
}

// imports maps each of our packages to what it imports on any system. Ours are named without the module.
func imports() map[string][]string {
	all := map[string][]string{}
	for name, file := range sources() {
		dir := path.Dir(name)
		all[dir] = append(all[dir], dir)
		for _, spec := range file.Imports {
			all[dir] = append(all[dir], strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module))
		}
	}
	return all
}

// reach is a package and all that our code imports for it, directly or not.
func reach(imports map[string][]string, from string) []string {
	reached := []string{from}
	for i := 0; i < len(reached); i++ {
		for _, next := range imports[reached[i]] {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return reached
}

// floors lists the top-level directories from the top down.
var floors = []string{".", "cmd", "dashboard", "supervisor", "fakecli", "harness", "adapters", "runtree", "web", "internal"}

func TestNoImportRunsUpAFloor(t *testing.T) {
	floorOf := func(pkg string) int {
		top, _, _ := strings.Cut(pkg, "/")
		return slices.Index(floors, top)
	}
	all := imports()
	for from, imported := range all {
		if floorOf(from) < 0 {
			t.Errorf("%s is on no floor", from)
		}
		for _, to := range imported {
			if all[to] != nil && floorOf(to) < floorOf(from) {
				t.Errorf("%s imports %s, which is above it", from, to)
			}
		}
	}
}

func TestPackagesKeepTheirDistance(t *testing.T) {
	all := imports()
	for _, ban := range []struct{ from, to, why string }{
		{"adapters", "runtree", "a backend knows only its own CLI"},
		{"cmd/vigil", "fakecli/modelserver", "the shipped binary has no use for it"},
		{"dashboard supervisor fakecli", "harness", "they know a worker only as a process"},
	} {
		for _, dir := range append(strings.Fields(ban.from), ban.to) {
			if all[dir] == nil {
				t.Errorf("a rule names %s, which is gone", dir)
			}
		}
		for from := range all {
			if under(from, strings.Fields(ban.from)...) && slices.Contains(reach(all, from), ban.to) {
				t.Errorf("%s depends on %s, but %s", from, ban.to, ban.why)
			}
		}
	}
}

func TestOnlyTheFleetProgramLinksTemporal(t *testing.T) {
	for program, want := range map[string]bool{"./cmd/vigil": false, "./cmd/vigil-fleet": true} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", program).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, library := range []string{"go.temporal.io/", "google.golang.org/grpc"} {
			if got := strings.Contains(string(out), library); got != want {
				t.Errorf("%s links %s: %v", program, library, got)
			}
		}
	}
}

// The list is of what is allowed, so that a new way to reach the system is refused too.
func TestTheModelTheCoreAndTheViewDoNoIO(t *testing.T) {
	pure := strings.Fields(`bytes cmp encoding encoding/json errors fmt iter maps math reflect regexp slices sort strconv strings sync time
		unicode unicode/utf8 unicode/utf16 github.com/cenkalti/backoff/v4`)
	all := imports()
	for _, from := range []string{"internal/model/episode", "internal/model/settings", "internal/model/state", "harness/internal/core", "runtree/view"} {
		if all[from] == nil {
			t.Errorf("%s is gone", from)
		}
		for _, to := range reach(all, from) {
			if all[to] == nil && !slices.Contains(pure, to) {
				t.Errorf("%s depends on %s, which is not known to be free of I/O", from, to)
			}
		}
	}
}

// inspect visits every node of a type in every source file.
func inspect[N ast.Node](visit func(file string, node N)) {
	for name, file := range sources() {
		for node := range ast.Preorder(file) {
			if wanted, ok := node.(N); ok {
				visit(name, wanted)
			}
		}
	}
}

// lastName is the Name of Name or of pkg.Name.
func lastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	}
	return ""
}

func TestOnlyTheOperatorSendsCommands(t *testing.T) {
	made := 0
	inspect(func(file string, literal *ast.CompositeLit) {
		if name, ok := literal.Type.(*ast.SelectorExpr); ok && lastName(name.X) == "state" && name.Sel.Name == "Command" {
			made++
			// The worker turns a signal into a command to itself, and the supervisor starts and revives runs.
			if !under(file, "supervisor", "harness", "runtree") {
				t.Errorf("%s makes a command; have supervisor/operator do that", positions.Position(literal.Pos()))
			}
		}
	})
	if made == 0 {
		t.Error("found no command at all")
	}
}

// A switch that means to handle only some kinds says so with a default case.
func TestASwitchOverRecordsOrActionsNamesEveryKind(t *testing.T) {
	for dir, method := range map[string]string{"internal/model/state": "apply", "harness/internal/core": "action"} {
		kinds := map[string]bool{}
		inspect(func(file string, fn *ast.FuncDecl) {
			if path.Dir(file) == dir && fn.Recv != nil && fn.Name.Name == method {
				kinds[lastName(fn.Recv.List[0].Type)] = true
			}
		})
		if listed := len(state.Kinds()); method == "apply" && listed != len(kinds) {
			t.Errorf("there are %d kinds of record, and record.go names %d", len(kinds), listed)
		}
		whole := 0
		inspect(func(file string, statement *ast.TypeSwitchStmt) {
			missing := maps.Clone(kinds)
			for _, clause := range statement.Body.List {
				types := clause.(*ast.CaseClause).List
				if types == nil {
					return
				}
				for _, expr := range types {
					if name, qualified := expr.(*ast.SelectorExpr); path.Dir(file) == dir || qualified && lastName(name.X) == path.Base(dir) {
						delete(missing, lastName(expr))
					}
				}
			}
			switch len(missing) {
			case len(kinds):
			case 0:
				whole++
			default:
				t.Errorf("%s lacks %v", positions.Position(statement.Pos()), slices.Sorted(maps.Keys(missing)))
			}
		})
		if whole == 0 {
			t.Errorf("no switch names every kind in %s", dir)
		}
	}
}

func TestABackendIsNamedOnlyInItsOwnPackageAndTheRegistry(t *testing.T) {
	backend := regexp.MustCompile(`^(` + module + `adapters/)?(claude|opencode|dsh|codex|gemini)$`)
	inspect(func(file string, literal *ast.BasicLit) {
		text, _ := strconv.Unquote(literal.Value)
		if match := backend.FindStringSubmatch(text); match != nil && !under(file, "adapters/"+match[2], "cmd/vigil/backends.go", "fakecli", "harness/config/kindkeys.go") {
			t.Errorf("%s names the backend %s", file, match[2])
		}
	})
}

func TestJobsAreStartedAndConfinedInOnePlace(t *testing.T) {
	// The ground floor cannot import package process, and clitest stands in for a run.
	homes := map[string][]string{
		"proc.Start":   {"harness/job/process/process.go", "internal"},
		"sandbox.Plan": {"harness/job/confine.go", "fakecli/clitest"},
	}
	seen := map[string]bool{}
	inspect(func(file string, selector *ast.SelectorExpr) {
		name := lastName(selector.X) + "." + selector.Sel.Name
		if home, limited := homes[name]; limited {
			seen[name] = true
			if !under(file, home...) {
				t.Errorf("%s uses %s; go through %s", positions.Position(selector.Pos()), name, home[0])
			}
		}
	})
	if len(seen) != len(homes) {
		t.Errorf("found only %v", seen)
	}
}
