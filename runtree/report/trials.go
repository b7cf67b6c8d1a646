package report

import (
	"fmt"
	"slices"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
)

// judgements is what was tried and what was noticed on the way. None of it is shortened.
func (r Report) judgements() (sections []section) {
	if r.Metric != nil {
		trials := list("The number, and "+view.Count(len(r.Trials), "trial"), r.Trials, func(trial state.Trial) line {
			l := line{tone: view.Faint, lead: fmt.Sprintf("round %-2d", trial.Round), text: trial.Idea, detail: view.TrialOutcome(trial)}
			if trial.Kept {
				l.tone = view.Good
			}
			return l
		})
		trials.long, trials.lines = false, slices.Insert(trials.lines, 0, line{text: r.Metric.Summary})
		sections = append(sections, trials)
	}
	if len(r.Concerns) > 0 {
		concerns := list("The auditor's concerns", r.Concerns, func(concern state.Concern) line {
			return line{tone: view.Warning, detail: fmt.Sprintf("%s (round %d)", concern.Text, concern.Round)}
		})
		concerns.long, concerns.whole = false, true
		sections = append(sections, concerns)
	}
	if len(r.Reverted) > 0 {
		sections = append(sections, list("Attempts that were reverted", r.Reverted, func(attempt state.Attempt) line {
			return line{lead: fmt.Sprintf("round %-2d", attempt.Round), text: attempt.Task, tail: fmt.Sprintf("(checkpoint %d)", attempt.Checkpoint), detail: attempt.Why}
		}))
	}
	return sections
}
