package checkpoint

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

func TestAFileThatBecomesIgnoredIsNotCalledDeleted(t *testing.T) {
	f := newFixture(t, files{".env": "hidden\n", "dist/gone": "gone\n", "dist/kept": "hidden too\n", "out": "file\n", "z": "1\n"})
	before := f.snap()
	f.remove("dist/gone", "out")
	f.put(files{".gitignore": ".env\ndist/\nout/\n", "out/x": ""})
	f.snap()
	f.open(f.opts)
	f.put(files{"z": strings.Repeat("2", 100_000) + "\n"})
	after := f.snap()
	f.wantChanges(before, after, Change{Path: ".env", Status: Ignored}, Change{Path: ".gitignore", Status: "added"},
		Change{Path: "dist/gone", Status: "deleted"}, Change{Path: "dist/kept", Status: Ignored}, Change{Path: "out", Status: "deleted"}, Change{Path: "z", Status: "modified"})

	reader := OpenReader(f.opts.Git, f.opts.Dir)
	whole := func(to string) string {
		var text strings.Builder
		f.must(reader.WholePatch(t.Context(), before, to, PatchForm{Exact: true}, func(patch *bufio.Reader) error {
			_, err := io.Copy(&text, patch)
			return err
		}))
		return text.String()
	}
	forModel, _, err := f.Diff(t.Context(), before, after, 1<<20)
	f.must(err)
	patches, _, err := reader.Patches(t.Context(), before, after, "", Limits{Files: 9, BytesPerFile: 1 << 20, Bytes: 1 << 20})
	f.must(err)
	var hunks string
	for _, patch := range patches {
		hunks += patch.Hunks
	}
	for _, patch := range []string{whole(after), forModel, hunks} {
		if strings.Contains(patch, "hidden") || !strings.Contains(patch, "-gone\n") || !strings.HasSuffix(patch, "+"+f.read(".")["z"]) {
			t.Errorf("the patch is %.900q", patch)
		}
	}

	f.put(files{"copy": "hidden\n"})
	if patch := whole(f.snap()); strings.Contains(patch, "rename") || !strings.Contains(patch, "+hidden\n") {
		t.Errorf("with a copy the patch is %.900q", patch)
	}
	f.remove(".env", "dist", "out", "z", "copy")
	if patch := whole(f.snap()); !strings.Contains(patch, "-hidden\n") {
		t.Errorf("once the file is deleted the patch is %q", patch)
	}
}
