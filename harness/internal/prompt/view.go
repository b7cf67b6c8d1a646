package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

// view is what the templates see. Its methods shadow the state's fields of the
// same name with versions cut to size.
type view struct {
	*runtree.State
	Input
	room allowance
}

func (v view) ReadOnly() bool  { return v.Settings.Mode == settings.ReadOnly }
func (v view) NearStall() bool { return core.NearStall(v.State) }
func (v view) LastRound() bool { return v.Round.N == v.Settings.Budget.Rounds }
func (v view) Amended() bool   { return len(v.Requirements) > 0 && v.Planned != v.Revision }

func (v view) Notes() string        { return clip.Middle(v.State.Notes, v.room.notes) }
func (v view) Claim() string        { return clip.Middle(v.Round.Claim, v.room.claim) }
func (v view) Flaw() string         { return clip.Line(v.Call.Flaw, 200) }
func (v view) RefusedReply() string { return clip.Middle(v.Call.Reply, v.room.refused) }
func (v view) Unanswered() string   { return clip.Line(v.State.Unanswered, v.room.asides) }
func (v view) Unreadable() string   { return clip.Line(strings.Join(v.Skipped, ", "), v.room.asides) }
func (v view) Controls() string     { return shared(bullets(v.State.Controls), v.room.asides) }
func (v view) Objection() string    { return clip.Middle(v.State.Objection, v.room.objection) }
func (v view) Caveats() string      { return newest(bullets(v.State.Caveats()), v.room.asides) }

func (v view) Assumptions() string {
	var lines []string
	for _, assumption := range v.State.Assumptions {
		lines = append(lines, "- "+clip.Line(assumption.String(), v.room.asides/2))
	}
	return newest(lines, v.room.asides)
}

func (v view) DroppedReport() string {
	var lines []string
	for _, dropped := range v.Dropped {
		if !dropped.Waived {
			lines = append(lines, "- "+dropped.String())
		}
	}
	return newest(lines, v.room.evidence)
}

func (v view) Tampered() string {
	if len(v.Tampering) == 0 || v.Tampering[len(v.Tampering)-1].Round != v.Round.N {
		return ""
	}
	return clip.Line(strings.Join(v.Tampering[len(v.Tampering)-1].Paths, ", "), v.room.asides)
}

// OpenEvidence is what was found on each requirement that is not met.
func (v view) OpenEvidence() string {
	return v.evidence(func(r runtree.Requirement) bool { return r.Status != runtree.Met })
}

func (v view) ProofEvidence() string {
	return v.evidence(func(runtree.Requirement) bool { return true })
}

func (v view) evidence(wanted func(runtree.Requirement) bool) string {
	var lines []string
	for _, requirement := range v.Requirements {
		if wanted(requirement) && requirement.Evidence != "" {
			lines = append(lines, "- "+requirement.ID+": "+requirement.Evidence)
		}
	}
	return shared(lines, v.room.evidence)
}

func (v view) Findings() string {
	var blocks []string
	for i, step := range v.Passed {
		// The newest may be the answer to the task, so it gets the most room.
		limit := v.room.findings / 4
		if i == len(v.Passed)-1 {
			limit = v.room.findings / 2
		}
		blocks = append(blocks, fmt.Sprintf("Round %d, %s\n%s", step.Round, clip.Line(step.Task, 100), quote("finding", clip.Middle(step.Text, limit))))
	}
	return newest(blocks, v.room.findings)
}

// BaselineReport is brief once there are later results to show instead.
func (v view) BaselineReport() string {
	if v.onlyBaseline() {
		return checkReport(v.Baseline, v.room.checks)
	}
	var lines []string
	for _, check := range v.Baseline {
		lines = append(lines, checkLine(check))
	}
	return shared(lines, v.room.baseline)
}

func (v view) CheckReport() string {
	switch {
	case v.Role == episode.Manager && v.onlyBaseline():
		return ""
	case len(v.Checks) == 0:
		var lines []string
		for _, command := range v.Settings.Checks {
			lines = append(lines, "- `"+command+"`: not run yet")
		}
		return shared(lines, v.room.checks)
	}
	return checkReport(v.Checks, v.room.checks)
}

func (v view) onlyBaseline() bool { return len(v.Checks) > 0 && slices.Equal(v.Checks, v.Baseline) }

func checkLine(check checks.Result) string {
	return "- `" + clip.Line(check.Command, 300) + "`: " + check.Verdict()
}

func checkReport(results []checks.Result, room int) string {
	failed := 0
	for _, check := range results {
		if !check.Passed() {
			failed++
		}
	}
	var lines []string
	for _, check := range results {
		lines = append(lines, checkLine(check))
	}
	outputRoom := (room - len(strings.Join(lines, "\n"))) / max(failed, 1)
	for i, check := range results {
		if output := strings.TrimSpace(check.Output); !check.Passed() && output != "" && outputRoom > 100 {
			lines[i] += "\n" + quote("output", clip.Middle(output, outputRoom-30))
		}
	}
	return clip.Middle(strings.Join(lines, "\n"), room)
}

func bullets(items []string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "- " + item
	}
	return lines
}

// newest joins as many of the last items as fit.
func newest(items []string, room int) string {
	const omitted = "(earlier ones are left out)\n"
	first, size := len(items), len(omitted)
	for first > 0 && (first == len(items) || size+len(items[first-1])+1 <= room) {
		first--
		size += len(items[first]) + 1
	}
	text := strings.Join(items[first:], "\n")
	if first > 0 {
		text = omitted + text
	}
	return clip.Middle(text, room)
}

// shared gives every line an equal part of the room.
func shared(lines []string, room int) string {
	each := max(room/max(len(lines), 1)-1, 80)
	clipped := make([]string, len(lines))
	for i, line := range lines {
		clipped[i] = clip.Line(line, each)
	}
	return clip.Middle(strings.Join(clipped, "\n"), room)
}
