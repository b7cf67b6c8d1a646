package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// Caveats lists what a person should know beyond the status, whatever any model chose to say.
func Caveats(s *state.State) []string {
	caveats := slices.Concat(secretCaveats(s), lossCaveats(s), proofCaveats(s), surveyCaveats(s), taskCaveats(s), holderCaveats(s))
	for _, assumption := range s.Contract.Assumptions {
		caveats = append(caveats, Assumed(assumption))
	}
	for _, dropped := range s.Contract.Dropped {
		caveats = append(caveats, DroppedText(dropped))
	}
	for _, doubt := range s.Progress.Doubts {
		caveats = append(caveats, fmt.Sprintf("The audit in round %d was not clean (%s): %s", doubt.Round, doubt.Integrity, doubt.Summary))
	}
	for _, change := range s.Guard.Tampering {
		caveats = append(caveats, tampered(change))
		if change.HeadMoved != nil {
			caveats = append(caveats, headMoved(*change.HeadMoved, s.ID, change.Kept.N))
		}
	}
	caveats = append(caveats, setAsideLines(s.Checkpoints.SetAside)...)
	if s.StopHooks.Overruled != "" && s.Status == state.Completed {
		caveats = append(caveats, "The run completed although a Stop hook still objects: "+clip.Line(s.StopHooks.Overruled, 200))
	}
	if s.Denials.Count > 0 {
		caveats = append(caveats, fmt.Sprintf("Tool calls denied: %d. The last: %s", s.Denials.Count, strings.Join(s.Denials.Latest, "; ")))
	}
	if s.Denials.Hosts != nil {
		caveats = append(caveats, "Connections to these hosts were refused, as [sandbox] network does not list them: "+strings.Join(s.Denials.Hosts, ", "))
	}
	if s.Denials.Unasked.Any() {
		caveats = append(caveats, fmt.Sprintf("These tool calls ran without asking, so no rule or hook saw them: %s.", s.Denials.Unasked))
	}
	if s.Denials.Servers.Any() {
		caveats = append(caveats, fmt.Sprintf("Agents worked without these MCP servers, which did not start: %s. Run each by hand to see why, or raise its startup_timeout.", s.Denials.Servers))
	}
	if s.Denials.Outside.Any() {
		caveats = append(caveats, fmt.Sprintf("The executor changed files outside the workspace: %s. That was thrown away, unless it is in a commit of the executor's own. "+
			"If the task needs them, start a run at the top of the repository.", s.Denials.Outside))
	}
	if s.Accepted.Entangled.Any() {
		caveats = append(caveats, fmt.Sprintf("You edited lines that a step had changed, so no revert takes its work out of: %s.", s.Accepted.Entangled))
	}
	for _, refused := range s.Checks.Refused {
		caveats = append(caveats, refusedCheck(refused))
	}
	if shortfall := s.Shortfall(); shortfall != "" && !s.Status.Ended() {
		caveats = append(caveats, shortfall)
	}
	caveats = append(caveats, s.ObstacleWarnings(s.Checks.Latest)...)
	if len(s.Checkpoints.Controls) > 0 {
		caveats = append(caveats, "Look at these before you next use git or vigil here, as they can run with your rights: "+strings.Join(s.Checkpoints.Controls, ", "))
	}
	if setup := s.Branch.SetUp; setup != nil && setup.Changed > 0 {
		caveats = append(caveats, setupWarning(*setup))
	}
	if problem := s.Branch.Offered.Error; problem != "" {
		caveats = append(caveats, fmt.Sprintf("The branch %s lacks the newest work: %s", s.Source.Branch, problem))
	}
	if problem := s.Review.PublishError; problem != "" {
		caveats = append(caveats, "The run could not be published: "+problem)
	}
	if len(s.Checkpoints.Skipped) > 0 {
		caveats = append(caveats, "Checkpoints leave out these paths, which are unreadable or over 1 GB: "+clip.Line(strings.Join(s.Checkpoints.Skipped, ", "), 200))
	}
	return caveats
}

// Assumed words an assumption.
func Assumed(a state.Assumption) string {
	if a.Question == "" {
		return "Assumed: " + a.Assumed
	}
	return fmt.Sprintf("Assumed, as nobody answered \"%s\": %s", clip.Line(a.Question, 200), a.Assumed)
}

// DroppedHow is "dropped", "waived" or "reworded", and who did that.
func DroppedHow(d state.Dropped) (how, by string) {
	switch {
	case d.Waived:
		return "waived", "operator"
	case d.Reworded:
		return "reworded", "manager"
	}
	return "dropped", "manager"
}

// DroppedText says what became of a requirement.
func DroppedText(d state.Dropped) string {
	how, by := DroppedHow(d)
	return fmt.Sprintf("%s was %s by the %s in round %d. It said: %s", d.ID, how, by, d.Round, d.Text)
}

func tampered(change state.Tampering) string {
	if change.Discarded {
		return fmt.Sprintf("In round %d the %s changed %s, so its audit was void. The change never reached the workspace.", change.Round, change.Role, state.NamesOf(change.Paths))
	}
	outcome := "That was undone, and"
	if change.Undone == nil {
		outcome = "That has not been undone yet. It is"
	} else if change.Undone.Error != "" {
		outcome = "That could not be undone (" + clip.Line(change.Undone.Error, 200) + "), so the change stood. It is"
	}
	return fmt.Sprintf("The workspace changed while the %s ran in round %d (%s). %s kept as checkpoint %d.",
		guarded(change.Role), change.Round, clip.Line(strings.Join(change.Paths, ", "), 200), outcome, change.Kept.N)
}
