package console

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/runtree/view"
)

// Stat lists changed files with their counts of lines, and the totals.
func (s *Screen) Stat(files []checkpoint.Patch) {
	added, removed := 0, 0
	for _, file := range files {
		counts := fmt.Sprintf("+%d -%d", file.Added, file.Removed)
		if file.Binary {
			counts = "binary"
		}
		status, name := string(file.Status), file.Path
		if file.RenamedFrom != "" {
			status, name = "renamed", file.RenamedFrom+" -> "+name
		}
		if file.Endings != "" {
			name += " (line endings: " + file.Endings + ")"
		}
		s.Say(view.Plain, "%-8s %-12s %s", status, counts, strings.ReplaceAll(name, "\n", `\n`))
		added, removed = added+file.Added, removed+file.Removed
	}
	s.Say(view.Strong, "%s changed, +%d -%d", view.Count(len(files), "file"), added, removed)
}
