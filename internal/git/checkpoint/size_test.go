//go:build unix

package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/git"
)

// grow makes a sparse file, which takes no room until it is copied.
func (f *fixture) grow(name string, size int64) {
	f.Helper()
	f.put(files{name: ""})
	f.must(os.Truncate(f.path(name), size))
}

func (f *fixture) wantRefusal(err error, words ...string) {
	f.Helper()
	for _, word := range append(words, ".gitignore") {
		if !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), word) {
			f.Errorf("got %v; want a refusal with %q", err, word)
		}
	}
}

func TestAnOversizedFileIsSkippedAndNeverWrittenOver(t *testing.T) {
	f := newFixture(t, files{"db": "small"})
	first := f.snap()
	f.put(files{"db": "larger"})
	second := f.snap()
	f.grow("db", maxFileSize+1)
	f.grow("disk.img", 50<<30)
	want := []string{"db", "disk.img"}
	if got, _, err := ValidateSize(t.Context(), f.opts, 0); err != nil || !slices.Equal(got, want) {
		t.Errorf("ValidateSize = %q, %v", got, err)
	}
	if got, err := f.Snapshot(t.Context()); err != nil || got.Tree != second || !slices.Equal(got.Skipped, want) {
		t.Errorf("Snapshot = %+v, %v", got, err)
	}

	wantSizes := func(sizes map[string]int64) {
		for name, size := range sizes {
			if info, err := os.Stat(f.path(name)); err != nil || info.Size() != size {
				t.Errorf("%s is %v (%v), want the size %d", name, info, err, size)
			}
		}
	}
	moved := f.restoreFrom(second, first).SetAside[0]
	wantSizes(map[string]int64{moved.Now: maxFileSize + 1, "db": int64(len("small")), "disk.img": 50 << 30})
	f.restore(second)
	wantSizes(map[string]int64{"db": maxFileSize + 1, "disk.img": 50 << 30})
}

func TestAWorkspaceOverTheLimitIsRefusedUntilItIsIgnored(t *testing.T) {
	f := newFixture(t, nil)
	for i := range 20 {
		f.grow(fmt.Sprint("videos/", i), maxFileSize)
	}
	if oversized, _, err := ValidateSize(t.Context(), f.opts, 0); err != nil || oversized != nil {
		t.Errorf("at the limit: %q, %v", oversized, err)
	}
	f.put(files{"a": "1"})
	_, _, err := ValidateSize(t.Context(), f.opts, 0)
	f.wantRefusal(err, "over 20 GB", `"videos"`)
	_, err = f.Snapshot(t.Context())
	f.wantRefusal(err, "over 20 GB", `"videos"`)

	f.put(files{".gitignore": "videos"})
	f.wantCaptured(".gitignore", "a")
}

func TestTooManyFilesAreRefused(t *testing.T) {
	f := newFixture(t, files{"a": "", "mail/1": "", "mail/2": "", "node_modules/uncounted": ""})
	f.capacity.files = 3
	f.must(f.validateSize(t.Context(), nil))
	f.put(files{"mail/3": ""})
	f.wantRefusal(f.validateSize(t.Context(), nil), "over 3 files", `"mail"`)
}

func TestASnapshotDoesNotFillTheDisk(t *testing.T) {
	f := newFixture(t, files{"a": "1"})
	f.snap()
	f.capacity.free = func(string) (uint64, error) { return 500 << 20, nil }
	f.grow("build/out", 450<<20)
	_, err := f.Snapshot(t.Context())
	f.wantRefusal(err, "450 MB to store", "500 MB free", `"build"`)

	stored := &node{mode: git.ModeDir}
	stored.insert("build/out", git.ModeFile, git.EmptyTree)
	f.must(f.validateSize(t.Context(), stored))
}
