package runner

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestAJunctionLeadsToItsTarget(t *testing.T) {
	ostest.SkipOnWine(t, "has no reparse points")
	home, target := t.TempDir(), t.TempDir()
	root, err := os.OpenRoot(home)
	must(err)
	defer root.Close()
	must(junction(root, "skill", target))
	write(filepath.Join(home, "skill", "file"), "through")
	must(root.RemoveAll("skill"))
	wantTree(t, target, map[string]string{"file": "through"})
}
