package checkpoint

import (
	"errors"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestRestoreKeepsLineEndingsLongPathsAndReadOnlyFiles(t *testing.T) {
	deep := strings.Repeat("longer-than-260/", 20) + "x"
	start := files{".gitattributes": "* text=auto eol=lf\n", "dos": "a\r\nb\r\n", "mixed": "a\r\nb\n", "é/名": "1", deep: "1", "locked": "1", "swap": "1"}
	f := newFixture(t, start)
	before := f.snap()
	f.remove("longer-than-260", "é", "swap")
	f.put(files{"dos": "a\nb\n", "mixed": "a\r\nb\r\n", "locked": "2", "added": "", "swap/x": ""})
	f.must(errors.Join(os.Chmod(f.path("locked"), 0o444), os.Chmod(f.path("added"), 0o444)))
	f.restore(before)
	f.wantOnDisk(start)
	if info, err := os.Stat(f.path("locked")); err != nil || info.Mode()&ownerWrite != 0 {
		t.Errorf("a read-only file became writable (%v)", err)
	}
}

func TestRestoreBothWays(t *testing.T) {
	ostest.NeedUnix(t, "executable bits, and any byte in a name")
	first := files{
		"same": "s", "text": "a\r\n\x00\xff", "exec": "#!1", "link": "->same", "file": "f", "dir/deep/x": "x", "linked/x": "mine",
		"new\nline": "1", "-rf": "2", ":(glob)*": "3", `"q\"`: "4", " ": "5", "git~1": "6", "private": "p",
	}
	if runtime.GOOS == "linux" {
		first["\xff\xfe/\xe9"] = "not UTF-8"
	}
	second := files{"same": "s", "text": "->same", "exec": "1", "link": "#!", "file/x": "x", "dir": "d", "linked": "->../outside", "private": "q"}
	f := newFixture(t, first)
	f.put(files{"../outside/x": "theirs"})
	one := f.snap()
	f.remove(".")
	f.put(second)
	f.must(os.Chmod(f.path("private"), 0o600))
	two := f.snap()
	untouched, err := os.Stat(f.path("same"))
	f.must(err)
	for tree, want := range map[string]files{one: first, two: second} {
		for _, step := range []string{one, two, tree} {
			f.restore(step)
		}
		f.wantOnDisk(want)
		if got := f.snap(); got != tree {
			t.Errorf("restored %s, want %s", got, tree)
		}
	}
	if now, err := os.Stat(f.path("same")); err != nil || !os.SameFile(now, untouched) || !now.ModTime().Equal(untouched.ModTime()) {
		t.Errorf("an unchanged file was rewritten (%v)", err)
	}
	if info, err := os.Stat(f.path("private")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v (%v)", info.Mode(), err)
	}
	if outside := f.read("../outside"); !maps.Equal(outside, files{"x": "theirs"}) {
		t.Errorf("wrote through a link: %q", outside)
	}
}

func TestWhatWasPrivateComesBackPrivate(t *testing.T) {
	ostest.NeedUnix(t, "modes")
	f := newFixture(t, files{"keys/id": "secret", "keys/run": "#!", "token": "secret", "open/a": ""})
	f.snap()
	modes := map[string]os.FileMode{"keys": 0o700, "keys/id": 0o600, "keys/run": 0o700, "token": 0o600}
	for name, mode := range modes {
		f.must(os.Chmod(f.path(name), mode))
	}
	for _, name := range []string{"open", "open/a"} {
		info, err := os.Stat(f.path(name))
		f.must(err)
		modes[name] = info.Mode().Perm()
	}
	before := f.snap()
	f.remove("keys", "open")
	f.put(files{"token": "a placeholder that all may read"})
	f.open(f.opts)
	f.restore(before)
	for name, want := range modes {
		// The umask decides whether the group may write to what is not private.
		if info, err := os.Stat(f.path(name)); err != nil || info.Mode().Perm()&^0o022 != want {
			t.Errorf("%s is %v (%v), want %v", name, info, err, want)
		}
	}
}

func TestRestoreDistrustsAWorkspaceThatMovedOn(t *testing.T) {
	f := newFixture(t, files{"a/edited": "1", "target/added": "2", "shared": "1"})
	before := f.snap()
	f.put(files{"a/edited": "2", "b/added": "2", "added": "2", "shared": "2"})
	after := f.snap()
	f.remove("a", "b")
	f.put(files{"a": "->target", "b": "->target", "added": "newer than the snapshot"})
	f.must(os.Link(f.path("shared"), f.path("twin")))
	f.wantSetAside(f.restoreFrom(after, before), files{"a": "->target"}, files{"a/edited": "1", "b": "->target", "target/added": "2", "added": "newer than the snapshot", "shared": "1", "twin": "2"})
}

func TestEditHiddenByANewRuleIsNoticedAndUndone(t *testing.T) {
	start := files{"src/a": "1", "b": "1"}
	f := newFixture(t, start)
	before := f.snap()
	f.put(files{"src/a": "2", "b": "2", ".gitignore": "b\n"})
	f.wantChanges(before, f.snap(), Change{Path: ".gitignore", Status: "added"}, Change{Path: "b", Status: Ignored}, Change{Path: "src/a", Status: "modified"})
	f.wantSetAside(f.restore(before), files{"b": "2"}, start)
}

func TestUnignoredFilesSurviveRestore(t *testing.T) {
	start := files{
		".gitignore": ".env\nvendor/\n", ".env": "secret", "sub/.env": "secret", "vendor/p/.gitignore": "x", "vendor/p/a": "",
		"own/.gitignore": "*", "own/a": "", "excluded": "",
	}
	for name, expose := range map[string]func(*fixture){
		"rule edited":  func(f *fixture) { f.put(files{".gitignore": ""}) },
		"rule deleted": func(f *fixture) { f.remove(".gitignore") },
		"rule added":   func(f *fixture) { f.put(files{"sub/.gitignore": "!.env"}) },
		"file staged":  func(f *fixture) { f.run(".", "add", "-f", ".env") },
		"uncaptured rule deleted": func(f *fixture) {
			f.remove(".git/info/exclude", "own/.gitignore")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, start)
			f.initRepo(".")
			f.put(files{".git/info/exclude": "excluded"})
			before := f.snap()
			expose(f)
			f.put(files{"junk/a": "", "later/.env": "ignored by the restored rules"})
			f.open(f.opts)
			f.restore(before)
			f.put(files{"own/.gitignore": "*"})
			want := maps.Clone(start)
			want["later/.env"] = "ignored by the restored rules"
			f.wantOnDisk(want)
		})
	}
}

