package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vigil/vigil/harness/job/metric"
	"github.com/vigil/vigil/harness/job/suite"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/testchange"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

func (w *worker) measure(ofStep bool) error {
	s := w.state
	if ofStep {
		changed, err := w.changedMeasuring(s.Accepted.Base.Tree)
		if err != nil || changed != nil {
			return cmp.Or(err, w.journal.Append(state.Rejected{Why: "it changed what does the measuring: " + clip.Line(state.NamesOf(changed).String(), 200)}))
		}
	}
	if err := w.journal.Append(state.MeasureStarted{}); err != nil {
		return err
	}
	u, err := suite.New(w.site(), w.run, s)
	if err != nil {
		return err
	}
	goal, known := s.Settings.Metric, s.Metric
	afresh := !ofStep && (known.Stale || !known.Best.Taken())
	if afresh && known.Baseline.Taken() {
		// If the operator has changed what measures, the old numbers say nothing.
		changed, err := w.changedMeasuring(known.BaselineTree)
		if err != nil {
			return err
		} else if changed != nil {
			known = state.Metric{}
		}
	}
	confirm, err := w.planConfirmation()
	if err != nil {
		return err
	}
	var measured state.Measured
	var measureErr error
	err = w.runTask(func(c controls) {
		u.Services, u.Stop, u.Abort = w.services, c.stop, c.abort
		measured, measureErr = takeMeasurement(u, known, ofStep, afresh)
		if ofStep && measured.Versus == state.Better && confirm != nil && !metric.AreExact(measured.Samples, known.Reference) {
			measureErr = confirmGain(c.ctx, u, confirm, &measured)
			measured.PaceChanged = measureErr == nil && metric.Sampler{Goal: goal}.Compare(measured.Rival.Samples, known.Best.Samples) != state.Same
		}
	})
	noNumber, failed := errors.AsType[suite.NoNumberError](measureErr)
	switch {
	// A shutdown signals every process at once, so a failure may be the signal's doing.
	case err != nil, stopped(measureErr), failed && s.Commands.Halt != nil:
		return err
	case failed && afresh:
		return fmt.Errorf("there is no number to improve, as `%s` %s; mend that and resume, with %s COMMAND if it is the command that is wrong",
			goal.Command, noNumber.Why, goal.Verb())
	case failed:
		measured = state.Measured{OfStep: ofStep, Problem: noNumber.Error()}
	case measureErr != nil:
		return measureErr
	}
	return w.recordAftermath(s.AtBaseline(), func(left state.Aftermath) state.Event {
		measured.Aftermath = left
		return measured
	})
}

// samplerFor gives numbers in the unit of into, or else in the first that it meets, and notes that and the last line there.
func samplerFor(u suite.Suite, into *state.Measured, hasUnit bool) metric.Sampler {
	return metric.Sampler{Goal: u.Site.Settings.Metric, Run: func() (float64, error) {
		reading, err := u.Measure()
		if err != nil {
			return 0, err
		}
		if into.Line = reading.Line; !hasUnit {
			into.Unit, hasUnit = reading.Unit, true
		}
		number, err := reading.In(into.Unit)
		if err != nil {
			return 0, suite.NoNumberError{Why: err.Error()}
		}
		return number, nil
	}}
}

func confirmGain(ctx context.Context, u suite.Suite, confirm *confirmation, measured *state.Measured) error {
	sampler, unit := samplerFor(u, measured, true), measured.Unit
	before, after, err := confirm.run(ctx, u, sampler)
	if err != nil {
		return err
	}
	rival := metric.Summarize(before)
	measured.Versus, measured.Measurement = sampler.Confirm(measured.Samples, before, after), metric.Summarize(slices.Concat(measured.Samples, after))
	measured.Unit, rival.Unit, measured.Rival = unit, unit, &rival
	return nil
}

func takeMeasurement(u suite.Suite, known state.Metric, ofStep, afresh bool) (measured state.Measured, err error) {
	measured.Unit = known.Baseline.Unit
	sampler := samplerFor(u, &measured, known.Baseline.Taken())
	var samples, rival []float64
	switch {
	case ofStep:
		rival = known.Reference
		samples, err = sampler.Trial(rival)
	case afresh:
		rival = known.Baseline.Samples
		samples, err = sampler.Reference(nil)
	default:
		samples, err = sampler.Reference(known.Reference)
	}
	if err != nil {
		return measured, err
	}
	unit := measured.Unit
	measured.OfStep, measured.Measurement = ofStep, metric.Summarize(samples)
	if measured.Unit = unit; rival != nil {
		measured.Versus = sampler.Compare(samples, rival)
	}
	return measured, nil
}

// proveNumber measures what the user would take. That fails if it has no number, or has lost over half of the gain.
func (c *closing) proveNumber(u suite.Suite) ([]state.CheckResult, error) {
	goal, known := u.Site.Settings.Metric, c.metric
	measured, err := takeMeasurement(u, known, false, true)
	failure := state.CheckResult{Command: goal.Command, Kind: state.MetricCheck, ExitCode: 1}
	if noNumber, failed := errors.AsType[suite.NoNumberError](err); failed {
		failure.Output = noNumber.Error()
		return []state.CheckResult{failure}, nil
	} else if err != nil {
		return nil, err
	}
	worse := metric.Sampler{Goal: goal}.Compare(measured.Samples, known.Best.Samples) == state.Worse
	if !worse || goal.Reaches(measured.Value) || !goal.Better((known.Best.Value+known.Baseline.Value)/2, measured.Value) {
		return nil, nil
	}
	c.Number, failure.Output = &measured.Measurement, fmt.Sprintf("It measures %s, and %s in the workspace.", measured.Measurement, known.Best)
	return []state.CheckResult{failure}, nil
}

// changedMeasuring names the files behind the metric's command that have changed since a tree.
func (w *worker) changedMeasuring(from string) (names []string, _ error) {
	s := w.state
	command, to, judge := s.Settings.Metric.Command, s.Checkpoints.Current.Tree, testchange.For(s)
	err := w.inStore(func(ctx context.Context, store *checkpoint.Store) (err error) {
		if names, err = judge.Measuring(ctx, store.Reader, command, from, to); err != nil {
			return err
		}
		ignored, err := ignoredMeasuring(ctx, store, command)
		names = append(names, ignored...)
		return err
	})
	return names, err
}

// ignoredMeasuring is those of them that are the user's ignored files, which no checkpoint holds.
func ignoredMeasuring(ctx context.Context, store *checkpoint.Store, command string) ([]string, error) {
	if command == "" {
		return nil, nil
	}
	compared, err := store.CompareIgnored(ctx)
	return slices.DeleteFunc(compared.OnlyCopies(), func(name string) bool { return !testchange.Measures(command, name) }), err
}
