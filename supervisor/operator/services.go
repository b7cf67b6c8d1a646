package operator

import (
	"fmt"

	"github.com/vigil/vigil/harness/job"
	"github.com/vigil/vigil/internal/model/settings"
)

// serviceNotes says what runs beside the agents, and whether the screen can be captured.
func (o Operator) serviceNotes(s settings.Settings) []string {
	var notes []string
	for _, service := range s.Services {
		notes = append(notes, fmt.Sprintf("Service %s: `%s`, ready when `%s` passes.", service.Name, service.Command, service.Ready))
	}
	if !s.Screenshot {
		return notes
	}
	tools, err := job.Site{Settings: s, Env: o.Env}.ScreenTools()
	if err != nil {
		return append(notes, "No screenshots will be taken, as "+err.Error()+".")
	}
	return append(notes, "Screenshots: with "+tools[0].Name+", after each step. Agents can reach this display, and the auditor's provider sees it.")
}
