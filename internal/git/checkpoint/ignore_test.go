package checkpoint

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/ostest"
)

// TestPatternsAgreeWithGit gives each of many ignore files a directory with the same names in it.
func TestPatternsAgreeWithGit(t *testing.T) {
	rules := []string{
		"\ufeffa\r\n", "#a\n\\#a", "\\!a", "a  ", "a\\ ", "a\\", "[", "[]a]", "[!]]", "[a-]", "[b-a]", "[[:upper:]]", "[[:no:]a]",
		"[[:a]", "[[:punct:]]*", "??", "b\\/a", "b[/]a", "b//a", "/", "**", "**/", "b/**/", "b/**\n!b/b/", "/**/a", "b/**/a", "*\n!*/\n!a",
	}
	pieces := []string{"a", "b", "a", "b", "*", "?", "**", "[ab]", "[^a]", "*.c", "a*", "*b*", "\\*"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var text string
		for range 3 {
			text += []string{"", "", "", "/", "!", "!/"}[random.IntN(6)]
			for i := range 1 + random.IntN(3) {
				text += strings.Repeat("/", min(i, 1)) + pieces[random.IntN(len(pieces))]
			}
			text += []string{"\n", "\n", "/\n"}[random.IntN(3)]
		}
		rules = append(rules, text)
	}
	f := newFixture(t, nil)
	for i, text := range rules {
		content := files{fmt.Sprint(i, "/.gitignore"): text}
		for _, name := range []string{"a", "a ", "#a", "!a", "]", "-", "*", "Z", "ß", "ab.c", "b/a", "b/b/a", "b/b/b", "b/ab/x.c"} {
			if !isReservedName(name[strings.LastIndex(name, "/")+1:]) {
				content[fmt.Sprint(i, "/", name)] = ""
			}
		}
		f.put(content)
	}
	f.initRepo(".")
	got, want := f.listed(f.snap()), git.SplitNUL(f.run(".", "ls-files", "-z", "--others", "--exclude-standard"))
	for i, text := range rules {
		elsewhere := func(name string) bool { return !strings.HasPrefix(name, fmt.Sprint(i, "/")) }
		if got, want := slices.DeleteFunc(slices.Clone(got), elsewhere), slices.DeleteFunc(slices.Clone(want), elsewhere); !slices.Equal(got, want) {
			t.Errorf("under %q captured\n%q, but git lists\n%q", text, got, want)
		}
	}
}

