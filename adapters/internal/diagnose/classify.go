// Package diagnose turns what a CLI or a provider says about a failure into an
// episode.Failure, the same way for every CLI. It reads no clock, and its
// messages are bounded. Give it error records and the CLI's own diagnostics
// only: an answer or a tool's output may quote any error.
package diagnose

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
)

// Report is what one error record says. Every field is optional.
type Report struct {
	// Status is the HTTP status. When it is zero, one named in the words is used.
	Status  int
	Message string
	// Detail is classified with Message but not shown: an error code, a response body.
	Detail string
	// Kind is a verdict of the CLI's that beats the status and the words.
	// Fallback is one that counts only when they decide nothing.
	Kind, Fallback episode.FailureKind
	// RetryAfter and ResetAt come from the record's own fields, and beat prose.
	RetryAfter time.Duration
	ResetAt    time.Time
}

// Classify judges an error record. A reset time with no zone is read in now's, as a hint.
//
// Any 5xx status but 529 is Network, whatever the words say of overload; with
// no status, overload is RateLimit.
func Classify(r Report, now time.Time) *episode.Failure {
	text := clip.Middle(r.Message, maxRead) + "\n" + clip.Middle(r.Detail, maxRead)
	words := normalise(text)
	prose := findWait(text, now)
	namesWait := prose.found() || r.RetryAfter > 0 || !r.ResetAt.IsZero()
	failure := &episode.Failure{
		Kind:    cmp.Or(r.Kind, kindOf(cmp.Or(r.Status, statusIn(words)), words, namesWait), r.Fallback, episode.Other),
		Message: cmp.Or(Message(r.Message), Message(r.Detail), statusMessage(r.Status)),
	}
	if !failure.Kind.Transient() && failure.Kind != episode.Quota {
		return failure
	}
	failure.RetryAfter, failure.ResetAt = max(r.RetryAfter, 0), r.ResetAt
	switch {
	case !failure.ResetAt.IsZero():
	case !prose.at.IsZero():
		failure.ResetAt, failure.ResetIsHint = prose.at, prose.noZone
	case prose.delay > 0 && (prose.isReset || windowSpent().MatchString(words)):
		failure.ResetAt = now.Add(prose.delay)
	case failure.RetryAfter == 0:
		failure.RetryAfter = prose.delay
	}
	return failure
}

// kindOf returns "" when nothing decides. The order matters: providers send a
// spent quota as 400, 401 or 429, and say "quota" of a limit that lifts in seconds.
func kindOf(status int, words string, namesWait bool) episode.FailureKind {
	limited := status == http.StatusTooManyRequests || status == statusOverloaded
	serverFault := status >= http.StatusInternalServerError && status != statusOverloaded
	switch {
	case status == http.StatusPaymentRequired || moneySpent().MatchString(words):
		return episode.Quota
	case contextFull().MatchString(words) && !limited && !shortWindow().MatchString(words):
		return episode.ContextOverflow
	case status == http.StatusUnauthorized:
		return episode.Authentication
	case serverFault || status == http.StatusRequestTimeout:
		return episode.Network
	case quotaExceeded().MatchString(words) && !strings.Contains(words, "disk quota"):
		if namesWait || shortWindow().MatchString(words) {
			return episode.RateLimit
		}
		return episode.Quota
	case limited || windowSpent().MatchString(words) || throttled().MatchString(words):
		return episode.RateLimit
	case status == http.StatusNotFound || modelMissing().MatchString(words):
		return episode.ModelUnavailable
	case status == http.StatusForbidden || badCredential().MatchString(words):
		return episode.Authentication
	case status == http.StatusRequestEntityTooLarge:
		return episode.ContextOverflow
	case status < http.StatusBadRequest && unreachable().MatchString(words):
		return episode.Network
	}
	return ""
}

const statusOverloaded = 529

func statusIn(words string) int {
	for _, pattern := range namedStatus {
		if match := pattern().FindStringSubmatch(words); match != nil {
			status, _ := strconv.Atoi(match[1]) // three digits
			return status
		}
	}
	return 0
}

func statusMessage(status int) string {
	if status == 0 {
		return "the CLI reported an error and gave no reason"
	}
	return fmt.Sprintf("the provider answered with HTTP status %d", status)
}
