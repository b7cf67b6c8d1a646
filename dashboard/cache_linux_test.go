package dashboard

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// On Windows an open handle keeps a deleted directory's name in use.
func TestARemovedRunIsLetGo(t *testing.T) {
	s := newSite(t).serve()
	run := s.newRun("a", completed)
	s.check(run.Close())
	s.get("runs/a").is(http.StatusOK)
	s.get("runs").is(http.StatusOK)
	list := s.listen("stream", "")
	list.next()
	moved := filepath.Join(s.root, "moved")
	s.check(os.Rename(run.Path(), moved))
	list.until("removed", `{"id":"a"}`)
	isOpen := func(fd string) bool {
		target, _ := os.Readlink(fd)
		return target == moved
	}
	// Whoever is reading the run at that moment closes it.
	for began := time.Now(); slices.ContainsFunc(must(filepath.Glob("/proc/self/fd/*")), isOpen); time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("the run's directory is still open")
		}
	}
}
