package opencode

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

// The CLI may go on after these two errors.
const (
	contextOverflow = "ContextOverflowError"
	unknownError    = "UnknownError"
)

func (f fault) endsEpisode() bool { return f.Name != contextOverflow && f.Name != unknownError }

func unendedReplies() (f fault) {
	f.Data.Message, f.Data.IsRetryable = "the provider keeps ending its replies before they are complete", true
	return f
}

func (d *decoder) Outcome(exit adapters.Exit) episode.Outcome {
	outcome := episode.Outcome{Usage: d.usage}
	outcome.Usage.Estimated = d.usage.Estimated || d.last.open
	switch {
	case !d.Done() && diagnose.Killed(exit):
		outcome.Failure = diagnose.NoResult(exit)
	case d.fault != nil && d.fault.Name == unknownError:
		outcome.Failure = d.fault.explain(exit)
	case d.fault != nil:
		outcome.Failure = d.fault.classify(exit.At)
	case d.Done():
		return d.closing.Outcome(outcome.Usage)
	case d.last.reason == "length":
		outcome.Failure = &episode.Failure{Kind: episode.Other, Message: "the answer was cut off at the model's output limit"}
	case d.last.reason != "" && exit.Code == 0:
		message := fmt.Sprintf("the agent stopped without an answer; its last reply ended as %q. %s", d.last.reason, exit.Stderr)
		outcome.Failure = &episode.Failure{Kind: episode.Other, Message: diagnose.Message(message)}
	default:
		outcome.Failure = diagnose.NoResult(exit)
	}
	return outcome
}

func (f fault) classify(now time.Time) *episode.Failure {
	report := diagnose.Report{
		Status: f.Data.StatusCode, Message: cmp.Or(f.Data.Message, f.Name), Detail: f.Data.ResponseBody,
		RetryAfter: diagnose.RetryAfter(f.Data.ResponseHeaders, now),
	}
	switch {
	case f.Name == contextOverflow:
		report.Kind = episode.ContextOverflow
	case f.Name == "ProviderAuthError":
		report.Fallback = episode.Authentication
	case f.Data.IsRetryable:
		report.Fallback = episode.Network
	}
	return diagnose.Classify(report, now)
}

var loggedError = match.Regexp(`message=failed ref=\S+ error=("(?:[^"\\\n]|\\.)*")`)

// explain looks in the log for the cause of an "Unexpected server error".
func (f fault) explain(exit adapters.Exit) *episode.Failure {
	for _, match := range loggedError().FindAllStringSubmatch(exit.Stderr, -1) {
		if cause, err := strconv.Unquote(match[1]); err == nil {
			f.Data.Message = cause
		}
	}
	if strings.HasPrefix(f.Data.Message, "ProviderModelNotFoundError") {
		f.Data.Message += " (OpenCode says the same when the provider has no key or login)"
	}
	return f.classify(exit.At)
}
