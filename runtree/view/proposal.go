package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/inert"
)

const maxSubject = 72

func subject(text string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if sentence, _, more := strings.Cut(first, ". "); more && len(first) > maxSubject && len(sentence) >= maxSubject/4 {
		first = sentence
	}
	return clip.Line(inert.Text(strings.TrimSuffix(strings.TrimSpace(strings.TrimLeft(first, "# ")), ".")), maxSubject)
}

// RoundMessage is the commit message for the work that has just been accepted. It names every step that is in it.
func RoundMessage(s *state.State) string {
	steps := s.Accepted.Steps
	// Work that a follow-up did on top of what others pushed is no mere merge.
	onlyMerged := s.Branch.Joining && (s.Branch.Joins == nil || len(steps) == 0 || strings.HasPrefix(steps[0].Task, state.ConflictStep))
	// After a forced push, the commit holds all the work that had not been published.
	switch {
	case onlyMerged && s.Branch.Joins != nil && s.Branch.Joins[0] == s.Head():
		steps = []state.Attempt{{Task: s.Task}}
	case onlyMerged:
		steps = []state.Attempt{{Task: fmt.Sprintf("Merge %s into %s", newFoundation(s), s.RemoteBranch())}}
	case len(steps) == 0:
		steps = []state.Attempt{{Task: s.Task}}
	}
	paragraphs := []string{subject(steps[0].Task)}
	if len(steps) > 1 {
		var lines []string
		for _, step := range steps {
			lines = append(lines, fmt.Sprintf("- Round %d: %s", step.Round, clip.Line(step.Task, 500)))
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	} else if whole := clip.Line(steps[0].Task, 1000); strings.TrimSuffix(whole, ".") != paragraphs[0] {
		paragraphs = append(paragraphs, whole)
	}
	if measured := s.Round.Measured; measured != nil {
		paragraphs = append(paragraphs, fmt.Sprintf("Measured: %s, from %s at the baseline.", measured.Measurement, s.Metric.Baseline))
	}
	trailers := fmt.Sprintf("Vigil-Run: %s\nVigil-Round: %d\n", s.ID, s.Round.N)
	if task := s.Tasks.OfRun(s.Accepted.Landed); task != nil {
		if trailers += "Vigil-Task: " + task.ID + "\n"; task.Child.Proof != nil && task.Child.Proof.Summary != "" {
			paragraphs = append(paragraphs, "Audit: "+task.Child.Proof.Summary)
		}
	} else if audit := s.Round.Latest(); audit != nil && audit.Summary != "" {
		paragraphs = append(paragraphs, "Audit: "+clip.Line(audit.Summary, 1000))
	}
	return inert.Text(strings.Join(append(paragraphs, trailers), "\n\n"))
}

// Propose describes the run as it would stand with this status. All that a model
// wrote is fenced, so it cannot mention anyone, close an issue or load an image.
// Doubt, if set, is why the commit is not proven although the run is.
func Propose(s *state.State, status state.Status, doubt string) state.Proposal {
	ended := *s
	ended.Status = status
	run := Of(&ended, Processes{Alive: true})
	headline := fmt.Sprintf("**Not proven.** vigil run `%s` is %s.", s.ID, run.Standing.Label)
	switch {
	case doubt != "":
		headline = fmt.Sprintf("**Not proven.** vigil run `%s` did not prove the files that this commit has.\n%s", s.ID, section("Why", doubt))
	case run.Standing.Proven && slices.ContainsFunc(run.CheckResults(), func(c CheckDetail) bool { return c.Excused }):
		headline = fmt.Sprintf("Proven by vigil run `%s`, but for known failures from before the run, which are listed below.", s.ID)
	case run.Standing.Proven:
		headline = fmt.Sprintf("Proven by vigil run `%s`.", s.ID)
	}
	var requirements, results []string
	for _, r := range run.Ledger() {
		requirements = append(requirements, Marked(fmt.Sprintf("%s (%s): %s", r.ID, r.Status, clip.Line(r.Text, 300)), r.Stale))
		if r.Evidence != "" {
			requirements = append(requirements, "    "+clip.Line(r.Evidence, 300))
		}
	}
	for _, check := range run.CheckResults() {
		if check.Kind == state.HiddenCheck {
			check.Command = "a hidden check"
		}
		results = append(results, Marked(check.Verdict+": "+check.Command+AuthorNote(check.By), check.Stale))
	}
	var number []string
	if metric := MetricOf(s); metric != nil {
		number = []string{clip.Line(metric.Command, 300), metric.Summary}
	}
	var tasks []string
	for _, task := range TasksOf(s) {
		if task.Stage != state.TaskDropped {
			tasks = append(tasks, fmt.Sprintf("%s (%s): %s", task.ID, task.Stage, clip.Line(task.Task, 100)))
		}
	}
	ended.Review.PublishError = ""
	notes := Caveats(&ended)
	if s.Best() != s.Checkpoints.Current {
		notes = append([]string{BestNote(s) + " The verdicts above may be of those changes."}, notes...)
	}
	var lead []string
	if s.Reply != "" {
		lead = append(lead, fenced(wrapped(s.Reply), maxSection))
	}
	if lead = append(lead, headline+"\n"); s.Issue != nil {
		lead = append(lead, map[bool]string{true: "Closes ", false: "For "}[run.Standing.Proven && doubt == ""]+s.Issue.Name+"\n")
	}
	if s.Source != nil && s.Source.Template != "" {
		lead = append(lead, filled(s.Source.Template, s.Round.Latest()))
	}
	body := strings.Join(lead, "\n") + section("Task", s.Task) + section("Tasks", tasks...) + section("The number", number...) + section("Requirements", requirements...) +
		section("Checks", results...) + section("The auditor's concerns", ConcernLines(s)...) + section("Notes", notes...)
	return state.Proposal{Title: subject(s.Task), Body: body}
}
