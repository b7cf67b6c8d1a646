package git

import (
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"
)

func TestAMergeFollowsRenames(t *testing.T) {
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "git", "init", "-q", "--bare", dir).CombinedOutput(); err != nil {
		t.Fatal(string(out))
	}
	r := Private("git", dir)
	write := func(stdin string, args ...string) string {
		out, err := r.WithStdin(strings.NewReader(stdin)).Output(t.Context(), args...)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	type files = map[string]string
	blob := func(text string) string { return write(text, "hash-object", "-w", "--stdin") }
	tree := func(blobs files) string {
		var listing strings.Builder
		for name, id := range blobs {
			fmt.Fprintf(&listing, "100644 blob %s\t%s\n", id, name)
		}
		return write(listing.String(), "mktree")
	}
	middle := strings.Repeat("a line that stays\n", 10)
	plain, top, end, both := blob(middle), blob("top\n"+middle), blob(middle+"end\n"), blob("top\n"+middle+"end\n")
	base := tree(files{"old": plain})
	for name, c := range map[string]struct {
		one, other, want files
		conflicts        string
	}{
		"renamed and edited":       {files{"new": plain}, files{"old": end}, files{"new": end}, ""},
		"edited on both sides":     {files{"new": top}, files{"old": end}, files{"new": both}, ""},
		"the same edit":            {files{"new": top}, files{"old": top}, files{"new": top}, ""},
		"the same new name":        {files{"new": top}, files{"new": end}, files{"new": both}, ""},
		"two new names":            {files{"a": top}, files{"b": end}, files{"a": top, "b": end}, "a b"},
		"renamed and deleted":      {files{"new": plain}, files{}, files{"new": plain}, "new"},
		"edited and deleted":       {files{"old": top}, files{}, files{"old": top}, "old"},
		"deleted on both sides":    {files{}, files{}, files{}, ""},
		"renamed, and left as was": {files{"new": plain}, files{"old": plain}, files{"new": plain}, ""},
	} {
		for _, sides := range [][2]files{{c.one, c.other}, {c.other, c.one}} {
			entries, conflicts, err := r.Merge(t.Context(), Merge{Base: base, Ours: tree(sides[0]), Theirs: tree(sides[1]), Labels: [2]string{"ours", "theirs"}})
			got := maps.Clone(sides[0])
			for _, entry := range entries {
				if got[entry.Path] = entry.ID; entry.Mode == ModeNone {
					delete(got, entry.Path)
				}
			}
			if err != nil || !maps.Equal(got, c.want) || strings.Join(conflicts, " ") != c.conflicts {
				t.Errorf("%s, into %v: got %v with conflicts %v and error %v, want %v", name, sides[0], got, conflicts, err, c.want)
			}
		}
	}
}
