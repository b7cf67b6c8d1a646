package testchange

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/git/checkpoint"
)

type files map[string]string

// change snapshots some files, and then the same with others written over them.
func change(t *testing.T, before, after files) (store *checkpoint.Store, from, to string) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	workspace := t.TempDir()
	store, err = checkpoint.Open(checkpoint.Options{Git: git, Dir: filepath.Join(t.TempDir(), "store"), Workspace: workspace})
	var trees []string
	for _, content := range []files{before, after} {
		for name, text := range content {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(filepath.Join(workspace, name)), 0o700), os.WriteFile(filepath.Join(workspace, name), []byte(text), 0o600))
		}
		snapshot, snapErr := store.Snapshot(t.Context())
		if err := errors.Join(err, snapErr); err != nil {
			t.Fatal(err)
		}
		trees = append(trees, snapshot.Tree)
	}
	return store, trees[0], trees[1]
}

func TestWhatIsPutBack(t *testing.T) {
	judge := Judge{checks: []string{"CI=1 bash -e ./run.sh && grep -q ok app.txt && diff out expected.txt"}, written: []string{"tests/last.log"}}
	project := files{
		"a_test.go": "old", "spec.go": "old", "run.sh": "old", "app.txt": "old", "expected.txt": "old", "tests/last.log": "old", ".gitignore": "old",
		"package.json": `{"scripts": {"test": "jest"}}`, "pyproject.toml": "[project]\nversion = '1'\n[tool.pytest]\n",
	}
	for name, c := range map[string]struct {
		before, after files
		want          string
	}{
		"the work itself":            {project, files{"spec.go": "new", "app.txt": "new", ".gitignore": "new", "tests/last.log": "new", "b_test.go": "new"}, ""},
		"a test, and so a new one":   {project, files{"a_test.go": "new", "b_test.go": "new", "b.go": "new"}, "a_test.go b_test.go"},
		"what a check runs or wants": {project, files{"run.sh": "new", "expected.txt": "new"}, "expected.txt run.sh"},
		"new configuration":          {project, files{"GNUmakefile": "new"}, "GNUmakefile"},
		"a first Makefile":           {files{"README": ""}, files{"Makefile": "new", "a_test.go": "new"}, ""},
		"a dependency": {project, files{
			"package.json": `{"dependencies": {"a": "1"}, "scripts": {"test": "jest"}}`, "pyproject.toml": "[project]\nversion = '2'\n[tool.pytest]\n[tool.uv]\n",
		}, ""},
		"how tests are run": {project, files{"package.json": `{"scripts": {"test": "true"}}`, "pyproject.toml": "[tool.pytest]\naddopts = '--co'\n"}, "package.json pyproject.toml"},
	} {
		store, from, to := change(t, c.before, c.after)
		swaps, _, err := judge.Originals(t.Context(), store.Reader, from, to)
		var got []string
		for _, swap := range swaps {
			got = append(got, swap.Path)
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestAddedLinesAreToldFromWeakenedOnes(t *testing.T) {
	const old = "def test_a():\n    assert a() == 1\n"
	for text, want := range map[string]bool{
		old + "def test_b():\n    assert b()\n": true, "def test_a():\n    assert a()\n": false,
		"@pytest.mark.skip\n" + old: false, "def test_a():\n    return\n    assert a() == 1\n": false,
	} {
		store, from, to := change(t, files{"test_a.py": old}, files{"test_a.py": text})
		got, err := Judge{}.Among(t.Context(), store.Reader, from, to, []checkpoint.Change{{Path: "test_a.py", Status: checkpoint.Modified}})
		if err != nil || len(got) != 1 || got[0].OnlyAdds != want {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestWhatMeasuresIsToldFromWhatIsMeasured(t *testing.T) {
	for _, c := range []struct {
		command, file string
		measures      bool
	}{
		{"./time.sh", "time.sh", true},
		{"cd tools && python3 -u timing.py app.py | tail -1", "tools/timing.py", true},
		{"python3 timing.py app.py", "app.py", false},
		{"wc -c < bundle.js", "bundle.js", false},
		{"/usr/bin/time -f %e python3 app.py", "app.py", false},
		{"hyperfine './app.sh' && ./read.sh", "app.sh", false},
		{"hyperfine './app.sh' && ./read.sh", "read.sh", true},
		{"make -s speed", "Makefile", true},
		{"./speed", "Makefile", false},
		{"cargo bench", "benches/parse.rs", true},
		{"go test -bench .", "sort_bench_test.go", true},
		{"go test -bench .", "workbench.go", false},
	} {
		if got := Measures(c.command, c.file); got != c.measures {
			t.Errorf("%s of %q: got %t", c.file, c.command, got)
		}
	}
}
