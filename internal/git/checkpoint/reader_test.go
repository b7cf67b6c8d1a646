package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestReaderSplitsAPatchByFileWithinItsRoom(t *testing.T) {
	f := newFixture(t, files{"a": "plain\n", "b.txt": "-- old\n", "b/c": "one\n", "d": "x\n", "e": "gone\n"})
	snapshot := func() string {
		taken, err := f.Snapshot(t.Context())
		f.must(err)
		return taken.Tree
	}
	from := snapshot()
	f.put(files{"a": "->target", "b.txt": "++ new\ndiff --git a/x b/x\n", "b/c": strings.Repeat("long", 40<<10) + "\n", "d": "\x00"})
	f.remove("e")
	to := snapshot()
	// A worker may be in the middle of a snapshot, and its files are not debris.
	inUse := filepath.Join(f.opts.Dir, packDir, "tmp_pack_1")
	f.must(os.WriteFile(inUse, nil, 0o600))

	patches, omitted, err := OpenReader(f.opts.Git, f.opts.Dir).Patches(t.Context(), from, to, "", Limits{Files: 4, BytesPerFile: 100, Bytes: 1000})
	f.must(err)
	var got []string
	for _, p := range patches {
		got = append(got, fmt.Sprintf("%s +%d -%d binary=%t cut=%t %q", p.Path, p.Added, p.Removed, p.Binary, p.Cut, p.Hunks))
	}
	want := []string{
		`a +1 -1 binary=false cut=false "@@ -1 +0,0 @@\n-plain\n@@ -0,0 +1 @@\n+target\n\\ No newline at end of file\n"`,
		`b.txt +2 -1 binary=false cut=false "@@ -1 +1,2 @@\n--- old\n+++ new\n+diff --git a/x b/x\n"`,
		`b/c +1 -1 binary=false cut=true "@@ -1 +1 @@\n-one\n"`,
		`d +0 -0 binary=true cut=false ""`,
	}
	if !slices.Equal(got, want) || omitted != 1 {
		t.Errorf("got, with %d omitted:\n%s", omitted, strings.Join(got, "\n"))
	}
	_, err = os.Stat(inUse)
	f.must(err)
}
