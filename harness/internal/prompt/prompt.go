// Package prompt renders each role's prompt from the run's state. The task, the
// requirements and the operator's instructions are never cut. Everything else
// has a fixed allowance, so a prompt does not grow with the number of rounds.
package prompt

import (
	"embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

//go:embed templates/*.tmpl
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"quote": quote}).ParseFS(files, "templates/*.tmpl"))
})

// Input is what one prompt is made from.
type Input struct {
	Role    episode.Role
	Closing bool
	// HasShell is whether the agent can run commands.
	HasShell bool
	// Locked is whether the kernel keeps it from writing the workspace.
	Locked   bool
	Evidence Evidence
	// ScreenshotPath is the auditor's copy of the round's screenshot, if it has one.
	ScreenshotPath string
	// ChangedInstructions says where to read each instruction file that the run changed, as "path: copy".
	ChangedInstructions []string
}

// Evidence is what the checkpoints say has changed, for every role but the executor.
type Evidence struct {
	// Changes are since checkpoint 0.
	Changes               []checkpoint.Change
	TestChanges           []testchange.Change
	StepDiff, EarlierDiff string
	// Error is why the rest is missing.
	Error string
}

// Render writes the prompt.
func Render(s *state.State, in Input) (string, error) {
	var text strings.Builder
	err := templates().ExecuteTemplate(&text, string(in.Role)+".tmpl", data{State: s, Input: in, room: allowanceFor(s, in.Role)})
	return text.String(), err
}

// DiffLimit is how many bytes each of the auditor's diffs may take.
func DiffLimit(s *state.State) int { return allowanceFor(s, episode.Auditor).diff }

// allowance is the bytes that each part of a prompt may take.
type allowance struct {
	notes, findings, recent, tried, evidence, checks, baseline, asides, objection, refused, claim, files, diff int
	learned, ahead, trials, tasks                                                                              int
}

func allowanceFor(s *state.State, role episode.Role) allowance {
	shrink := 1
	if s.Episodes.Attempts.Overflows > 0 {
		shrink = 4
	}
	kb := func(size float64) int { return int(size*1000) / shrink }
	if role == episode.Manager {
		// With the template's own 6 KB these stay under 24 KB, apart from tasks.
		room := allowance{
			notes: kb(2.4), findings: kb(1.6), recent: kb(3.4), tried: kb(1.3), evidence: kb(1.1), checks: kb(2.2), baseline: kb(0.3),
			asides: kb(0.4), objection: kb(0.9), refused: kb(0.8), files: kb(0.6), learned: kb(1), ahead: kb(0.6), tasks: kb(8),
		}
		if s.Settings.Metric.IsSet() {
			room.trials, room.findings, room.tried, room.evidence, room.ahead = kb(2.8), kb(0.5), 0, kb(0.5), kb(0.3)
		}
		return room
	}
	room := allowance{findings: kb(12), evidence: kb(12), checks: kb(12), asides: kb(4), refused: kb(33), claim: kb(33), files: kb(8), diff: kb(32), learned: kb(3), ahead: kb(3), trials: kb(6), tasks: kb(16)}
	if role == episode.Reporter {
		room.findings = kb(66)
	}
	return room
}

// quote sets text off in a tag that the text itself cannot close.
func quote(name, text string) string {
	tag := name
	for n := 2; strings.Contains(text, "</"+tag+">"); n++ {
		tag = fmt.Sprintf("%s%d", name, n)
	}
	return "<" + tag + ">\n" + strings.TrimSuffix(text, "\n") + "\n</" + tag + ">"
}
