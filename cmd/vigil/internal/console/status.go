package console

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Opening says what a new run is about to do.
func (s *Screen) Opening(spec state.Spec, notes []string) {
	s.Say(view.Strong, "Run %s in %s (%s)", spec.ID, spec.Workspace, spec.Settings.Mode)
	s.openingBranch(spec)
	var roles []string
	for _, role := range episode.Roles() {
		roles = append(roles, fmt.Sprintf("%s %s", role, spec.Settings.Roles[role].Label()))
	}
	s.Say(view.Plain, "Roles: %s.", strings.Join(roles, ", "))
	if stronger := spec.Settings.Roles[episode.Executor].EscalateTo; stronger != nil {
		s.Say(view.Plain, "A step that fails twice goes to %s.", stronger.Label())
	}
	if len(spec.Settings.AllChecks()) == 0 && spec.Source != nil && spec.Source.Untrusted {
		s.Say(view.Warning, "No checks are set, and none is taken from a fork. --check gives yours.")
	} else if len(spec.Settings.AllChecks()) == 0 {
		s.Say(view.Warning, "No checks are set, so the manager is asked to name the project's own. --check gives yours.")
	}
	for _, check := range spec.Settings.Checks {
		s.Say(view.Plain, "Check: %s", check)
	}
	if metric := spec.Settings.Metric; metric.IsSet() {
		s.Say(view.Plain, "To %s: %s", string(metric.Verb()), metric.Command)
	}
	proof := spec.Settings.Proof
	for _, check := range proof.FinalChecks {
		s.Say(view.Plain, "Final check: %s", check)
	}
	for _, check := range proof.HiddenChecks {
		s.Say(view.Plain, "Hidden check: %s", check)
	}
	if len(proof.Protect) > 0 {
		s.Say(view.Plain, "Protected: %s", strings.Join(proof.Protect, ", "))
	}
	if proof.KnownFailures {
		s.Say(view.Plain, "Known failures: the tests that fail at the baseline may go on failing.")
	}
	for _, server := range spec.Settings.MCP {
		s.Say(view.Plain, "MCP server %s: %s", server.Name, strings.TrimSpace(server.URL+server.Command+" "+strings.Join(server.Args, " ")))
	}
	for _, note := range notes {
		s.Say(view.Plain, "%s", note)
	}
	if spec.Queue != nil {
		s.Say(view.Strong, "Queued: %s.", spec.Queue)
	}
}

// Status shows where a run stands, and what to type next.
func (s *Screen) Status(seen runtree.Observation) {
	now := time.Now()
	if seen.Reply != "" {
		s.Say(view.Plain, "%s\n", strings.TrimSpace(seen.Reply))
	}
	worked, _ := seen.Worked(now)
	s.Say(seen.Standing.Tone, "Run %s, %s: %s", seen.ID, seen.Standing.Label, seen.Why(now))
	s.Say(view.Plain, "Task: %s", view.Brief(seen.Task))
	tokens := fmt.Sprintf("%d tokens", seen.Spending.Usage.Tokens())
	if seen.Spending.Usage.Tokens() == 0 && seen.Spending.Unpriced > 0 {
		tokens = "tokens unknown"
	}
	place := ", in " + seen.Workspace
	if seen.Away() {
		place = ""
	}
	s.Say(view.Plain, "Round %d of %d, %s, %s, %s%s",
		seen.Round.N, seen.Settings.Budget.Rounds, view.Span(worked), view.Cost(seen.Spending.Usage, seen.Spending.Unpriced), tokens, place)
	for _, r := range seen.Ledger() {
		s.Say(r.Tone, "  %-8s %s: %s", r.Status, r.ID, view.Marked(view.Brief(r.Text), r.Stale))
	}
	for _, check := range seen.CheckResults() {
		if check.Command += view.AuthorNote(check.By); check.Passed {
			s.Say(check.Tone, "  %-8s %s", "passed", view.Marked(check.Command, check.Stale))
		} else {
			s.Say(check.Tone, "  %-8s %s: %s; see %s", "failed", check.Command, view.Marked(check.Verdict, check.Stale), check.Log)
		}
	}
	if counts := view.CountTasks(seen.State); counts.Total > 0 {
		s.Say(view.Plain, "%s:", counts)
	}
	for _, task := range seen.TaskList() {
		s.Say(task.Tone, "  %-8s %s: %s", task.Stage, task.ID, clip.Line(task.Task, 100))
		if task.Why != "" {
			s.Say(view.Faint, "           %s", view.Brief(task.Why))
		}
	}
	if metric := view.MetricOf(seen.State); metric != nil {
		s.Say(view.Plain, "Number: %s", metric.Summary)
	}
	if best := view.BestNote(seen.State); best != "" && seen.Status.Ended() && !seen.Standing.Proven && !strings.Contains(seen.Reply, best) {
		s.Say(view.Plain, "%s", best)
	}
	for _, concern := range view.ConcernLines(seen.State) {
		s.Say(view.Warning, "Concern: %s", clip.Line(concern, 600))
	}
	if failure := seen.Failure(); failure != nil && seen.Status == state.Incomplete {
		s.Say(view.Bad, "Last failure (%s): %s", failure.Kind, failure.Message)
	}
	for _, caveat := range view.Caveats(seen.State) {
		s.Say(view.Warning, "Note: %s", clip.Line(caveat, 600))
	}
	s.branchStatus(seen)
	if line := seen.StoreLine(); line != "" {
		s.Say(view.Plain, "%s", line)
	}
	if seen.Standing.Group == view.GroupArchived {
		s.Say(view.Plain, "It is archived. To list it again: vigil archive %s --undo", seen.ID)
	}
	for _, advice := range seen.Advice() {
		s.Say(view.Strong, "%s", advice)
	}
}

// List shows runs as a table.
func (s *Screen) List(runs []view.Summary) {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "ID\tSTATUS\tROUND\tMET\tCOST\tSTARTED\tTASK")
	for _, run := range runs {
		if run.Status == state.Damaged {
			fmt.Fprintf(columns, "%s\t%s\t\t\t\t\tsee: vigil status %s\n", run.ID, run.Status, run.ID)
			continue
		}
		spent := "unknown"
		if run.CostUSD != nil {
			spent = run.Cost()
		} else if run.Unspent {
			spent = view.Dollars(0)
		}
		started := run.CreatedAt.Local().Format("Jan 2 15:04")
		if run.Status == state.Queued {
			started = "not yet"
		}
		task := clip.Line(run.Task, 60)
		if run.Tasks.Total > 0 {
			task += " (" + run.Tasks.String() + ")"
		}
		fmt.Fprintf(columns, "%s\t%s\t%d\t%s\t%s\t%s\t%s\n",
			run.ID, run.Label, run.Round, view.Marked(fmt.Sprintf("%d/%d", run.Met, run.Total), run.Stale > 0), spent, started, task)
	}
	_ = columns.Flush()
	s.Say(view.Plain, "%s", strings.TrimSuffix(table.String(), "\n"))
}
