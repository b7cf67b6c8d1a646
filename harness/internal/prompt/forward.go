package prompt

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/runtree/view"
)

func (v data) Learned() string {
	return clip.Middle(strings.Join(bullets(v.Progress.Learned), "\n"), v.room.learned)
}

// Ahead is the steps that are planned after this one, or that an earlier plan did not get to.
func (v data) Ahead() string {
	var lines []string
	for _, step := range v.Progress.Ahead {
		lines = append(lines, "- "+step.Task)
	}
	return shared(lines, v.room.ahead)
}

// Unaccepted is the earlier steps whose work is still in the workspace.
func (v data) Unaccepted() string {
	var lines []string
	for _, attempt := range v.Accepted.Pending {
		if attempt.Round != v.Round.N {
			lines = append(lines, fmt.Sprintf("- Round %d: %s Not accepted, as %s", attempt.Round, clip.Line(attempt.Task, 300), attempt.Why))
		}
	}
	return newest(lines, v.room.asides)
}

// LastReport is the executor's on the step before, for a step that was planned before that was known.
func (v data) LastReport() string {
	if history := v.Progress.History; v.Round.Planned && len(history) > 0 {
		return history[len(history)-1].Claim
	}
	return ""
}

func (v data) Concerns() string { return newest(bullets(view.ConcernLines(v.State)), v.room.asides) }

func (v data) RefusedChecks() string {
	var lines []string
	for _, refused := range v.Checks.Refused {
		lines = append(lines, "- `"+refused.Command+"`: "+refused.Why)
	}
	return shared(lines, v.room.asides)
}

// Budget says what is left.
func (v data) Budget() string {
	left := v.Left()
	parts := []string{view.Count(left.Rounds, "round") + ", this one included"}
	if left.USD >= 0 {
		parts = append(parts, fmt.Sprintf("%.2f USD (%.2f is spent)", left.USD, v.CappedCost()))
	}
	if left.Tokens >= 0 {
		parts = append(parts, fmt.Sprintf("%d tokens (%d are spent)", left.Tokens, v.Spending.Usage.Tokens()))
	}
	if left.Time >= 0 {
		parts = append(parts, fmt.Sprintf("%s (%s is spent)", view.Span(left.Time), view.Span(v.Spending.Worked)))
	}
	return strings.Join(parts, "; ")
}

// Goal says which way the number is to go.
func (v data) Goal() string {
	goal := v.Settings.Metric
	text := fmt.Sprintf("%s the last number that `%s` prints", string(goal.Verb()), clip.Line(goal.Command, v.room.asides))
	if goal.Target != nil {
		text += fmt.Sprintf(", until it reaches %g", *goal.Target)
	}
	return text
}

// Number is how that stands.
func (v data) Number() string {
	if metric := view.MetricOf(v.State); metric != nil {
		return metric.Summary + map[bool]string{true: " (± is a 95% confidence interval)"}[v.Metric.Baseline.Margin > 0]
	}
	return ""
}

// Trials has a line for every trial, each the shorter the more there are.
func (v data) Trials() string {
	trials := v.Metric.Trials
	each := min(max(v.room.trials/max(len(trials), 1), 70), 500)
	var lines []string
	for _, trial := range trials {
		outcome := view.TrialOutcome(trial)
		if len(outcome) > each/2 && trial.Measurement.Taken() && !trial.Kept {
			outcome = trial.Measurement.String() + ", not kept"
		}
		lead := fmt.Sprintf("- Round %d [%s]: ", trial.Round, clip.Line(outcome, each/2))
		lines = append(lines, lead+clip.Line(trial.Idea, each-len(lead)-2))
	}
	return newest(lines, v.room.trials)
}

// TrialsLeft is how many more may gain nothing.
func (v data) TrialsLeft() int { return core.MaxDry - v.Metric.Dry }

// MayProve reports an audit that could complete the run.
func (v data) MayProve() bool { return v.Closing || !v.MidPlan() }

func (v data) Entangled() string { return v.names(v.Accepted.Entangled) }
