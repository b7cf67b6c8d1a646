package claude

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
)

// errorKinds maps the CLI's own names for a failure. They are coarse (a spent
// monthly limit is a "rate_limit" too), so the status and the words come first.
var errorKinds = map[string]episode.FailureKind{
	"authentication_failed": episode.Authentication,
	"billing_error":         episode.Quota,
	"rate_limit":            episode.RateLimit,
	"overloaded":            episode.RateLimit,
	"server_error":          episode.Network,
	"model_not_found":       episode.ModelUnavailable,
	"prompt_too_long":       episode.ContextOverflow,
	"request_too_large":     episode.ContextOverflow,
}

func (d *decoder) Outcome(exit adapters.Exit) episode.Outcome {
	outcome := episode.Outcome{Usage: d.meter.total(), Failure: d.failure(exit)}
	if outcome.Failure == nil {
		closing := d.closing
		if strings.TrimSpace(d.last.Text) != strings.TrimSpace(closing.Last()) {
			closing.Add(d.last.Text)
		}
		outcome = closing.Outcome(outcome.Usage)
	}
	if outcome.Failure != nil {
		d.explainByUsageWindow(outcome.Failure)
	}
	if d.window.IsUsingOverage {
		outcome.Overage = &episode.Overage{ResetAt: d.window.resetAt()}
	}
	return outcome
}

// failure is nil when the last turn completed. The exit code says little: it is
// 0 after SIGINT, and 1 for every kind of failure.
func (d *decoder) failure(exit adapters.Exit) *episode.Failure {
	switch last := d.last; {
	case last == nil && d.failed == nil:
		return diagnose.NoResult(exit)
	case last == nil:
		return d.requestFailure(result{}, exit.At)
	case last.Subtype == "error_max_budget_usd":
		message := cmp.Or(diagnose.Message(strings.Join(last.Errors, "; ")), "the spending limit was reached")
		return &episode.Failure{Kind: episode.Other, Cause: episode.CostLimit, Message: message}
	case last.IsError || last.Status >= http.StatusBadRequest || d.failed != nil || strings.HasPrefix(last.Subtype, "error"):
		return d.requestFailure(last.result, exit.At)
	case last.Turns != nil && *last.Turns == 0 && !d.modelReplied:
		// A slash command, or one of the user's hooks, took the prompt.
		return &episode.Failure{Kind: episode.Other, Message: diagnose.Message("the prompt never reached the model: " + last.Text)}
	case !d.Done() && (exit.Unknown || exit.Code != 0):
		return diagnose.NoResult(exit)
	}
	return nil
}

func (d *decoder) requestFailure(last result, now time.Time) *episode.Failure {
	failed := cmp.Or(d.failed, &record{})
	report := diagnose.Report{
		Status:   cmp.Or(last.Status, failed.Status),
		Message:  cmp.Or(strings.Join(last.Errors, "; "), last.Text, textOf(failed.Message.Content)),
		Detail:   cmp.Or(failed.Params.ServerMessage, failed.Code, last.TerminalReason),
		Fallback: cmp.Or(errorKinds[last.TerminalReason], errorKinds[failed.Code], errorKinds[failed.Class]),
	}
	if window := failed.Params.Window; window != nil && window.Status == "rejected" {
		report.ResetAt = window.resetAt()
	}
	return diagnose.Classify(report, now)
}

// explainByUsageWindow lets a spent usage window explain a failure that nothing else
// does, and date a rate limit.
func (d *decoder) explainByUsageWindow(failure *episode.Failure) {
	if d.window.Status != "rejected" || failure.Cause == episode.CostLimit {
		return
	}
	if failure.Kind == episode.Other || failure.Kind == episode.Network {
		*failure = episode.Failure{Kind: episode.RateLimit, Message: diagnose.Message("the usage limit was reached: " + failure.Message)}
	}
	if at := d.window.resetAt(); failure.Kind == episode.RateLimit && !at.IsZero() {
		failure.ResetAt, failure.ResetIsHint = at, false
	}
}
