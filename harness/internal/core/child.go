package core

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// ChildSpec is the run that would do a task, were it to start now. It lacks only its place on disk.
func ChildSpec(s *state.State, id string, now time.Time) state.Spec {
	task, source := s.Tasks.OfRun(id), *s.Source
	source.Base, source.BaseRef, source.Branch, source.Template = s.Head(), "", "vigil/"+id, ""
	plan := task.Plan()
	plan.Learned, plan.Outputs, plan.Reason = s.Progress.Learned, s.Contract.Outputs, task.Why
	for i, text := range task.Acceptance {
		plan.Requirements = append(plan.Requirements, state.Requirement{ID: fmt.Sprint("R", i+1), Text: text})
	}
	if plan.Requirements == nil {
		plan.Requirements = []state.Requirement{{ID: "R1", Text: "This task is done as it is worded"}}
	}
	return state.Spec{
		ID: id, CreatedAt: now.UTC(), Task: task.Task, Source: &source, Store: s.Store, NoWait: s.NoWait, Settings: childSettings(s, task, now), Opening: plan, Carried: task.Done,
		Parent: &state.Parent{Run: s.ID, Task: task.ID, Whole: s.Task, Instructions: s.Contract.Instructions, Assumptions: s.Contract.Assumptions, Failures: task.Failures},
	}
}

// childSettings leaves to the parent all that is about the whole task, or about the operator.
func childSettings(s *state.State, task *state.Task, now time.Time) settings.Settings {
	child := s.Settings.ForChild()
	if !task.IsAttempt {
		child.Metric = settings.Metric{}
	}
	if executor := child.Roles[episode.Executor]; task.Executor != nil && slices.Contains(executor.Choices(), *task.Executor) {
		executor.Fallback = slices.DeleteFunc(executor.Lineup(false), func(choice settings.Choice) bool { return choice == *task.Executor })
		executor.Choice, child.Roles = *task.Executor, maps.Clone(child.Roles)
		child.Roles[episode.Executor] = executor
	}
	child.Budget = childBudget(s, task, now)
	return child
}

// childBudget gives a child a share to spend from here on: three times an even one, but at least a fifth, and at most half while others need some.
func childBudget(s *state.State, task *state.Task, now time.Time) settings.Budget {
	budget, share := s.Settings.Budget, 1.0
	if open := s.Tasks.Count(state.TaskDue) + s.Tasks.Count(state.TaskRunning); open > 1 {
		share = min(max(3/float64(open), 0.2), 0.5)
	}
	all := s.UseWithout(nil)
	others := s.UseWithout([]string{task.Run})
	if budget.WholeUSD = budget.Cap(); budget.WholeUSD > 0 {
		budget.CostUSD = math.Ceil((all.USD-others.USD+share*budget.WholeUSD)*100) / 100
	}
	if budget.WholeTokens = budget.Tokens; budget.Tokens > 0 {
		budget.Tokens = max(all.Tokens-others.Tokens+int64(share*float64(budget.Tokens)), 1)
	}
	if budget.Duration > 0 {
		budget.Until, budget.Duration = earliest(budget.Until, now.Add(budget.Duration-s.WorkedAt(now))), 0
	}
	return budget
}
