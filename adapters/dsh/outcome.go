package dsh

import (
	"fmt"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

func (d *decoder) Outcome(exit adapters.Exit) episode.Outcome {
	outcome := episode.Outcome{Usage: d.usage}
	switch {
	case d.end == nil:
		outcome.Usage.Estimated, outcome.Failure = d.started, d.unfinished(exit)
	case d.end.Kind == "completed":
		return d.closing.Outcome(d.usage)
	case d.end.Kind == "error":
		outcome.Failure = d.end.Error.classify(exit.At)
	case d.end.Kind == "max-tokens":
		outcome.Failure = &episode.Failure{Kind: episode.Other, Message: "the answer was cut off at the model's output limit"}
	default:
		outcome.Failure = &episode.Failure{Kind: episode.Other, Message: diagnose.Message(fmt.Sprintf("the turn ended as %q", d.end.Kind))}
	}
	return outcome
}

// startUpFault is the one useful line of the stack trace that a failed start prints.
var startUpFault = match.Regexp(`(?m)^Error: (dsh: .*)`)

func (d *decoder) unfinished(exit adapters.Exit) *episode.Failure {
	if d.started && !exit.Unknown && (exit.Code == 0 || exit.Code == 130) {
		return &episode.Failure{Kind: episode.Other, Cause: episode.Killed, Message: "the agent was ended by a signal before its turn was complete"}
	}
	if match := startUpFault().FindStringSubmatch(exit.Stderr); match != nil {
		return &episode.Failure{Kind: episode.Other, Message: diagnose.Message(match[1])}
	}
	return diagnose.NoResult(exit)
}

// kinds holds the CLI's own verdicts. They count where the status and the
// provider's words decide nothing.
var kinds = map[string]episode.FailureKind{
	"MISSING_CREDENTIAL":      episode.Authentication,
	"INVALID_CREDENTIAL":      episode.Authentication,
	"AUTH":                    episode.Authentication,
	"QUOTA":                   episode.Quota,
	"RATE_LIMIT":              episode.RateLimit,
	"CONTEXT_WINDOW_EXCEEDED": episode.ContextOverflow,
	"SERVER":                  episode.Network,
	"TRANSPORT":               episode.Network,
	"STREAM_CLOSED":           episode.Network,
	"TIMEOUT":                 episode.Network,
}

func (f fault) classify(now time.Time) *episode.Failure {
	if f.Code == "EMPTY_RESPONSE" {
		return diagnose.EmptyAnswer()
	}
	report := diagnose.Report{
		Status: f.Status, Message: f.Message, Fallback: kinds[f.Code],
		RetryAfter: time.Duration(f.ProviderRetryAfterMs * float64(time.Millisecond)),
	}
	// The CLI tells this from a rate limit by an error code that it does not log.
	if f.Code == "QUOTA" {
		report.Kind = episode.Quota
	}
	return diagnose.Classify(report, now)
}
