package runner

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/sys/ostest"
)

func TestOnlyNewEmptyDirectoriesAreLitter(t *testing.T) {
	tr := newTrial(t, "text:started stay")
	at := func(name string) string { return filepath.Join(tr.Request.Workspace, name) }
	stays := map[string]bool{"old": true, "filled": true, "file": true, "link": ostest.HasSymlinks(), "new": false, "never": false}
	for name := range stays {
		tr.Launch.LeftoverDirs = append(tr.Launch.LeftoverDirs, at(name))
	}
	must(os.Mkdir(at("old"), 0o700))
	tr.once("started", func() {
		must(os.Mkdir(at("new"), 0o700))
		must(os.MkdirAll(at("filled/inner"), 0o700))
		must(os.WriteFile(at("file"), nil, 0o600))
		plantLinks(map[string]string{at("link"): "old"})
		close(tr.abort)
	})
	tr.play(t)
	for name, want := range stays {
		if _, err := os.Lstat(at(name)); (err == nil) != want {
			t.Errorf("%s: %v, want it to be there: %t", name, err, want)
		}
	}
}

func TestAFreshDirectoryHoldsNothingOld(t *testing.T) {
	tr := newTrial(t, "result:done")
	dir := filepath.Join(tr.Request.Home, "cli")
	must(os.MkdirAll(filepath.Join(dir, "planted"), 0o700))
	tr.Launch.Files = []adapters.File{{Path: dir, Dir: true, Fresh: true}, {Path: filepath.Join(dir, "config"), Content: []byte("x")}}
	tr.play(t)
	if entries, err := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != "config" {
		t.Errorf("it holds %v (%v)", entries, err)
	}
}
