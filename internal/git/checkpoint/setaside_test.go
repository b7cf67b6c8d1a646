package checkpoint

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestWhatNoSnapshotHoldsIsSetAsideAndComesBackWithTheUndo(t *testing.T) {
	for name, c := range map[string]struct {
		start, unseen files
		rules         string
	}{
		"an ignored file":                  {files{"a/.env": "old"}, files{"a/.env": "new"}, ".env"},
		"a file in an ignored directory":   {files{"a/b/c": "old"}, files{"a/b/c": "new"}, "a/"},
		"an ignored directory for a file":  {files{"a": "old"}, files{"a/b/c": "new"}, "a/"},
		"an ignored file for a directory":  {files{"a/b/c": "old", "a/.gitignore": "x"}, files{"a": "new"}, "a"},
		"an ignored link for a file":       {files{"a": "old"}, files{"a": "->new"}, "a"},
		"an ignore file that hides itself": {files{"a/.gitignore": "old"}, files{"a/.gitignore": "*"}, ""},
		"the top ignore file":              {files{".gitignore": "old"}, files{".gitignore": "*"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.start)
			before := f.snap()
			f.remove("a")
			f.put(files{".gitignore": c.rules})
			f.put(c.unseen)
			after, all := f.snap(), f.read(".")
			f.wantSetAside(f.restore(before), c.unseen, c.start)
			if f.snap() != before {
				t.Error("what was set aside is captured")
			}
			f.open(f.opts)
			if undo := f.restore(after); len(undo.Returned) != 1 || len(undo.SetAside)+len(undo.Stayed) > 0 {
				t.Errorf("the undo gave %+v", undo)
			}
			f.wantOnDisk(all)
		})
	}
}

func TestAnEditSinceTheSnapshotIsSetAsideOutOfGitsSight(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.commitAll(".")
	before := f.snap()
	f.put(files{"a": "2"})
	after := f.snap()
	f.put(files{"a": "3"})
	f.wantSetAside(f.restoreFrom(after, before), files{"a": "3"}, files{"a": "1"})
	if status := f.run(".", "status", "--porcelain"); status != "" {
		t.Errorf("git sees %q", status)
	}
}

func TestAnIgnoredFileThatIsRightAlreadyIsLeftAlone(t *testing.T) {
	f := newFixture(t, files{"a": "1", "b": "1"})
	before := f.snap()
	f.put(files{".gitignore": "a", "b": "2"})
	after := f.snap()
	f.restore(before)
	f.wantOnDisk(files{"a": "1", "b": "1"})
	if undo := f.restore(after); !slices.Equal(undo.Stayed, []string{"a"}) {
		t.Errorf("the undo gave %+v", undo)
	}
}

func TestNothingIsBroughtBackOverNewWorkOrByARevert(t *testing.T) {
	f := newFixture(t, files{"a": "old"})
	before := f.snap()
	f.put(files{".gitignore": "a", "a": "new"})
	after := f.snap()
	f.restore(before)
	f.put(files{".gitignore": "a", "a": "newer"})
	f.wantSetAside(f.restore(after), files{"a": "new"}, files{".gitignore": "a", "a": "newer"})
	f.remove("a")
	result, err := f.Revert(t.Context(), f.snap(), after, false)
	f.must(err)
	f.wantSetAside(result, files{"a": "new"}, files{".gitignore": "a"})
}

func TestARestoreThatFailsStillSaysWhatItSetAside(t *testing.T) {
	ostest.NeedUnix(t, "a shell script in git's place")
	start := files{"a": "1", "z": "1"}
	f := newFixture(t, start)
	before, opts := f.snap(), f.opts
	f.put(files{".gitignore": "a", "a": "2", "z": "2"})
	f.wrapGit(`if [ "$1" = cat-file ]; then '` + opts.Git + `' "$@" | head -n 2; exit 1; fi`)
	result, err := f.Restore(t.Context(), f.snap(), before)
	if err == nil {
		t.Fatal("a restore that was cut short succeeded")
	}
	half := maps.Clone(start)
	half["z"] = "2"
	f.wantSetAside(result, files{"a": "2"}, half)
	f.open(opts)
	f.wantSetAside(f.restore(before), files{"a": "2"}, start)
}

func TestAReadOnlyDirectoryIsSetAside(t *testing.T) {
	f := newFixture(t, files{"a": "file"})
	before := f.snap()
	f.remove("a")
	f.put(files{".gitignore": "a/", "a/b": "new"})
	f.must(os.Chmod(f.path("a"), 0o555))
	after := f.snap()
	f.wantSetAside(f.restore(before), files{"a/b": "new"}, files{"a": "file"})
	f.restore(after)
	f.must(os.Chmod(f.path("a"), 0o755))
	f.wantOnDisk(files{".gitignore": "a/", "a/b": "new"})
}