func FuzzPatterns(f *testing.F) {
	names := []string{"a", "a ", "#a", "!a", "]", "-", "*", `\`, "Z", "ß", "ab.c", "b/a", "b/b/a", "b/b/b", "b/ab/x.c"}
	dir := f.TempDir()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir}
		return cmd
	}
	if err := command("init", "-q", "--template=").Run(); err != nil {
		f.Fatal(err)
	}
	for _, rules := range []string{"*.c\n!/ab.c", "b/**/[[:lower:]]\r\n", "**/b/\n\\#a", "[!a-z]\na\\ ", "b/a*/?.c"} {
		f.Add(rules)
	}
	f.Fuzz(func(t *testing.T, rules string) {
		if err := os.WriteFile(filepath.Join(dir, ignoreFile), []byte(rules), 0o600); err != nil {
			t.Fatal(err)
		}
		in := scope{lists: []patternList{{patterns: parsePatterns(rules, false)}}}
		got := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			parts := strings.Split(name, "/")
			for i, part := range parts {
				if in.ignores(strings.Join(parts[:i+1], "/"), part, i < len(parts)-1) {
					return false
				}
			}
			return true
		})
		check := command("-c", "core.ignoreCase=false", "check-ignore", "--no-index", "--stdin", "-z")
		check.Stdin = strings.NewReader(strings.Join(names, "\x00"))
		out, err := check.Output()
		if code := check.ProcessState.ExitCode(); code != 0 && code != 1 {
			t.Fatal(err)
		}
		if want := git.SplitNUL(string(out)); !slices.Equal(got, want) {
			t.Errorf("%q ignores\n%q, but for git\n%q", rules, got, want)
		}
	})
}

func TestEverySourceOfRulesAndTrackedFiles(t *testing.T) {
	f := newFixture(t, files{
		"../.gitignore": "*.above\n/work/anchored\n", ".gitignore": "!wanted.above\ndist/\n", "../../home/.config/git/ignore": "*.global",
		"a.above": "", "wanted.above": "", "anchored": "", "a.global": "", "a.excluded": "", "plain": "", "dist/new": "",
		"dist/deep/tracked": "", "node_modules/new": "", "node_modules/tracked": "", "sub/__pycache__/a.pyc": "", "tracked.above": "",
	})
	f.initRepo("..")
	f.put(files{"../.git/info/exclude": "*.excluded"})
	f.wantCaptured(".gitignore", "plain", "wanted.above")
	f.run(".", "add", "-f", "dist/deep/tracked", "node_modules/tracked", "tracked.above")
	all := []string{".gitignore", "plain", "wanted.above", "dist/deep/tracked", "node_modules/tracked", "tracked.above"}
	f.wantCaptured(all...)

	f.put(files{"../.git/index": "corrupt"})
	f.wantCaptured(all...)
	if got, _ := f.Snapshot(t.Context()); !slices.Equal(got.Skipped, []string{f.path("../.git/index")}) {
		t.Errorf("Skipped = %q", got.Skipped)
	}
}

func TestConfiguredIgnoreSettings(t *testing.T) {
	f := newFixture(t, files{
		"../../home/.gitconfig": "[core]\nexcludesFile=~/ignore\nignoreCase=true\n", "../../home/ignore": "*.swp", "a.SWP": "", "a": "",
	})
	f.wantCaptured("a")
}

func TestWorkspaceThatAnOuterRepositoryIgnores(t *testing.T) {
	for _, rule := range []string{"*", "work/", "*\n!*/", "work/*"} {
		f := newFixture(t, files{"../.gitignore": rule, ".gitignore": "*.log", "a.log": "", "src/a": ""})
		f.initRepo("..")
		f.wantCaptured(".gitignore", "src/a")
	}
}

func TestLinkedWorktree(t *testing.T) {
	ostest.SkipOnWine(t, ostest.BorrowsGit)
	f := newFixture(t, files{"../main/tracked.x": ""})
	f.commitAll("../main")
	f.run("../main", "worktree", "add", "-q", "-b", "side", f.path("."))
	f.put(files{"../main/.git/info/exclude": "*.x", "new.x": "", "new": ""})
	f.wantCaptured("new", "tracked.x")
	if refs, err := f.UserRefs(t.Context()); err != nil || refs.Branch != "side" {
		t.Errorf("UserRefs = %v, %v", refs, err)
	}
}

func TestNestedRepositoriesArePlainFiles(t *testing.T) {
	ostest.SkipOnWine(t, ostest.BorrowsGit)
	f := newFixture(t, files{"module/tracked.log": "", "unborn/a": "", "fake/.git/HEAD": "", "fake/a": "", "fake/a.log": ""})
	f.run("module", "init", "-q", "--separate-git-dir", f.path("../module.git"))
	f.commitAll("module")
	f.initRepo("unborn")
	f.initRepo(".")
	f.run(".", "add", "module")
	f.put(files{".gitignore": "module\n*.log", "module/.gitignore": "*.log", "module/new.log": "", "module/new": ""})
	f.wantCaptured(".gitignore", "fake/a", "module/.gitignore", "module/new", "module/tracked.log", "unborn/a")
}

func TestRepositoryOfAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root, on Unix, can give files away")
	}
	f := newFixture(t, files{"node_modules/tracked": "1"})
	f.commitAll(".")
	f.must(filepath.WalkDir(f.path("."), func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, 12345, 12345) }))
	f.wantCaptured("node_modules/tracked")
	if refs, err := f.UserRefs(t.Context()); err != nil || refs.Head == "" {
		t.Errorf("UserRefs = %v, %v", refs, err)
	}
}

func TestUserRefs(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	check := func(want state.Refs) {
		t.Helper()
		if got, err := f.UserRefs(t.Context()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("UserRefs = %v, %v; want %v", got, err, want)
		}
	}
	check(state.Refs{})
	f.initRepo(".")
	check(state.Refs{Branch: "main"})
	f.commitAll(".")
	head := strings.TrimSpace(f.run(".", "rev-parse", "HEAD"))
	f.run(".", "tag", "v1")
	all := map[string]string{"refs/heads/main": head, "refs/tags/v1": head}
	check(state.Refs{Head: head, Branch: "main", Refs: all})
	f.put(files{".git/HEAD": head + "\n"})
	check(state.Refs{Head: head, Refs: all})

	packed := head + " refs/stash\n"
	for i := range maxRefs + 10 {
		packed += fmt.Sprintf("%s refs/heads/b%d\n", head, i)
	}
	f.put(files{".git/packed-refs": packed, ".git/HEAD": "ref: refs/heads/main\n"})
	if got, err := f.UserRefs(t.Context()); err != nil || len(got.Refs) != maxRefs+2 || got.Refs["refs/stash"] != head || got.Branch != "main" {
		t.Errorf("with many branches: %d refs on %q, %v", len(got.Refs), got.Branch, err)
	}
}
