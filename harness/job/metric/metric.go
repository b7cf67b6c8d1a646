// Package metric reads a command's number, and runs the command often enough to tell a gain from noise.
// It assumes nothing of the noise: numbers are compared by their ranks, and summed up by their median.
package metric

import (
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	// enough is how many runs make a measurement, and steady how many do if they all agree.
	enough, steady = 10, 5
	// A reference gains fresh runs before each step, and keeps the newest window.
	fresh, window = 3, 15
	// chance is how seldom noise alone must give a difference, in either direction, for it to count.
	chance = 0.015
	// A trial that is this close to counting gets as many runs again.
	promising = 0.25
)

// Sampler measures the workspace as it is.
type Sampler struct {
	Goal settings.Metric
	// Run runs the command once.
	Run func() (float64, error)
}

// fill adds runs until there are n, or a steady number.
func (s Sampler) fill(samples []float64, n int) ([]float64, error) {
	for len(samples) < n && (len(samples) < steady || !isConstant(samples)) {
		number, err := s.Run()
		if err != nil {
			return nil, err
		}
		samples = append(samples, number)
	}
	return samples, nil
}

func isConstant(samples []float64) bool { return slices.Min(samples) == slices.Max(samples) }

// Reference brings the numbers for unchanged files up to date. If the machine has changed its pace, the old ones go.
func (s Sampler) Reference(known []float64) ([]float64, error) {
	if len(known) == 0 {
		return s.fill(nil, enough)
	}
	samples, err := s.fill(nil, 1)
	if err != nil || (isConstant(known) && samples[0] == known[0]) {
		return known, err
	}
	if samples, err = s.fill(samples, fresh); err != nil {
		return nil, err
	} else if now := Summarize(samples).Value; now > slices.Max(known) || now < slices.Min(known) {
		return s.fill(samples, enough)
	}
	all := slices.Concat(known, samples)
	return all[max(len(all)-window, 0):], nil
}

// Trial measures changed files, and stops as soon as they plainly gain nothing on the reference.
func (s Sampler) Trial(reference []float64) ([]float64, error) {
	usual := Summarize(reference).Value
	samples, err := s.fill(nil, fresh)
	if err != nil || !slices.ContainsFunc(samples, func(n float64) bool { return s.Goal.Better(n, usual) }) {
		return samples, err
	}
	if samples, err = s.fill(samples, enough); err != nil {
		return nil, err
	}
	if p := likelihood(samples, reference); p > chance/2 && p < promising && s.Goal.Better(Summarize(samples).Value, usual) {
		return s.fill(samples, 2*enough)
	}
	return samples, nil
}

// AreExact reports two sets of numbers with no noise in either.
func AreExact(these, those []float64) bool { return isConstant(these) && isConstant(those) }

// Confirm judges a trial by its numbers from before and after those of the accepted files. Each half must be the better, and both together beyond the noise.
func (s Sampler) Confirm(first, accepted, second []float64) state.Comparison {
	usual := Summarize(accepted).Value
	if !s.Goal.Better(Summarize(first).Value, usual) || !s.Goal.Better(Summarize(second).Value, usual) {
		return state.Same
	}
	return s.Compare(slices.Concat(first, second), accepted)
}

// Compare says how one set of numbers stands to another.
func (s Sampler) Compare(these, those []float64) state.Comparison {
	a, b := Summarize(these).Value, Summarize(those).Value
	switch {
	case a == b, !AreExact(these, those) && likelihood(these, those) > chance:
		return state.Same
	case s.Goal.Better(a, b):
		return state.Better
	}
	return state.Worse
}

func sorted(samples []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(samples), &benchmath.DefaultThresholds)
}

// likelihood is the p-value of the Mann-Whitney U test.
func likelihood(a, b []float64) float64 {
	return benchmath.AssumeNothing.Compare(sorted(a), sorted(b)).P
}

// Summarize gives the median with its margin. Too few numbers for a confidence interval have their range in its place.
func Summarize(samples []float64) state.Measurement {
	summary := benchmath.AssumeNothing.Summary(sorted(samples), 0.95)
	low, high := max(summary.Lo, slices.Min(samples)), min(summary.Hi, slices.Max(samples))
	return state.Measurement{Samples: samples, Value: summary.Center, Margin: (high - low) / 2}
}
