package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

type (
	// StartTask sets a task's child going: it makes it, resumes it, or brings it what the operator has said.
	StartTask struct{ Run string }
	// AwaitTasks waits for news of a child, a command, or a time.
	AwaitTasks struct{ Until time.Time }
	// ParkTask stops a child that cannot go on by itself.
	ParkTask struct{ Run, Why string }
	// HaltTasks ends every child, and waits for that.
	HaltTasks struct{ Verb state.Verb }
)

func (StartTask) action()  {}
func (AwaitTasks) action() {}
func (ParkTask) action()   {}
func (HaltTasks) action()  {}

const failedStepsToAttempt = 2

// AttemptsDue reports that the next step goes to several child runs.
func AttemptsDue(s *state.State) bool {
	return s.Settings.Attempts > 1 && s.Progress.FailedSteps >= failedStepsToAttempt
}

// divide is nil unless the round's work is for child runs. They start from the branch, so work that is not accepted goes first.
func divide(s *state.State) Action {
	plan := s.Round.Plan
	attempts := plan.Next == state.Execute && !s.Round.Executed && !s.Round.Planned && AttemptsDue(s) && !s.Episodes.Attempts.Disturbed
	switch {
	case plan.Next != state.Split && !attempts:
		return nil
	case s.Diverged():
		return Record{state.RevertStarted{Why: "child runs start from the accepted work"}}
	case !attempts:
		return Record{state.Divided{}}
	}
	var divided state.Divided
	executors := s.Settings.Roles[episode.Executor].Lineup(true)
	for i := range s.Settings.Attempts {
		divided.Attempts = append(divided.Attempts, state.PlannedTask{
			ID: fmt.Sprintf("r%d-try%d", s.Round.N, i+1), Step: state.Step{Task: plan.Task, Acceptance: plan.Acceptance}, Executor: &executors[i%len(executors)],
		})
	}
	return Record{divided}
}

// tendTasks is the next thing to do for the children. It is nil once none can get any further.
func tendTasks(s *state.State, w World) Action {
	// A child learns that the budget is spent before this run does, as it counts the episodes under way.
	tasks, busy, spent := &s.Tasks, 0, false
	var gated, due *state.Task
	for i := range tasks.List {
		switch task := &tasks.List[i]; {
		case task.Status == state.TaskDue:
			// One that has been sent back is nearly done.
			spent = spent || (task.Child.Limit == state.WholeLimit && !task.WasHalted())
			if len(tasks.Awaited(task)) == 0 && (due == nil || (task.SentBack && !due.SentBack)) {
				due = task
			}
		case task.Status != state.TaskRunning:
		case task.Answer != nil, task.Told < len(s.Contract.Instructions), task.Revised < s.Commands.Revisions:
			return StartTask{Run: task.Run}
		case task.Child.Gate == nil:
			busy++
		case task.Child.Gate.Kind == state.BlockedGate || task.Child.Gate.Kind == state.StallGate:
			word := map[bool]string{true: "blocked", false: "stalled"}[task.Child.Gate.Kind == state.BlockedGate]
			return ParkTask{Run: task.Run, Why: "it is " + word + ": " + clip.Line(task.Child.Gate.Message, 1000)}
		default:
			// A question holds nobody else up. Any other gate has an agent waiting, or would meet the next child too.
			if gated = cmp.Or(gated, task); task.Child.Gate.Kind != state.QuestionGate {
				busy++
			}
			if task.Child.Gate.Kind == state.ToolGate {
				gated = task
			}
		}
	}
	slots := max(s.Settings.Parallel, 1)
	if due != nil && due.IsAttempt {
		slots = s.Settings.Attempts
	}
	if w.TaskSlots > 0 {
		slots = min(slots, w.TaskSlots)
	}
	switch {
	case due != nil && len(affordable(s, w, lineup(s, episode.Executor))) == 0, due != nil && due.Child.Limit == state.DailyLimit && !due.WasHalted():
		return dailyEnd(s, w)
	case due != nil && busy < slots && (!spent || tasks.Count(state.TaskRunning) == 0):
		return StartTask{Run: due.Run}
	case gated != nil && gated.Child.Gate.Kind == state.ToolGate && s.Gates.Open != nil && !s.AtToolGate():
		// An agent is waiting, which a question can be asked again after.
		return Record{state.GateLapsed{ID: s.Gates.Open.ID, Kind: s.Gates.Open.Kind}}
	case gated != nil && s.Gates.Open == nil && (!s.NoWait || !s.ChildrenAtWork() || gated.Child.Gate.Kind == state.ToolGate):
		return childGate(s, gated)
	case tasks.Count(state.TaskRunning) > 0:
		return AwaitTasks{Until: Deadline(s, w.Now)}
	}
	return nil
}

