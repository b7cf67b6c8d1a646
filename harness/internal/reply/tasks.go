package reply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

type rawTask struct{ ID, Task, Acceptance, After prose }

// taskID is short and plain enough to be part of a run's id.
var taskID = match.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]{0,23}$`)

// readTasks refuses a split that could not run to its end. Earlier is the run's tasks so far.
func readTasks(raw []rawTask, earlier *state.Tasks) (tasks []state.PlannedTask, _ error) {
	if len(raw) == 0 || len(raw) > state.MaxTasks {
		return nil, fmt.Errorf(`"tasks" has %d entries, and a split takes 1 to %d`, len(raw), state.MaxTasks)
	}
	after := map[string][]string{}
	for _, task := range earlier.List {
		if task.Status != state.TaskDropped {
			after[strings.ToLower(task.ID)] = task.After
		}
	}
	for _, entry := range raw {
		task := state.PlannedTask{ID: entry.ID.String(), Step: state.Step{Task: entry.Task.clipped(maxStep), Acceptance: entry.Acceptance.items()}, After: entry.After}
		switch old := earlier.Find(task.ID); {
		case !taskID().MatchString(task.ID) || task.ID == "lock":
			return nil, fmt.Errorf(`%q cannot be a task's "id"; use up to 24 letters, digits, - and _`, clip.Line(task.ID, 60))
		case task.Task == "":
			return nil, fmt.Errorf(`task %s has no "task"`, task.ID)
		case slices.ContainsFunc(tasks, func(other state.PlannedTask) bool { return strings.EqualFold(other.ID, task.ID) }):
			return nil, fmt.Errorf("two tasks have the id %q", task.ID)
		case old != nil && old.Status == state.TaskLanded && old.Task != task.Task:
			return nil, fmt.Errorf("task %s has landed, so further work needs a new id", task.ID)
		}
		tasks, after[strings.ToLower(task.ID)] = append(tasks, task), task.After
	}
	done := map[string]bool{}
	for _, task := range tasks {
		if err := followDependencies([]string{task.ID}, after, done); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

func followDependencies(path []string, after map[string][]string, done map[string]bool) error {
	id := strings.ToLower(path[len(path)-1])
	for _, next := range after[id] {
		_, known := after[strings.ToLower(next)]
		switch at := slices.IndexFunc(path, func(p string) bool { return strings.EqualFold(p, next) }); {
		case done[strings.ToLower(next)]:
		case !known:
			return fmt.Errorf("task %s comes after %q, and there is no such task", path[len(path)-1], clip.Line(next, 60))
		case at >= 0:
			return fmt.Errorf("the tasks wait for each other in a cycle: %s after %s", clip.Line(strings.Join(path[at:], " after "), 200), next)
		default:
			if err := followDependencies(append(slices.Clip(path), next), after, done); err != nil {
				return err
			}
		}
	}
	done[id] = true
	return nil
}
