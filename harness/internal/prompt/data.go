package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/confine/policy"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

// data is what the templates see. Its methods give parts of the state, cut to size.
type data struct {
	*state.State
	Input
	room allowance
}

func (v data) ReadOnly() bool  { return v.Settings.Mode == settings.ReadOnly }
func (v data) MayPush() bool   { return policy.AdmitsRemoteWrites(v.Settings.Mode, v.Settings.Policy) }
func (v data) MayUseWeb() bool { return v.Settings.WebTools() }
func (v data) NearStall() bool { return core.NearStall(v.State) }
func (v data) LastRound() bool { return v.Round.N == v.Settings.Budget.Rounds }
func (v data) Amended() bool {
	return len(v.Contract.Requirements) > 0 && v.Contract.Planned != v.Contract.Revision
}

func (v data) Notes() string        { return clip.Middle(v.Progress.Notes, v.room.notes) }
func (v data) Claim() string        { return clip.Middle(v.Round.Claim, v.room.claim) }
func (v data) Flaw() string         { return clip.Line(v.Episodes.Attempts.Flaw, 400) }
func (v data) RefusedReply() string { return clip.Middle(v.Episodes.Attempts.Reply, v.room.refused) }
func (v data) Unanswered() string   { return clip.Line(v.Contract.Unanswered, v.room.asides) }
func (v data) Unreadable() string {
	return clip.Line(strings.Join(v.Checkpoints.Skipped, ", "), v.room.asides)
}
func (v data) Controls() string  { return shared(bullets(v.Checkpoints.Controls), v.room.asides) }
func (v data) Objection() string { return clip.Middle(v.StopHooks.Objection, v.room.objection) }
func (v data) Caveats() string   { return newest(bullets(view.Caveats(v.State)), v.room.asides) }

func (v data) Assumptions() string {
	var lines []string
	for _, assumption := range slices.Concat(cmp.Or(v.Parent, &state.Parent{}).Assumptions, v.Contract.Assumptions) {
		lines = append(lines, "- "+clip.Line(view.Assumed(assumption), v.room.asides/2))
	}
	return newest(lines, v.room.asides)
}

func (v data) DroppedReport() string {
	var lines []string
	for _, dropped := range v.Contract.Dropped {
		if !dropped.Waived {
			lines = append(lines, "- "+view.DroppedText(dropped))
		}
	}
	return newest(lines, v.room.evidence)
}

func (v data) Tampered() string {
	if len(v.Guard.Tampering) == 0 || v.Guard.Tampering[len(v.Guard.Tampering)-1].Round != v.Round.N {
		return ""
	}
	return clip.Line(strings.Join(v.Guard.Tampering[len(v.Guard.Tampering)-1].Paths, ", "), v.room.asides)
}

// OpenEvidence is what was found on each requirement that is not met.
func (v data) OpenEvidence() string {
	return v.evidence(func(r state.Requirement) bool { return r.Status != state.Met })
}

func (v data) ProofEvidence() string {
	return v.evidence(func(state.Requirement) bool { return true })
}

func (v data) evidence(wanted func(state.Requirement) bool) string {
	var lines []string
	for _, requirement := range v.Contract.Requirements {
		if wanted(requirement) && requirement.Evidence != "" {
			lines = append(lines, "- "+requirement.ID+": "+requirement.Evidence)
		}
	}
	return shared(lines, v.room.evidence)
}

func (v data) Findings() string {
	var blocks []string
	for i, step := range v.Progress.Passed {
		// The newest may be the answer to the task, so it gets the most room.
		limit := v.room.findings / 4
		if i == len(v.Progress.Passed)-1 {
			limit = v.room.findings / 2
		}
		blocks = append(blocks, fmt.Sprintf("Round %d, %s\n%s", step.Round, clip.Line(step.Task, 100), quote("finding", clip.Middle(step.Text, limit))))
	}
	return newest(blocks, v.room.findings)
}

// BaselineReport is brief once there are later results to show instead.
func (v data) BaselineReport() string {
	if v.onlyBaseline() {
		return checkReport(v.baseline(), v.room.checks)
	}
	var lines []string
	for _, check := range v.baseline() {
		lines = append(lines, checkLine(check))
	}
	return shared(lines, v.room.baseline)
}

// baseline has no test as newly failing, as all are new then.
func (v data) baseline() []state.CheckResult {
	results := slices.Concat(v.Checks.Baseline, v.Checks.FinalBaseline)
	for i := range results {
		results[i].Tests = nil
	}
	return results
}

func (v data) CheckReport() string {
	switch {
	case v.Role == episode.Manager && v.onlyBaseline():
		return ""
	case v.onlyBaseline():
		return checkReport(v.baseline()[:len(v.Checks.Baseline)], v.room.checks)
	case len(v.Checks.Latest) == 0:
		var lines []string
		for _, command := range v.Settings.Checks {
			lines = append(lines, "- `"+command+"`: not run yet")
		}
		return shared(lines, v.room.checks)
	}
	return checkReport(v.Checks.Latest, v.room.checks)
}

func (v data) onlyBaseline() bool {
	return v.Checks.Closing == nil && len(v.baseline()) > 0 && slices.EqualFunc(v.Checks.Latest, v.Checks.Baseline, state.CheckResult.Equal)
}

func checkLine(check state.CheckResult) string {
	if check.Kind == state.HiddenCheck {
		return "- A hidden check: " + map[bool]string{true: "passed", false: "failed"}[check.Counts()]
	}
	line := "- " + check.Name() + ": " + check.Verdict()
	if check.Kind == state.SetupCheck {
		line = "- The setup command, " + line[2:]
	}
	if check.Obstacles != nil && !check.Counts() {
		line += ". The harness's own limits may be the cause: " + clip.Line(check.Obstacles.String(), 400)
	}
	if tests := check.Tests; tests != nil && tests.Broken.Any() {
		line += ". Newly failing: " + clip.Line(tests.Broken.String(), 400)
	}
	if tests := check.Tests; tests != nil && tests.Missing.Any() {
		line += ". Gone or skipped, though they ran before any work: " + clip.Line(tests.Missing.String(), 1000)
	}
	return line
}

// showsOutput is false for a hidden check, of which agents learn only that it failed.
func showsOutput(check state.CheckResult) bool {
	return !check.Counts() && check.Kind != state.HiddenCheck
}

func checkReport(results []state.CheckResult, room int) string {
	failed := 0
	for _, check := range results {
		if showsOutput(check) {
			failed++
		}
	}
	var lines []string
	for _, check := range results {
		lines = append(lines, checkLine(check))
	}
	outputRoom := (room - len(strings.Join(lines, "\n"))) / max(failed, 1)
	for i, check := range results {
		if output := strings.TrimSpace(check.Output); showsOutput(check) && output != "" && outputRoom > 100 {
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
