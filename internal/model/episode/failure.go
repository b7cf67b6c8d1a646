package episode

import "time"

// FailureKind decides what vigil does about a failed episode.
type FailureKind string

// The failure kinds.
const (
	RateLimit        FailureKind = "rate_limit"
	Network          FailureKind = "network"
	Authentication   FailureKind = "authentication"
	Quota            FailureKind = "quota"
	ModelUnavailable FailureKind = "model_unavailable"
	ContextOverflow  FailureKind = "context_overflow"
	// Timeout is one of vigil's own watchdogs, never the provider's.
	Timeout FailureKind = "timeout"
	Other   FailureKind = "other"
)

// Transient reports whether waiting can cure this kind.
func (k FailureKind) Transient() bool { return k == RateLimit || k == Network }

// OfAccount reports a kind that is the provider's or the account's, and so the same for every role. Any other may come from one role's prompt.
func (k FailureKind) OfAccount() bool {
	return k.Transient() || k == Authentication || k == Quota || k == ModelUnavailable
}

// Cause narrows a failure's kind where that changes the response.
type Cause string

// The causes that get their own handling.
const (
	// EmptyAnswer is a clean exit with nothing said.
	EmptyAnswer Cause = "empty_answer"
	// Silent is a watchdog ending an episode in which the model had said and done nothing.
	Silent Cause = "silent"
	// Killed is death by a signal.
	Killed Cause = "killed"
	// CostLimit is the CLI enforcing the spending limit it was handed.
	CostLimit Cause = "cost_limit"
)

// Failure is why an episode gave no usable answer.
type Failure struct {
	Kind  FailureKind `json:"kind"`
	Cause Cause       `json:"cause,omitempty"`
	// Message is the provider's or the CLI's own words wherever there are any.
	Message string `json:"message"`
	// RetryAfter is the delay the provider asked for.
	RetryAfter time.Duration `json:"retry_after_ns,omitempty"`
	// ResetAt is when a spent usage window opens again.
	ResetAt time.Time `json:"reset_at,omitzero"`
	// ResetIsHint means that the provider named no time zone, so ResetAt may be hours out.
	ResetIsHint bool `json:"reset_is_hint,omitempty"`
}

// AtTimeLimit reports an episode that was at work when one of vigil's own limits ended it.
func (f Failure) AtTimeLimit() bool { return f.Kind == Timeout && f.Cause != Silent }
