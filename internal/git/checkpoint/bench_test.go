package checkpoint

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"
)

var benchFiles = flag.Int("files", 50000, "number of 2 KiB files in the benchmark's workspace")

// BenchmarkSnapshot times snapshots of a committed workspace beside git status on the same files.
func BenchmarkSnapshot(b *testing.B) {
	content := files{".gitignore": "*.log\n*.o\n/build/\ndocs/**/*.html\n", "run.log": ""}
	for i := range *benchFiles {
		content[fmt.Sprintf("d%d/d%d/f%d.go", i/1000, i/25, i)] = strings.Repeat(fmt.Sprintf("line %10d\n", i), 128)
	}
	f := newFixture(b, content)
	f.commitAll(".")
	time.Sleep(timestampResolution) // Both sides read very recent files again.
	f.run(".", "status", "--porcelain")
	f.snap()
	edits := 0
	for _, c := range []struct {
		name string
		step func(*fixture)
	}{
		{"baseline-git-status", func(f *fixture) { f.run(".", "status", "--porcelain") }},
		{"unchanged", func(f *fixture) { f.snap() }},
		{"one-edit", func(f *fixture) { edits++; f.put(files{"d0/d0/f0.go": fmt.Sprint(edits)}); f.snap() }},
		{"after-open", func(f *fixture) { f.open(f.opts); f.snap() }},
		{"empty-store", func(f *fixture) { opts := f.opts; opts.Dir = f.TempDir(); f.open(opts); f.snap() }},
	} {
		b.Run(c.name, func(b *testing.B) {
			own := &fixture{TB: b, Store: f.Store, home: f.home}
			for b.Loop() {
				c.step(own)
			}
		})
	}
}
