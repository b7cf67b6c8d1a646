package sandbox

import (
	"os"
	"slices"
	"testing"
)

func TestLinksBeyondWhatIsMissingAreResolved(t *testing.T) {
	base := resolve(t.TempDir()).path
	if err := os.Symlink("real/inner", base+"/link"); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"/gone/deeper/../../link/x", "/link/x", "/gone/.././link//x", "/link/../../link/x"} {
		if got := resolve(base + path); got.path != base+"/real/inner/x" || !slices.Contains(got.links, base+"/link") {
			t.Errorf("%s leads to %+v", path, got)
		}
	}
}