// childGate shows a child's gate as the run's own. The child keeps its time.
func childGate(s *state.State, task *state.Task) Action {
	gate := *task.Child.Gate
	gate.Child, gate.ChildGate = task.Run, gate.ID
	if gate.Kind == state.ToolGate {
		gate.Why = "In task " + task.ID + ": " + gate.Why
	} else {
		gate.Message = "In task " + task.ID + ": " + gate.Message
	}
	return open(s, gate)
}

// lapsedInChild closes a gate that its child has left.
func lapsedInChild(s *state.State) Action {
	gate := s.Gates.Open
	if gate == nil || gate.Child == "" {
		return nil
	}
	if task := s.Tasks.OfRun(gate.Child); task.Status == state.TaskRunning && task.Child.Gate != nil && task.Child.Gate.ID == gate.ChildGate {
		return nil
	}
	return Record{state.GateLapsed{ID: gate.ID, Kind: gate.Kind}}
}

// withChildren ends the children before the run that they belong to.
func withChildren(s *state.State, action Action) Action {
	end, ends := action.(End)
	switch {
	case !ends || s.Tasks.Count(state.TaskRunning) == 0:
		return action
	case s.Commands.Aborting():
		return HaltTasks{Verb: state.Abort}
	case end.Status == state.Interrupted:
		return HaltTasks{Verb: state.Interrupt}
	}
	return HaltTasks{Verb: state.Stop}
}

// planGate shows the operator how the task was understood.
func planGate(s *state.State) Action {
	plan, lines := s.Round.Plan, []string{"Requirements:"}
	item := func(lead, text string) { lines = append(lines, "  "+strings.TrimSpace(lead+" "+clip.Line(text, 500))) }
	doneWhen := func(acceptance []string) {
		if len(acceptance) > 0 {
			lines = append(lines, "    Done when: "+clip.Line(strings.Join(acceptance, "; "), 500))
		}
	}
	for _, requirement := range s.Contract.Requirements {
		item(requirement.ID+":", requirement.Text)
	}
	lines = append(lines, "Checks:")
	for _, command := range s.Settings.OpenChecks() {
		item("", command)
	}
	for _, command := range s.Checks.Proposed {
		item("", command+" (the manager's)")
	}
	if len(s.Settings.OpenChecks())+len(s.Checks.Proposed) == 0 {
		item("", "none")
	}
	lines = append(lines, map[state.Move]string{state.Split: "Tasks:", state.Execute: "Steps:", state.Done: "The manager finds nothing to do."}[plan.Next])
	for _, task := range plan.Tasks {
		item(task.ID+strings.TrimSuffix(" (after "+strings.Join(task.After, ", ")+")", " (after )")+":", task.Task)
		doneWhen(task.Acceptance)
	}
	if plan.Next == state.Execute {
		for i, step := range slices.Insert(slices.Clone(s.Progress.Ahead), 0, state.Step{Task: plan.Task, Acceptance: plan.Acceptance}) {
			item(fmt.Sprint(i+1, "."), step.Task)
			doneWhen(step.Acceptance)
		}
	}
	if plan.Assumption != "" {
		lines = append(lines, "Assumed: "+plan.Assumption)
	}
	return open(s, state.Gate{Kind: state.PlanGate, Message: strings.Join(lines, "\n")})
}
