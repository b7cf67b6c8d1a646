package checkpoint

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// newRun is a workspace whose run has taken checkpoint 0, with room for limit bytes of ignored files.
func newRun(t *testing.T, content files, limit int64) (f *fixture, origin string) {
	f = newFixture(t, content)
	opts := f.opts
	opts.Run = "run"
	f.open(opts)
	origin = f.snap()
	f.must(f.KeepIgnored(t.Context(), state.Period{}, limit))
	return f, origin
}

func (f *fixture) compareIgnored() IgnoredChanges {
	f.Helper()
	f.snap()
	changes, err := f.CompareIgnored(f.Context())
	f.must(err)
	return changes
}

func none(string) bool { return false }

var (
	asGiven = files{".gitignore": "*.log\ndist\n.env\nlib/\n", ".env": "mine", "dist/old": "old", "dist/gone": "gone", "node_modules/a": "a", "tests/a": "a", "tests/b/c": "c"}
	asLeft  = files{
		".gitignore": asGiven[".gitignore"], ".env": "theirs", "dist/old": "old", "dist/new": "new", "node_modules/a": "edited", "tests/a": "weak", "tests/b": "a file now",
		"app/lib/calc.py": "calc", "app/lib/__pycache__/calc.pyc": "", "__pycache__/x.pyc": "", "run.log": "log", "tests/added": "",
	}
)

// stageAll leaves the workspace as its closing proof has it in the end.
func stageAll(f *fixture, origin string) *Staging {
	f.remove("dist/gone", "tests/b")
	f.put(asLeft)
	deliverable, leftOut := f.compareIgnored().Deliverable(none, false)
	if want := []string{".env", "app/lib/calc.py", "dist/new", "run.log"}; !slices.Equal(leftOut, want) {
		f.Errorf("left out %q, want %q", leftOut, want)
	}
	originals, err := f.SwapsTo(f.Context(), f.snap(), origin, func(name string) bool { return strings.HasPrefix(name, "tests/") })
	f.must(err)
	staging := f.NewStaging()
	f.must(staging.Apply(f.Context(), deliverable))
	f.must(staging.Apply(f.Context(), originals))
	want := maps.Clone(asGiven)
	want["node_modules/a"], want["__pycache__/x.pyc"] = "edited", ""
	f.wantOnDisk(want)
	return staging
}

func TestStagingIsUndoneWhateverTheChecksWrote(t *testing.T) {
	f, origin := newRun(t, asGiven, 1<<20)
	staging := stageAll(f, origin)
	staged, err := os.Stat(f.path("tests/a"))
	f.must(err)
	f.put(files{".env": "by a check", "dist/new": "rebuilt", "app/lib/other": ""})
	f.must(staging.Undo())
	// Nothing tells that from a person's edit, so it is kept.
	aside, err := f.ListSetAside()
	if err != nil || len(aside) != 1 {
		t.Fatalf("set aside: %v, %v", aside, err)
	}
	want := maps.Clone(asLeft)
	want[aside[0].Now], want[filepath.Dir(aside[0].Now)+"/.gitignore"] = "by a check", "*\n"
	f.wantOnDisk(want)
	if back, err := os.Stat(f.path("tests/a")); err != nil || back.ModTime().Unix() <= staged.ModTime().Unix() {
		t.Errorf("a build tool would take the file for its stand-in: %v, %v", back, err)
	}
}

func TestStagingAcrossFileSystems(t *testing.T) {
	other, err := os.MkdirTemp("/dev/shm", "store") //nolint:usetesting // It has to be on another file system.
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("there is no second file system")
	}
	defer os.RemoveAll(other)
	f := newFixture(t, asGiven)
	opts := f.opts
	opts.Dir, opts.Run = filepath.Join(other, "store"), "run"
	f.open(opts)
	origin := f.snap()
	f.must(f.KeepIgnored(t.Context(), state.Period{}, 1<<20))
	f.must(stageAll(f, origin).Undo())
	f.wantOnDisk(asLeft)
}

func TestWhatAPersonWritesInAStagedPlaceAfterACrashIsKept(t *testing.T) {
	f, origin := newRun(t, asGiven, 1<<20)
	stageAll(f, origin).stopBeat()
	crashed := time.Now().Add(-time.Hour)
	f.must(os.Chtimes(f.beside(planFile), crashed, crashed))
	f.put(files{"tests/a": "my edit", "run.log": "my log"})
	f.open(f.opts)
	aside, err := f.ListSetAside()
	f.must(err)
	on := f.read(".")
	for name, want := range (files{"tests/a": "my edit", "run.log": "my log"}) {
		if at := slices.IndexFunc(aside, func(d state.Displaced) bool { return d.Path == name }); at < 0 || on[aside[at].Now] != want {
			t.Errorf("%s is lost: %v", name, aside)
		}
	}
	for name, want := range asLeft {
		if on[name] != want {
			t.Errorf("%s holds %q, want %q", name, on[name], want)
		}
	}
}

func TestTheSmallestIgnoredPathsAreKeptFirst(t *testing.T) {
	f, _ := newRun(t, files{".gitignore": "*\n!.gitignore\n", ".env": "12345", "build/a": "1", "data/big": "1234567890", "data/small": "123"}, 8)
	if got, want := f.Unkept(), []string{"build/a", "data/big"}; !slices.Equal(got, want) {
		t.Errorf("unkept: %q, want %q", got, want)
	}
	f.remove(".env", "data", ".gitignore")
	f.put(files{"build/a": "2", "build/new": ""})
	f.wantCaptured("build/new")
	changes := f.compareIgnored()
	if got, want := changes.Uncopied(), []string{"build/a", "data/big"}; !slices.Equal(got, want) {
		t.Errorf("lost for good: %q, want %q", got, want)
	}
	_, err := f.RestoreIgnored(t.Context(), changes.Deleted)
	f.must(err)
	f.wantOnDisk(files{".env": "12345", "data/small": "123", "build/a": "2", "build/new": ""})
}

func TestCopiesGoWithTheLastRunThatHasThem(t *testing.T) {
	f, _ := newRun(t, files{".gitignore": ".env", ".env": "mine"}, 1<<20)
	for _, want := range []int{1, 0} {
		f.must(Shrink(t.Context(), f.opts.Git, f.opts.Dir))
		if copies, err := os.ReadDir(f.beside(keptDir)); err != nil || len(copies) != want {
			t.Errorf("%d copies, want %d: %v", len(copies), want, err)
		}
		f.must(os.RemoveAll(f.beside(runsDir)))
	}
}
