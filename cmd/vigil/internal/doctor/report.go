package doctor

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/cmd/vigil/internal/console"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/runtree/view"
)

// Report is all that was found. Scripts read its JSON form.
type Report struct {
	// OK means that there is no problem. There may be warnings.
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
}

// Level is how much a finding matters.
type Level string

// The levels. A warning or a problem always has a fix.
const (
	Fine Level = "ok"
	Note Level = "note"
	// Warning is something that a run can go on without.
	Warning Level = "warning"
	Problem Level = "problem"
)

// Finding is one fact about one part.
type Finding struct {
	// Part is git, config, state, workspace, sandbox, keep-awake, notify, agent, mcp, live or check.
	Part string `json:"part"`
	// Subject is the agent, server, target or check.
	Subject string `json:"subject,omitempty"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`

	Version string         `json:"version,omitempty"`
	Payer   settings.Payer `json:"payer,omitempty"`
	// Withheld names the credentials in the environment that the agent does not get.
	Withheld []string            `json:"withheld,omitempty"`
	Role     episode.Role        `json:"role,omitempty"`
	Failure  episode.FailureKind `json:"failure,omitempty"`
}

func found(level Level, format string, args ...any) Finding {
	return Finding{Level: level, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) fix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// fromMessage divides a message of vigil's usual form, "what is wrong; the fix".
func fromMessage(level Level, message, usualFix string) Finding {
	for at := range message {
		// A command in backquotes may have semicolons of its own.
		if fix, ok := strings.CutPrefix(message[at:], "; "); ok && strings.Count(message[:at], "`")%2 == 0 {
			return Finding{Level: level, Message: message[:at], Fix: fix}
		}
	}
	return Finding{Level: level, Message: message, Fix: usualFix}
}

func about(part, subject string, findings ...Finding) []Finding {
	for i := range findings {
		findings[i].Part, findings[i].Subject = part, subject
	}
	return findings
}

func (r Report) count(level Level) (n int) {
	for _, finding := range r.Findings {
		if finding.Level == level {
			n++
		}
	}
	return n
}

var tones = map[Level]view.Tone{Fine: view.Plain, Note: view.Faint, Warning: view.Warning, Problem: view.Bad}

// Show prints the report for a person.
func (r Report) Show(screen *console.Screen) {
	const hang = "\n         "
	for _, f := range r.Findings {
		text := strings.TrimSpace(f.Part+" "+f.Subject) + ": " + f.Message
		if len(f.Withheld) > 0 {
			text += "\nwithheld: " + strings.Join(f.Withheld, ", ")
		}
		if f.Fix != "" {
			text += "\nfix: " + f.Fix
		}
		screen.Say(tones[f.Level], "%-8s %s", f.Level, strings.ReplaceAll(text, "\n", hang))
	}
	if r.OK {
		screen.Say(view.Good, "\nNothing that a run needs is wrong.")
	} else {
		screen.Say(view.Bad, "\nProblems to fix before a run: %d.", r.count(Problem))
	}
}
