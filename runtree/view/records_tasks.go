package view

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

func taskName(s *state.State, run string) string {
	if task := s.Tasks.OfRun(run); task != nil {
		return "task " + task.ID
	}
	return run
}

func divided(e state.Divided, s *state.State) Entry {
	if e.Attempts != nil {
		return newEntry(Warning, "the step has failed twice, so %d runs now try it side by side", len(e.Attempts))
	}
	entry, planned := Entry{}, 0
	for _, task := range s.Tasks.List {
		if task.Round == s.Round.N {
			entry.add(Plain, "%s%s: %s", task.ID, strings.TrimSuffix(" (after "+strings.Join(task.After, ", ")+")", " (after )"), clip.Line(task.Task, 100))
			planned++
		}
	}
	entry.Line = Line{Plain, "split into " + Count(planned, "task")}
	return entry
}

func taskStarted(e state.TaskStarted, s *state.State) Entry {
	if task := s.Tasks.OfRun(e.Run); task != nil && task.Starts > 1 {
		return routine("%s goes on", taskName(s, e.Run))
	}
	return newEntry(Plain, "%s started, as run %s", taskName(s, e.Run), e.Run)
}

func taskSeen(e state.TaskSeen, s *state.State) Entry {
	name := taskName(s, e.Run)
	if e.Said == nil {
		return routine("%s is %s", name, e.Status)
	}
	return newEntry(Faint, "%s: %s", name, strings.Join(e.Said, "\n"+name+": "))
}

func taskSetAside(e state.TaskSetAside, s *state.State) Entry {
	if !e.Parked {
		return newEntry(Faint, "%s is dropped, as %s", taskName(s, e.Run), e.Why)
	}
	entry := newEntry(Bad, "%s is parked: %s", taskName(s, e.Run), Brief(e.Why))
	entry.add(Faint, "Its work is kept: vigil diff %s", e.Run)
	return entry
}

func landed(e state.Landed, s *state.State) Entry {
	if task := s.Tasks.OfRun(e.Run); task != nil && task.IsAttempt {
		return newEntry(Good, "%s landed, as the best attempt", taskName(s, e.Run))
	}
	counts := CountTasks(s)
	return newEntry(Good, "%s landed (%d of %d)", taskName(s, e.Run), counts.Landed, counts.Total)
}

func baseMoved(e state.BaseMoved) Entry {
	if e.Fork != "" {
		return newEntry(Plain, "your own commits on the branch, up to %.12s, are to be taken in", e.Commit)
	}
	return newEntry(Plain, "the base is commit %.12s", e.Commit)
}

func carried(e state.Carried, s *state.State) Entry {
	if e.Conflicts.Any() {
		return newEntry(Warning, "the work is now on %s, with conflicts in %s", newFoundation(s), e.Conflicts)
	}
	return newEntry(Plain, "the work is now on %s", newFoundation(s))
}

// newFoundation names the commits that a rebase brings in.
func newFoundation(s *state.State) string {
	var names []string
	for _, commit := range s.Branch.Others() {
		names = append(names, fmt.Sprintf("commit %.12s", commit))
	}
	return strings.Join(names, " and ")
}
