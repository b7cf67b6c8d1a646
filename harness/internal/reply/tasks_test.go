package reply

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func TestASplitThatCouldNotFinishIsRefused(t *testing.T) {
	earlier := &state.Tasks{List: []state.Task{
		{PlannedTask: state.PlannedTask{ID: "old", Step: state.Step{Task: "x"}}, Status: state.TaskLanded},
		{PlannedTask: state.PlannedTask{ID: "waits", After: []string{"b"}}, Status: state.TaskDue},
	}}
	for tasks, want := range map[string]string{
		`{"id": "a", "task": "x", "after": ["OLD"]}, {"id": 2, "task": "y", "after": "a"}`: "",
		``: "a split takes 1 to 200",
		strings.Repeat(`{"id": "a", "task": "x"},`, 200) + `{}`: "has 201 entries",
		`{"id": "../a", "task": "x"}`:                           "cannot be a task's",
		`{"id": "a"}`:                                           `has no "task"`,
		`{"id": "a", "task": "x"}, {"id": "A", "task": "y"}`:    "two tasks have the id",
		`{"id": "old", "task": "more"}`:                         "needs a new id",
		`{"id": "a", "task": "x", "after": ["ghost"]}`:          "no such task",
		`{"id": "a", "task": "x", "after": ["a"]}`:              "cycle",
		`{"id": "b", "task": "x", "after": ["waits"]}`:          "b after waits after b",
	} {
		_, err := Plan(`{"next": "split", "tasks": [`+tasks+`]}`, true, earlier)
		if (want == "") != (err == nil) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80s: got %v, want %q", tasks, err, want)
		}
	}
	if _, err := Plan(`{"next": "split", "tasks": [{"id": "a", "task": "x"}]}`, true, nil); err == nil {
		t.Error("a run that may not split has")
	}
}
