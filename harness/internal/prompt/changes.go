package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
)

func (v data) ChangedFiles() string { return fileList(v.Evidence.Changes, v.room.files) }

func (v data) SensitiveFiles() string {
	changes := slices.DeleteFunc(slices.Clone(v.Evidence.Changes), func(c checkpoint.Change) bool {
		return testchange.KindOf(c, v.Settings.Checks) == testchange.None
	})
	return fileList(changes, v.room.files)
}

func fileList(changes []checkpoint.Change, room int) string {
	var lines []string
	for i, change := range changes {
		line := "- " + string(change.Status) + ": " + strings.ReplaceAll(change.Path, "\n", `\n`)
		if room -= len(line) + 1; room < 0 {
			lines = append(lines, fmt.Sprintf("- and %d more", len(changes)-i))
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
