package console

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
)

// Opening says what a new run is about to do.
func (s *Screen) Opening(spec runtree.Spec, notes []string) {
	s.Say(Strong, "Run %s in %s (%s)", spec.ID, spec.Workspace, spec.Settings.Mode)
	s.openingBranch(spec)
	var cast []string
	for _, role := range episode.Roles() {
		cast = append(cast, fmt.Sprintf("%s %s", role, player(spec.Settings.Roles[role].Choice)))
	}
	s.Say(Plain, "Roles: %s.", strings.Join(cast, ", "))
	if stronger := spec.Settings.Roles[episode.Executor].EscalateTo; stronger != nil {
		s.Say(Plain, "A step that fails twice goes to %s.", stronger.Label())
	}
	if len(spec.Settings.Checks) == 0 {
		s.Say(Warning, "No checks are set, so the proof will be the audit alone. --check adds one.")
	}
	for _, check := range spec.Settings.Checks {
		s.Say(Plain, "Check: %s", check)
	}
	for _, server := range spec.Settings.MCP {
		s.Say(Plain, "MCP server %s: %s", server.Name, strings.TrimSpace(server.URL+server.Command+" "+strings.Join(server.Args, " ")))
	}
	for _, note := range notes {
		s.Say(Plain, "%s", note)
	}
	if spec.Queue != nil {
		s.Say(Strong, "Queued: %s.", spec.Queue)
	}
}

// Status shows where a run stands, and what to type next.
func (s *Screen) Status(view runtree.View) {
	now := time.Now()
	if view.Reply != "" {
		s.Say(Plain, "%s\n", strings.TrimSpace(view.Reply))
	}
	worked := view.Worked
	if view.Status == runtree.Running || view.Status == runtree.Retrying {
		worked = view.WorkedAt(now)
	}
	s.Say(StatusTone(view.Status), "Run %s, %s: %s", view.ID, view.Status, Why(view, now))
	s.Say(Plain, "Task: %s", brief(view.Task))
	tokens := fmt.Sprintf("%d tokens", view.Usage.Tokens())
	if view.Usage.Tokens() == 0 && view.Unpriced > 0 {
		tokens = "tokens unknown"
	}
	s.Say(Plain, "Round %d of %d, %s, %s, %s, in %s",
		view.Round.N, view.Settings.Budget.Rounds, Span(worked), Cost(view.Usage, view.Unpriced), tokens, view.Workspace)
	for _, requirement := range view.Requirements {
		tone := map[runtree.Verdict]Tone{runtree.Met: Good, runtree.Unmet: Bad}[requirement.Status]
		s.Say(tone, "  %-8s %s: %s", requirement.Status, requirement.ID, brief(requirement.Text))
	}
	for _, check := range view.Checks {
		if check.Passed() {
			s.Say(Good, "  %-8s %s", "passed", check.Command)
		} else {
			s.Say(Bad, "  %-8s %s: %s; see %s", "failed", check.Command, check.Verdict(), check.Log)
		}
	}
	if failure := view.Failure(); failure != nil && view.Status == runtree.Incomplete {
		s.Say(Bad, "Last failure (%s): %s", failure.Kind, failure.Message)
	}
	for _, caveat := range view.Caveats() {
		s.Say(Warning, "Note: %s", clip.Line(caveat, 600))
	}
	s.branchStatus(view)
	for _, advice := range Advise(view) {
		s.Say(Strong, "%s", advice)
	}
}

// Why says what a run is doing, or why it does no more.
func Why(view runtree.View, now time.Time) string {
	switch view.Status {
	case runtree.Running:
		return activity(view.State, now)
	case runtree.Retrying:
		return waitText(view.Wait, view.State, now)
	case runtree.Waiting:
		return gateText(view.Gate, view.Alive() && !view.NoWait, now, nil)
	case runtree.Completed:
		if view.Branch.Restored != nil {
			return "no longer proven, as the workspace was restored after the proof"
		} else if view.Amended() {
			return "no longer proven, as an instruction came after the proof"
		}
	}
	return view.Reason
}

// StatusTone is the colour of a status.
func StatusTone(status runtree.Status) Tone {
	switch status {
	case runtree.Completed:
		return Good
	case runtree.Running:
		return Strong
	case runtree.Failed, runtree.Damaged:
		return Bad
	}
	return Warning
}

// List shows runs as a table.
func (s *Screen) List(runs []runtree.Summary) {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "ID\tSTATUS\tROUND\tMET\tCOST\tSTARTED\tTASK")
	for _, run := range runs {
		if run.Status == runtree.Damaged {
			fmt.Fprintf(columns, "%s\t%s\t\t\t\t\tsee: vigil status %s\n", run.ID, run.Status, run.ID)
			continue
		}
		spent := "unknown"
		if run.CostUSD != nil {
			spent = dollars(*run.CostUSD)
		} else if run.Unspent {
			spent = dollars(0)
		}
		status := string(run.Status)
		if run.Overtaken {
			status = "no longer proven"
		}
		started := run.CreatedAt.Local().Format("Jan 2 15:04")
		if run.Status == runtree.Queued {
			started = "not yet"
		}
		fmt.Fprintf(columns, "%s\t%s\t%d\t%d/%d\t%s\t%s\t%s\n",
			run.ID, status, run.Round, run.Met, run.Total, spent, started, clip.Line(run.Task, 60))
	}
	_ = columns.Flush()
	s.Say(Plain, "%s", strings.TrimSuffix(table.String(), "\n"))
}
