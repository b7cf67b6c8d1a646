package checkpoint

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func (f *fixture) wantDiff(from string, limit int, wantCut bool, parts ...string) string {
	f.Helper()
	patch, cut, err := f.Diff(f.Context(), from, f.snap(), limit)
	if err != nil || cut != wantCut || len(patch) > limit || !utf8.ValidString(patch) {
		f.Fatalf("Diff with limit %d: %d bytes, cut %v, %v", limit, len(patch), cut, err)
	}
	for _, part := range parts {
		if !strings.Contains(patch, part) {
			f.Errorf("no %q in\n%s", part, patch)
		}
	}
	return patch
}

func TestDiffShowsTextAndNamesBinaries(t *testing.T) {
	f := newFixture(t, files{"é.txt": "old\n", ".gitattributes": "* binary\n"})
	before := f.snap()
	f.wantDiff(before, 0, false)
	f.put(files{"é.txt": "new\ncaf\xe9\n", "image": "\x00pixels"})
	patch := f.wantDiff(before, 9999, false, "+++ b/é.txt", "-old\n+new\n+caf?\n", "b/image differ")
	if strings.Contains(patch, "pixels") {
		t.Error("a binary file was shown")
	}
	f.wantDiff(before, len(patch), false)
	for _, limit := range []int{0, 10, 100, len(patch) - 1} {
		f.wantDiff(before, limit, true)
	}
}

func TestLargeFilesDoNotCrowdOutTheRest(t *testing.T) {
	f := newFixture(t, files{"z.go": "old\n"})
	before := f.snap()
	f.put(files{
		"Cargo.lock": strings.Repeat("pinned\n", 50000), "data": strings.Repeat("é", 200000),
		"long.go": strings.Repeat("code\n", 400) + "the end\n", "z.go": "new\n",
	})
	patch := f.wantDiff(before, 8000, true, "+new\n", "+the end\n", "b/Cargo.lock", "+ééé", "more bytes of this file's diff not shown]")
	if lines := strings.Count(patch, "pinned"); lines > 30 {
		t.Errorf("the lock file took %d lines", lines)
	}
	many := files{}
	for i := range 200 {
		many[fmt.Sprint("generated/", i)] = fmt.Sprintln(i)
	}
	f.put(many)
	f.wantDiff(before, 8000, true, "+new\n", "more changed files not shown]")
}
