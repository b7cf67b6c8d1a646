package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

func (v data) AttemptsDue() bool { return core.AttemptsDue(v.State) }

func (v data) HasOpenTasks() bool {
	counts := view.CountTasks(v.State)
	return counts.Landed < counts.Total
}

func (v data) HasInherited() bool {
	return slices.ContainsFunc(v.Checks.Latest, func(result state.CheckResult) bool { return result.Inherited })
}

// EarlierTries is what a child run is told of those before it.
func (v data) EarlierTries() string {
	if v.Parent == nil {
		return ""
	}
	return shared(bullets(v.Parent.Failures), v.room.tasks)
}

// TaskReport gives most of its room to the tasks that need a decision.
func (v data) TaskReport() string {
	var parked, waiting, landed []string
	for _, task := range view.TasksOf(v.State) {
		switch planned := v.Tasks.Find(task.ID); {
		case task.Stage == state.TaskDropped:
		case task.Stage == state.TaskParked:
			parked = append(parked, fmt.Sprintf("- %s [parked, as %s]: %s", task.ID, clip.Line(task.Why, 600), task.Task))
		case !task.Landed:
			waiting = append(waiting, fmt.Sprintf("- %s [waiting: %s]: %s", task.ID, cmp.Or(task.Why, "not finished"), task.Task))
		case planned.Child.Proof != nil:
			landed = append(landed, fmt.Sprintf("- %s [landed]: %s Its audit found: %s", task.ID, clip.Line(task.Task, 150), planned.Child.Proof.Summary))
		default:
			landed = append(landed, fmt.Sprintf("- %s [landed]: %s", task.ID, task.Task))
		}
	}
	open := strings.TrimSpace(shared(parked, v.room.tasks/2) + "\n" + shared(waiting, v.room.tasks/5))
	return strings.TrimSpace(open + "\n" + shared(landed, v.room.tasks-len(open)))
}
