package state

import "slices"

const (
	// flakyPasses is how many times in a row a flaky check must pass.
	flakyPasses = 3
	maxOutcomes = 200
)

// Flakes finds the checks that have both passed and failed on the same files.
type Flakes struct {
	// Found has the result that first showed each to be flaky. A check stays so for the rest of the run.
	Found []CheckResult
	seen  []outcome
}

// outcome is a check having passed, or having failed, on some files.
type outcome struct {
	files, command string
	passed         bool
}

// Has reports whether a check is flaky.
func (f Flakes) Has(command string) bool {
	return slices.ContainsFunc(f.Found, func(r CheckResult) bool { return r.Command == command })
}

// Settle runs a check on some files until its result can be believed. A failure gets a second run, unless it was a
// timeout, and a flaky check must pass three times in a row. Two failures end it.
func (f Flakes) Settle(files, command string, run func() (CheckResult, error)) (CheckResult, error) {
	hasPassed, hasFailed := slices.Contains(f.seen, outcome{files, command, true}), slices.Contains(f.seen, outcome{files, command, false})
	for passes, failures, inARow := 0, 0, 0; ; {
		result, err := run()
		switch {
		case err != nil || !result.isTelling():
			return result, err
		case result.Counts():
			hasPassed, passes, inARow = true, passes+1, inARow+1
		default:
			hasFailed, failures, inARow = true, failures+1, 0
		}
		result.Flaky = f.Has(command) || (hasPassed && hasFailed)
		if passes+failures > 1 {
			result.Passes, result.Failures = passes, failures
		}
		if (inARow > 0 && !result.Flaky) || inARow == flakyPasses || failures == 2 || result.TimedOut {
			return result, nil
		}
	}
}

// note never writes to the lists that it had, as a running check may be reading them.
func (f *Flakes) note(files string, results []CheckResult) {
	for _, result := range results {
		if result.Flaky && !f.Has(result.Command) {
			f.Found = append(slices.Clip(f.Found), result)
		}
		if seen := (outcome{files, result.Command, result.Counts()}); result.isTelling() && !slices.Contains(f.seen, seen) {
			f.seen = appendBounded(slices.Clone(f.seen), seen, maxOutcomes)
		}
	}
}
