package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/glob"
)

// How much of each part of a reply is kept. Requirements are never shortened.
const (
	maxNotes    = 8 << 10
	maxStep     = 32 << 10
	maxSentence = 2 << 10
	maxItems    = 30
	maxFact     = 400
)

// Plan reads a manager's answer. Without earlier requirements, a plan that
// goes ahead must state some. Tasks is the run's so far, or nil if it may not split.
func Plan(answer string, haveRequirements bool, tasks *state.Tasks) (*state.Plan, error) {
	var raw struct {
		Requirements once[[]struct{ ID, Text prose }]
		Next, Revert once[prose]
		Then         once[steps]
		Tasks        once[[]rawTask]

		Notes, Task, Acceptance, Question, Choices, Reason, Assumption, Outputs, Checks, Learned prose
	}
	if err := decode(answer, &raw); err != nil {
		return nil, err
	}
	moves := []state.Move{state.Execute, state.Ask, state.Done, state.Blocked}
	if tasks != nil {
		moves = append(moves, state.Split)
	}
	next, err := oneOf("next", raw.Next, moves...)
	if err != nil {
		return nil, err
	}
	plan := &state.Plan{
		Next: next, Notes: raw.Notes.clipped(maxNotes),
		Task: raw.Task.clipped(maxStep), Acceptance: raw.Acceptance.items(),
		Question: raw.Question.clipped(maxNotes), Choices: raw.Choices.items(),
		Reason: raw.Reason.clipped(maxNotes), Assumption: raw.Assumption.clipped(maxSentence),
	}
	plan.Outputs = raw.Outputs.items()
	for _, pattern := range plan.Outputs {
		if err := glob.Validate(pattern); err != nil {
			return nil, fmt.Errorf(`in "outputs", %w`, err)
		}
	}
	if err := takeLoopKeys(plan, raw.Then.value, raw.Revert, raw.Checks); err != nil {
		return nil, err
	}
	if next == state.Split {
		if plan.Tasks, err = readTasks(raw.Tasks.value, tasks); err != nil {
			return nil, err
		}
	}
	plan.Learned = raw.Learned.lines(maxItems, maxFact)
	seen := map[string]bool{}
	for _, stated := range raw.Requirements.value {
		id, text := stated.ID.String(), stated.Text.String()
		if id == "" || text == "" {
			return nil, errors.New(`every requirement needs an "id" and a "text"`)
		}
		if seen[strings.ToLower(id)] {
			return nil, fmt.Errorf("two requirements have the id %q", id)
		}
		seen[strings.ToLower(id)] = true
		plan.Requirements = append(plan.Requirements, state.Requirement{ID: id, Text: text})
	}
	switch {
	case next == state.Execute && plan.Task == "":
		return nil, errors.New(`"next" is "execute" but there is no "task"`)
	case next != state.Ask && next != state.Blocked && !haveRequirements && len(plan.Requirements) == 0:
		return nil, errors.New(`"requirements" is missing or empty, and the run has none yet`)
	}
	return plan, nil
}

// steps is a list of objects, or of the steps' texts alone.
type steps []state.Step

func (s *steps) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	*s = nil
	for _, item := range items {
		var step struct{ Task, Acceptance prose }
		if json.Unmarshal(item, &step) != nil && json.Unmarshal(item, new(string)) == nil {
			_ = step.Task.UnmarshalJSON(item) // Any text is prose.
		}
		if step.Task == nil && !slices.Contains([]string{`""`, "{}", "null"}, string(item)) {
			return errors.New(`every step in "then" needs a "task"`)
		} else if step.Task != nil {
			*s = append(*s, state.Step{Task: step.Task.clipped(maxNotes), Acceptance: step.Acceptance.items()})
		}
	}
	return nil
}

func takeLoopKeys(plan *state.Plan, then steps, revert once[prose], checks prose) error {
	// The manager is called again where the list ends, so a longer one loses nothing.
	if plan.Next == state.Execute {
		plan.Then = then[:min(len(then), maxItems)]
	}
	if revert.value != nil {
		word, err := oneOf("revert", revert, "true", "false")
		if err != nil {
			return err
		}
		plan.Revert = word == "true"
	}
	if slices.ContainsFunc(checks, func(command string) bool { return len(command) > maxSentence || strings.HasPrefix(command, `{"`) }) {
		return errors.New(`"checks" must be a list of short shell commands, each one a string`)
	}
	plan.Checks = checks.items()
	return nil
}
