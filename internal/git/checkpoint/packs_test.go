//go:build unix

package checkpoint

import (
	"strings"
	"testing"
)

func TestShrinkFreesOnlyWhatNoCheckpointHolds(t *testing.T) {
	t.Parallel()
	f := newFixture(t, files{"a": "kept"})
	kept := f.snap()
	f.must(f.Keep(t.Context(), "run", 0, kept))
	f.put(files{"b": "of a removed run"})
	dropped := f.snap()
	// The second time, the new pack has the name of the old one.
	for range 2 {
		f.must(Shrink(t.Context(), f.opts.Git, f.opts.Dir))
		objects := f.inStore("cat-file", "--batch-all-objects", "--batch")
		if !strings.Contains(objects, "kept") || strings.Contains(objects, "of a removed run") {
			t.Fatalf("the store holds %q", objects)
		}
	}
	f.open(f.opts)
	if again := f.snap(); again != dropped {
		t.Errorf("the next snapshot is %s, want %s", again, dropped)
	}
	f.restore(kept)
	f.wantOnDisk(files{"a": "kept"})
}
