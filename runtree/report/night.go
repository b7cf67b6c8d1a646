package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

const nightLength = 24 * time.Hour

// Night is every run that was active since a moment, or has yet to end.
type Night struct {
	Since time.Time `json:"since"`
	Runs  []Report  `json:"runs"`
	// Archived counts those of the night that are left out.
	Archived int `json:"archived,omitempty"`
	// Latest is the run that was active last, when Runs is empty.
	Latest *view.Summary `json:"latest,omitempty"`
}

// Night reports on the last 24 hours. A run that cannot be read is reported as damaged.
func (p Reporter) Night(ctx context.Context, home *runtree.Home) (Night, error) {
	night := Night{Since: p.Now.Add(-nightLength), Runs: []Report{}}
	summaries, err := home.List()
	if err != nil {
		return Night{}, err
	}
	for _, summary := range summaries {
		if summary.Status == state.Damaged {
			summary.UpdatedAt = p.Now
			if modified := home.Stamp(summary.ID).Modified; modified != 0 {
				summary.UpdatedAt = time.Unix(0, modified)
			}
		}
		if summary.Group == view.GroupArchived && !summary.UpdatedAt.Before(night.Since) {
			night.Archived++
		} else if summary.Status.Ended() && summary.UpdatedAt.Before(night.Since) {
			if night.Latest == nil || summary.UpdatedAt.After(night.Latest.UpdatedAt) {
				night.Latest = &summary
			}
		} else if r, err := p.ByID(ctx, home, summary.ID); err == nil {
			// Only the list knows of the run that it waits for.
			if summary.WaitsFor.Stranded != "" {
				r.Standing, r.Why = summary.Standing, summary.Reason
			}
			night.Runs = append(night.Runs, r)
		}
	}
	if len(night.Runs) > 0 {
		night.Latest = nil
	}
	slices.SortStableFunc(night.Runs, func(a, b Report) int { return view.MostUrgentFirst(a.Standing, b.Standing) })
	return night, nil
}

// ByID reports a run that cannot be read as damaged. Its only error is that there is no such run.
func (p Reporter) ByID(ctx context.Context, home *runtree.Home, id string) (r Report, _ error) {
	run, err := home.Open(id)
	if err == nil {
		defer run.Close()
		r, err = p.Run(ctx, run)
	}
	if err == nil || errors.Is(err, runtree.ErrNotFound) {
		return r, err
	}
	r = blank(id)
	r.Status, r.Standing, r.Why = state.Damaged, view.Unreadable(), strings.TrimPrefix(err.Error(), "run "+id+" is damaged: ")
	if errors.Is(err, runtree.ErrDamaged) {
		r.Next = append(r.Next, view.Advice{Lead: "To give it up", Command: "vigil rm " + id + " --force"})
	}
	return r, nil
}

func (n Night) overview() section {
	var archived []line
	if n.Archived > 0 {
		archived = []line{{lead: "With " + view.Count(n.Archived, "archived run") + ":", text: "vigil list --all"}}
	}
	switch {
	case len(n.Runs) == 0 && archived != nil:
		return section{title: "Every run of the last 24 hours is archived", lines: archived}
	case n.Latest != nil:
		return section{title: "No run was active in the last 24 hours", lines: []line{
			{lead: "The latest was on " + n.Latest.UpdatedAt.Local().Format("Jan 2 2006") + ":", text: "vigil report " + n.Latest.ID},
		}}
	case len(n.Runs) == 0:
		return section{title: "No runs yet", lines: []line{{lead: "To see one:", text: "vigil demo"}}}
	}
	var total Cost
	var lines []line
	var labels []string
	counts := map[string]int{}
	for _, r := range n.Runs {
		if counts[r.Label] == 0 {
			labels = append(labels, r.Label)
		}
		counts[r.Label]++
		total.add(r.Cost.usage(), r.Cost.Unpriced)
		if r.Status == state.Damaged {
			total.Unpriced++
		}
		lines = append(lines, line{tone: r.Tone, lead: fmt.Sprintf("%-11s", r.Label), text: r.brief()})
	}
	var parts []string
	for _, label := range labels {
		parts = append(parts, fmt.Sprintf("%d %s", counts[label], label))
	}
	title := fmt.Sprintf("%s in the last 24 hours: %s; %s", view.Count(len(n.Runs), "run"), strings.Join(parts, ", "), total.words())
	return section{title: title, lines: append(lines, archived...)}
}

// brief is the run in one line: what it is, how it stands, and what there is to look at.
func (r Report) brief() string {
	var facts []string
	switch {
	case !r.Proven && r.Why != "":
		facts = append(facts, clip.Line(r.Why, 60))
	case r.Metric != nil && r.Metric.Best != nil:
		facts = append(facts, fmt.Sprintf("from %s to %s", state.Measurement{Value: *r.Metric.Baseline}, state.Measurement{Value: *r.Metric.Best}))
	case len(r.Files) > 0:
		facts = append(facts, view.Count(len(r.Files), "file"))
	}
	if tasks := slices.DeleteFunc(slices.Clone(r.Tasks), func(task view.TaskDetail) bool { return task.Stage == state.TaskDropped }); len(tasks) > 0 {
		all := view.Count(len(tasks), "task")
		facts = append(facts, fmt.Sprintf("%d of %s landed", len(slices.DeleteFunc(tasks, func(task view.TaskDetail) bool { return !task.Landed })), all))
	}
	if r.Behind != nil {
		facts = append(facts, view.Count(r.Behind.Commits, "commit")+" behind")
	}
	if n := len(r.Concerns); n > 0 {
		facts = append(facts, view.Count(n, "concern"))
	}
	if n := len(r.Warnings); n > 0 {
		facts = append(facts, view.Count(n, "warning"))
	}
	if r.Cost.USD != nil {
		facts = append(facts, r.Cost.words())
	}
	text := strings.TrimSuffix(r.ID+": "+clip.Line(r.Task, 40), ": ")
	if facts == nil {
		return text
	}
	return text + " (" + strings.Join(facts, "; ") + ")"
}
