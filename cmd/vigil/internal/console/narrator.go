package console

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// Narrator tells a run's journal as it happens, or as it happened.
type Narrator struct {
	screen *Screen
	run    *runtree.Run
	reader *runtree.Reader
	// After is the last record that is not shown.
	After int64
	// Verbose adds what the agents said and what their tools returned.
	Verbose bool

	// pendingEpisode is the episode that was open at record After, until its steps are followed.
	pendingEpisode int

	at time.Time
	// following is the episode that steps reads, or 0.
	following int
	steps     *stepTail
}

// NewNarrator starts at the beginning of the journal.
func NewNarrator(screen *Screen, run *runtree.Run) *Narrator {
	return &Narrator{screen: screen, run: run, reader: run.NewReader()}
}

// CatchUp tells whatever is new.
func (n *Narrator) CatchUp() (runtree.Observation, error) {
	if n.run.Gone() {
		return runtree.Observation{}, runtree.ErrGone
	}
	seen, err := n.reader.Observe(n.record)
	if err != nil {
		return seen, err
	}
	if seen.Worker.Held {
		n.at = time.Now()
	}
	n.showSteps()
	return seen, nil
}

// Close clears the live line.
func (n *Narrator) Close() {
	n.screen.showLive("")
	n.steps.close()
}

// ShowLive redraws a live line for each task under way, and the run's own: round, role, action, time and cost.
func (n *Narrator) ShowLive(seen runtree.Observation) {
	if seen.Gates.Open != nil || seen.Status.Ended() || seen.Status == state.Queued {
		n.screen.showLive("")
		return
	}
	now, usage, action := time.Now(), seen.Spending.Usage, ""
	if n.steps != nil {
		usage, action = usage.Plus(n.steps.usage), n.steps.action
	}
	doing := seen.Activity
	if doing == "retry" {
		doing += " in " + max(seen.Providers.Wait.Until.Sub(now), 0).Round(time.Second).String()
	}
	parts := []string{"baseline", doing, seen.WorkedAt(now).Truncate(time.Second).String(), view.Cost(usage, seen.Spending.Unpriced), action}
	if seen.Round.N > 0 {
		parts[0] = fmt.Sprintf("round %d/%d", seen.Round.N, seen.Settings.Budget.Rounds)
	}
	var lines []string
	for _, task := range view.TasksOf(seen.State) {
		if task.Stage == state.TaskRunning || task.Stage == state.TaskReady {
			lines = append(lines, fmt.Sprintf("  %s | %s | %s", task.ID, cmp.Or(task.Why, "proven"), view.Brief(task.Task)))
		}
	}
	if seen.Activity == "tasks" || seen.Activity == "landing" {
		parts[1] = view.CountTasks(seen.State).String()
	}
	n.screen.showLive(strings.Join(append(lines, strings.TrimSuffix(strings.Join(parts, " | "), " | ")), "\n"))
}

func (n *Narrator) record(record state.Record) {
	s, open := n.reader.State(), 0
	if episode := s.Episodes.Open; episode != nil {
		open = episode.N
	}
	if record.Seq <= n.After {
		n.pendingEpisode = open
		return
	}
	n.at = record.At
	n.showSteps()
	if open != n.following {
		n.follow(open)
	}
	entry := view.Describe(record, s)
	if entry.Routine {
		return
	}
	if entry.Heading {
		entry.Tone = view.Strong
	}
	n.say(entry.Tone, "%s", entry.Text)
	for _, detail := range entry.Details {
		n.say(detail.Tone, "%s", view.Indent(detail.Text))
	}
}

func (n *Narrator) say(tone view.Tone, format string, args ...any) {
	n.screen.say(n.at.Local().Format(time.TimeOnly)+" ", tone, fmt.Sprintf(format, args...))
}