func TestRestoreKeepsWhatItNeverCaptured(t *testing.T) {
	f := newFixture(t, files{"swap": "file"})
	f.must(os.Mkdir(f.path("empty"), 0o755))
	before := f.snap()
	f.remove("swap")
	f.put(files{"swap/a": "", "swap/.git/precious": "1", "clone/a": "", "clone/.git/precious": "2", "empty/a": "", "new/deep/a": ""})
	f.must(os.Chmod(f.path("new/deep"), 0o500))
	f.wantSetAside(f.restore(before), files{"swap/.git/precious": "1"}, files{"swap": "file", "clone/.git/precious": "2"})
	_, emptyErr := os.Stat(f.path("empty"))
	_, newErr := os.Stat(f.path("new"))
	if emptyErr != nil || newErr == nil || f.snap() != before {
		t.Errorf("the old empty directory: %v; the new directory: %v", emptyErr, newErr)
	}
}

func TestRestoreCutShortCanBeRepeated(t *testing.T) {
	start := files{"a": "1", "dir/big": strings.Repeat("1", 9000), "z": "1"}
	f := newFixture(t, start)
	before, opts := f.snap(), f.opts
	f.put(files{"a": "2", "dir/big": "2", "z": "2", "added": "2"})
	f.wrapGit(`if [ "$1" = cat-file ]; then '` + opts.Git + `' "$@" | head -c 5000; exit 1; fi`)
	if _, err := f.Restore(t.Context(), f.snap(), before); err == nil {
		t.Fatal("a restore that was cut short succeeded")
	}
	f.wantOnDisk(files{"a": "1", "dir/big": "2", "z": "2"})
	f.put(files{"dir/" + restoreTemp: "as a kill would leave it"})
	f.open(opts)
	f.restore(before)
	f.wantOnDisk(start)
}

// Every directory that is opened allocates, so that counts the work without a clock.
func TestRestoringADeepFileTakesWorkInProportionToItsDepth(t *testing.T) {
	ostest.NeedUnix(t, "a path of 600 characters")
	work := func(depth int) float64 {
		f := newFixture(t, nil)
		empty := f.snap()
		f.put(files{strings.Repeat("d/", depth) + "file": "deep"})
		deep := f.snap()
		return testing.AllocsPerRun(1, func() {
			f.restoreFrom(deep, empty)
			f.restoreFrom(empty, deep)
		})
	}
	if shallow, deep := work(30), work(300); deep > 12*shallow {
		t.Errorf("30 directories deep takes %.0f allocations, and 300 takes %.0f", shallow, deep)
	}
}
