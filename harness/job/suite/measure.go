package suite

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/job/checks"
	"github.com/vigil/vigil/harness/job/metric"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// NoNumberError is the metric's command failing, or printing nothing that can be used.
type NoNumberError struct{ Why string }

func (e NoNumberError) Error() string { return "the metric's command " + e.Why }

// Measure runs the metric's command once, as a check would be. The number is its standard output's, if that has one.
func (u Suite) Measure() (metric.Reading, error) {
	job, err := u.prepare(u.Site.Settings.Metric.Command, "")
	if err != nil {
		return metric.Reading{}, err
	}
	const kept = 64 << 10
	stdout, stderr := clip.Buffer{Tail: kept}, clip.Buffer{Tail: kept}
	job.Name, job.Grace, job.Stdout, job.Stderr = "vigil-metric", time.Second, &stdout, &stderr
	ran, err := job.Run()
	result := state.CheckResult{ExitCode: ran.Code, TimedOut: ran.TimedOut, Took: ran.Took, ServiceDown: u.Services.Down()}
	if ran.StartErr != nil {
		result.NotStarted = ran.StartErr.Error()
	}
	if err != nil || ran.Stopped {
		return metric.Reading{}, cmp.Or(err, checks.ErrStopped)
	}
	said := clip.Line(clip.Middle(strings.ToValidUTF8(stdout.End()+"\n"+stderr.End(), "?"), 500), 500)
	if !result.Passed() {
		if obstacles := u.Site.Obstacles(job.Command, stdout.End()+stderr.End()); obstacles != nil {
			said += fmt.Sprintf(" (under vigil %s)", obstacles)
		}
		return metric.Reading{}, NoNumberError{strings.TrimSuffix(result.Verdict()+": "+said, ": ")}
	}
	reading, err := metric.Read(stdout.End())
	if errors.Is(err, metric.ErrNoNumber) {
		if reading, err = metric.Read(stderr.End()); errors.Is(err, metric.ErrNoNumber) && said != "" {
			err = fmt.Errorf("%w, only: %s", err, said)
		}
	}
	if err != nil {
		return reading, NoNumberError{err.Error()}
	}
	return reading, nil
}
