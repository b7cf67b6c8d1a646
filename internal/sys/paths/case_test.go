package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOneDirectoryHasOneSpelling(t *testing.T) {
	root, err := Resolve(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	stored := filepath.Join(root, "Café", "App")
	if err := os.MkdirAll(stored, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, given := range []string{"Café/App", "CAFÉ/app", "cafe\u0301/APP"} {
		if got := asStored(filepath.Join(root, given)); got != stored {
			t.Errorf("%s: got %s", given, got)
		}
	}
}
