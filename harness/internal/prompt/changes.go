package prompt

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/git/checkpoint"
)

func (v data) ChangedFiles() string { return fileList(v.Evidence.Changes, v.room.files) }

// SensitiveFiles lists the changes to tests and checks that could have weakened one, and ExtendedTests the rest.
func (v data) SensitiveFiles() string { return v.testChanges(false) }
func (v data) ExtendedTests() string  { return v.testChanges(true) }

func (v data) testChanges(onlyAdds bool) string {
	var changes []checkpoint.Change
	for _, c := range v.Evidence.TestChanges {
		if c.OnlyAdds == onlyAdds {
			changes = append(changes, c.Change)
		}
	}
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
