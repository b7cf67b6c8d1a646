package prompt

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// ServiceReport says how each service stood when it was last tended.
func (v data) ServiceReport() string {
	var lines []string
	each := v.room.asides * 2 / max(len(v.Settings.Services), 1)
	for _, service := range v.Settings.Services {
		i := slices.IndexFunc(v.Services.Statuses, func(status state.ServiceStatus) bool { return status.Name == service.Name })
		if i < 0 {
			continue
		}
		line := "- " + service.Name + " (`" + clip.Line(service.Command, 200) + "`, ready when `" + clip.Line(service.Ready, 200) + "` passes)"
		status := v.Services.Statuses[i]
		switch {
		case status.Problem != "":
			line += " is DOWN: " + status.Problem
		case status.Started == state.AfterFailure:
			line += " had gone down, and is up again."
		case service.NoRestart:
			line += " is up. It is not restarted when files change."
		default:
			line += " is up. It is restarted after each step, and not during one."
		}
		if status.Output != "" {
			line += "\n" + quote("output", clip.Middle(status.Output, max(each/2, 100)))
		}
		lines = append(lines, line)
	}
	return clip.Middle(strings.Join(lines, "\n"), v.room.asides*2)
}

// SuspectFiles lists the files that a service seems to write.
func (v data) SuspectFiles() string {
	return clip.Line(strings.Join(v.Services.SuspectFiles, ", "), v.room.asides/4)
}
