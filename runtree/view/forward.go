package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// BestNote says which checkpoint an unproven run has to offer, if its workspace has more than that.
func BestNote(s *state.State) string {
	switch current, best := s.Checkpoints.Current, s.Best(); {
	case !s.Diverged() && s.Accepted.Round > 0:
		return fmt.Sprintf("The best is checkpoint %d, whose work was accepted in round %d.", best.N, s.Accepted.Round)
	case !s.Diverged():
		return ""
	case best == current:
		return fmt.Sprintf("No work was accepted. The latest changes (checkpoint %d) are unverified.", current.N)
	default:
		return fmt.Sprintf("The best is checkpoint %d, the last that was accepted. The changes since (checkpoint %d) were not, and publish leaves them out.", best.N, current.N)
	}
}

// BestDetail is the checkpoint that a run has to offer.
type BestDetail struct {
	Checkpoint int `json:"checkpoint"`
	// Round accepted its work. It is 0 if none did.
	Round int `json:"round"`
}

// MetricDetail is the number that a run improves. The figures are null until the baseline has been measured.
type MetricDetail struct {
	Command  string   `json:"command"`
	Maximize bool     `json:"maximize,omitempty"`
	Target   *float64 `json:"target,omitempty"`
	Unit     string   `json:"unit,omitempty"`
	Baseline *float64 `json:"baseline"`
	Best     *float64 `json:"best"`
	// Checkpoint has the best.
	Checkpoint int `json:"checkpoint"`
	// Gain is how much better the best is, and Margin half the width of that figure's 95% confidence interval.
	Gain   float64 `json:"gain"`
	Margin float64 `json:"margin"`
	// Summary has all that in words.
	Summary string `json:"summary"`
}

// MetricOf is nil for a run with no number to improve.
func MetricOf(s *state.State) *MetricDetail {
	goal, baseline, best := s.Settings.Metric, s.Metric.Baseline, s.Metric.Best
	if !goal.IsSet() {
		return nil
	}
	detail := &MetricDetail{Command: goal.Command, Maximize: goal.Maximize, Target: goal.Target, Unit: baseline.Unit, Summary: "not measured yet"}
	if !best.Taken() {
		return detail
	} else if s.Metric.Stale {
		detail.Baseline, detail.Summary = &baseline.Value, fmt.Sprintf("%s at the baseline; the files have changed since they were last measured", baseline)
		return detail
	}
	detail.Baseline, detail.Best, detail.Checkpoint = &baseline.Value, &best.Value, s.Accepted.Checkpoint.N
	detail.Summary = fmt.Sprintf("%s at the baseline, and nothing better so far", baseline)
	if best.Value != baseline.Value {
		detail.Gain, detail.Margin = math.Abs(best.Value-baseline.Value), math.Hypot(best.Margin, baseline.Margin)
		word := "a gain"
		if !goal.Better(best.Value, baseline.Value) {
			detail.Gain, word = -detail.Gain, "a loss"
		}
		change := state.Measurement{Value: math.Abs(detail.Gain), Margin: detail.Margin, Unit: baseline.Unit}.String()
		if size := math.Abs(baseline.Value) / 100; size > 0 && detail.Margin > 0 {
			change = fmt.Sprintf("%.1f%% ± %.1f%%", math.Abs(detail.Gain)/size, detail.Margin/size)
		} else if size > 0 {
			change = fmt.Sprintf("%.3g%%", math.Abs(detail.Gain)/size)
		}
		detail.Summary = fmt.Sprintf("from %s to %s at checkpoint %d, %s of %s", baseline, best, detail.Checkpoint, word, change)
	}
	if goal.Target != nil {
		detail.Summary += "; the target is " + strconv.FormatFloat(*goal.Target, 'f', -1, 64)
	}
	return detail
}

// TrialOutcome is "kept", with the number, or else why the trial was not.
func TrialOutcome(trial state.Trial) string {
	switch number := trial.Measurement.String(); {
	case trial.Kept:
		return "kept, at " + number
	case trial.Measurement.Taken() && !strings.Contains(trial.Why, number):
		return fmt.Sprintf("not kept: it measured %s, but %s", number, trial.Why)
	}
	return "not kept: " + trial.Why
}

func measured(e state.Measured, s *state.State) Entry {
	switch runs := Count(len(e.Samples), "run"); {
	case e.OfStep && s.Round.Rejected != "":
		return newEntry(Warning, "not kept: %s", s.Round.Rejected)
	case e.OfStep:
		return newEntry(Good, "measured %s in %s, against %s", e.Measurement, runs, cmp.Or(e.Rival, &s.Metric.Best))
	case e.Problem != "":
		return newEntry(Warning, "the accepted checkpoint could not be measured again: %s", e.Problem)
	case slices.Equal(e.Samples, s.Metric.Baseline.Samples) && s.Metric.BaselineTree == e.After.Tree && (s.Round.N == 0 || s.Accepted.Round > 0):
		entry := newEntry(Plain, "baseline number: %s in %s", e.Measurement, runs)
		entry.add(Faint, "read from: %s", e.Line)
		return entry
	default:
		return routine("the accepted checkpoint now measures %s", e.Measurement)
	}
}

func reverted(e state.Reverted, s *state.State) Entry {
	entry := newEntry(Warning, "went back to checkpoint %d, as %s", e.To.N, e.Why)
	entry.add(Faint, "To see the attempt: vigil diff %s --checkpoint %d", s.ID, e.From.N)
	return entry
}

func checksAdded(e state.ChecksAdded) Entry {
	entry := checkResults("at the baseline, the manager's ", e.Baseline)
	if len(e.Baseline) == 0 {
		entry = newEntry(Warning, "no check was added")
	}
	for _, refused := range e.Refused {
		entry.add(Warning, "%s", refusedCheck(refused))
	}
	return entry
}

func refusedCheck(refused state.RefusedCheck) string {
	return fmt.Sprintf("The manager's check `%s` is not used, as %s", clip.Line(refused.Command, 200), refused.Why)
}

// ConcernLines has each of the auditor's concerns with its round.
func ConcernLines(s *state.State) (lines []string) {
	for _, concern := range s.Progress.Concerns {
		lines = append(lines, fmt.Sprintf("%s (round %d)", concern.Text, concern.Round))
	}
	return lines
}

// Author is who gave a check: "operator" or "manager".
func Author(s *state.State, command string) string {
	if slices.Contains(s.Settings.ManagerChecks, command) {
		return "manager"
	}
	return "operator"
}

// AuthorNote follows a check's command, unless that is the operator's.
func AuthorNote(author string) string {
	if author == "manager" {
		return " (the manager's)"
	}
	return ""
}
