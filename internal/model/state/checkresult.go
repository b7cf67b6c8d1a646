package state

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/text/clip"
)

// CheckKind says when a check runs, and who may see it.
type CheckKind string

// The kinds. StepCheck follows every step. SetupCheck is the setup command, and MetricCheck the metric's, when it fails in a closing proof.
const (
	StepCheck   CheckKind = ""
	FinalCheck  CheckKind = "final"
	HiddenCheck CheckKind = "hidden"
	SetupCheck  CheckKind = "setup"
	MetricCheck CheckKind = "metric"
)

// CheckResult is the last run of one check on one set of files.
type CheckResult struct {
	Command  string        `json:"command"`
	Kind     CheckKind     `json:"kind,omitempty"`
	ExitCode int           `json:"exit_code"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Took     time.Duration `json:"took_ns"`
	// Exception is the code of a crash on Windows, such as 0xC0000005.
	Exception string `json:"exception,omitempty"`
	// Output is shortened; Log is the path of a fuller copy.
	Output string `json:"output,omitempty"`
	Log    string `json:"log,omitempty"`
	// NotStarted is the shell's own complaint, when the check never ran.
	NotStarted string `json:"not_started,omitempty"`
	// InWorkspace is set when the program that could not start is one of the workspace's files.
	InWorkspace bool `json:"in_workspace,omitempty"`
	// ServiceDown names a service that was down, so that the result says nothing.
	ServiceDown string `json:"service_down,omitempty"`
	// Passes and Failures count the runs, if there were several. Flaky is as in Flakes.
	Passes   int  `json:"passes,omitempty"`
	Failures int  `json:"failures,omitempty"`
	Flaky    bool `json:"flaky,omitempty"`
	// AsBefore marks a failure that shows nothing which the baseline's did not. Known marks one that the settings
	// allow for that, and Accepted one that the operator has accepted.
	AsBefore bool `json:"as_before,omitempty"`
	Known    bool `json:"known,omitempty"`
	Accepted bool `json:"accepted,omitempty"`
	// Inherited marks a failure that is no child run's to mend, as the check failed before it began.
	Inherited bool `json:"inherited,omitempty"`
	// Signature is the same for failures that show the same.
	Signature string `json:"signature,omitempty"`
	// Obstacles is the limits of vigil's own that a failure shows signs of having met.
	Obstacles Obstacles `json:"obstacles,omitempty"`
	// Tests is from the JUnit reports that the check wrote.
	Tests *Tests `json:"tests,omitempty"`
}

// Tests is a check's tests, and how they compare with the baseline's.
type Tests struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// Fixed failed at the baseline and pass now. Added were not there.
	Fixed int `json:"fixed"`
	Added int `json:"added"`
	// StillFailing failed at the baseline too, and Broken did not. Missing ran then, and are now gone or skipped.
	StillFailing Names `json:"still_failing,omitzero"`
	Broken       Names `json:"broken,omitzero"`
	Missing      Names `json:"missing,omitzero"`
	// Problem is why a report could not be read.
	Problem string `json:"problem,omitempty"`
}

// Equal reports whether two are the same result.
func (r CheckResult) Equal(other CheckResult) bool { return reflect.DeepEqual(r, other) }

// Passed reports whether the check ran and succeeded.
func (r CheckResult) Passed() bool { return r.ExitCode == 0 && !r.TimedOut && r.isTelling() }

// Counts reports whether the result is good enough for a proof.
func (r CheckResult) Counts() bool { return r.Passed() || r.Known || r.Accepted || r.Inherited }

// isTelling reports whether the result says anything about the work.
func (r CheckResult) isTelling() bool { return r.NotStarted == "" && r.ServiceDown == "" }

// Verdict says in a few words how the check went.
func (r CheckResult) Verdict() string {
	switch verdict := r.ending(); {
	case r.ServiceDown != "":
		return "does not count, as the service " + r.ServiceDown + " was down"
	case r.Kind == MetricCheck:
		return "does not give the number that was measured"
	case r.Known:
		return verdict + ", only in tests that failed before the run"
	case r.Accepted:
		return verdict + " as before the run, which the operator accepted"
	case r.Inherited:
		return verdict + ", and failed before this task began"
	case r.AsBefore:
		return verdict + " as before the run"
	case r.Flaky && r.Passed():
		return fmt.Sprintf("passed %d times in a row, as it is flaky", flakyPasses)
	case r.Flaky:
		return verdict + ", and is flaky"
	default:
		return verdict
	}
}

func (r CheckResult) ending() string {
	switch {
	case r.NotStarted != "":
		return "could not start (" + r.NotStarted + ")"
	case r.TimedOut:
		return "timed out after " + r.Took.Round(time.Second).String()
	case r.Exception != "":
		return "failed (exception " + r.Exception + ")"
	case r.ExitCode < 0:
		return "failed (killed by a signal)"
	case r.ExitCode > 0:
		return fmt.Sprintf("failed (exit %d)", r.ExitCode)
	}
	return "passed"
}

// Name is the command, unless that must stay hidden.
func (r CheckResult) Name() string {
	if r.Kind == HiddenCheck {
		return "a hidden check"
	}
	return "`" + clip.Line(r.Command, 300) + "`"
}

// Failing keeps the results that do not count.
func Failing(results []CheckResult) []CheckResult {
	return slices.DeleteFunc(slices.Clone(results), CheckResult.Counts)
}
