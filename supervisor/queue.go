package supervisor

import (
	"cmp"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/runtree/view"
)

// awakeAhead is how long before a run's time the machine is kept from sleeping.
const awakeAhead = 12 * time.Hour

// due picks the queued runs to start now, oldest first. One that has to wait
// for a time, a run or a workspace does not hold up those behind it.
func due(runs []view.Summary, slots int, now time.Time) []string {
	var queue []view.Summary
	var taken []string
	proven := map[string]bool{}
	for _, run := range runs {
		switch {
		case run.Status == state.Queued:
			queue = append(queue, run)
		case run.Alive:
			taken = append(taken, run.Workspace)
			slots -= run.SlotsTaken(now)
		case run.Proven:
			proven[run.ID] = true
		}
	}
	slices.SortFunc(queue, func(a, b view.Summary) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
	})
	var ids []string
	for _, run := range queue {
		busy := slices.ContainsFunc(taken, func(dir string) bool { return paths.Within(dir, run.Workspace) || paths.Within(run.Workspace, dir) })
		ready := !now.Before(run.Ticket.At) && (run.Ticket.After == "" || proven[run.Ticket.After])
		if ready && !busy && len(ids) < slots {
			ids, taken = append(ids, run.ID), append(taken, run.Workspace)
		}
	}
	return ids
}

// upcoming names the queued runs that the machine should stay up for: those
// whose time is near, and which wait for nothing that only the operator can bring about.
func upcoming(runs []view.Summary, now time.Time) []string {
	byID := map[string]view.Summary{}
	for _, run := range runs {
		byID[run.ID] = run
	}
	var ids []string
	for _, run := range runs {
		earlier := byID[run.Ticket.After]
		stranded := run.Ticket.After != "" && !earlier.Alive && !earlier.Proven
		if run.Status == state.Queued && !stranded && run.Ticket.At.Before(now.Add(awakeAhead)) {
			ids = append(ids, run.ID)
		}
	}
	return ids
}
