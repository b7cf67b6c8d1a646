package core

import (
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	// Jitter only lengthens a wait, so that no retry comes before its time.
	jitterShare = 0.2
	// resetMargin allows for the provider's clock being behind ours.
	resetMargin = 2 * time.Second
)

// planRetry is the retry policy: given the hold that the last failure left, it
// says when to try again and whether the retries are used up.
func planRetry(policy settings.Retry, last state.Hold, failure episode.Failure, w World) state.Hold {
	hold := state.Hold{Agent: last.Agent, Model: last.Model, Role: last.Role, Failure: failure, Attempt: last.Attempt + 1, Since: last.Since}
	// Waiting for a reset has its own bound, and uses none of the total.
	waitedForReset := !last.Exhausted && last.Failure.ResetAt.After(last.Since) && !last.Failure.ResetAt.After(w.Now)
	if last.Attempt == 0 || waitedForReset {
		hold.Since = w.Now
	}
	nextLook := w.Now.Add(policy.Cap)
	var retrying bool
	if untilReset := failure.ResetAt.Sub(w.Now); untilReset > 0 {
		hold.Until = failure.ResetAt.Add(resetMargin)
		retrying, nextLook = untilReset <= policy.MaxResetWait, earliest(nextLook, hold.Until)
		if failure.ResetIsHint {
			// Looking early uses up no attempt.
			hold.Until, hold.Attempt = nextLook, max(last.Attempt, 1)
		}
	} else {
		hold.Until = w.Now.Add(retryDelay(policy, hold.Attempt, failure.RetryAfter, w.Jitter))
		retrying = policy.MaxTotal == 0 || hold.Until.Sub(hold.Since) <= policy.MaxTotal
	}
	if !retrying || hold.Attempt > policy.MaxAttempts {
		hold.Until, hold.Exhausted = nextLook, true
	}
	return hold
}

func retryDelay(policy settings.Retry, attempt int, asked time.Duration, jitter float64) time.Duration {
	delay := asked
	if delay <= 0 {
		curve := backoff.NewExponentialBackOff(
			backoff.WithInitialInterval(policy.Base), backoff.WithMultiplier(2), backoff.WithMaxInterval(policy.Cap),
			backoff.WithRandomizationFactor(0), backoff.WithMaxElapsedTime(0))
		for range attempt {
			delay = curve.NextBackOff()
		}
	}
	delay = min(delay, policy.Cap)
	return min(delay+time.Duration(float64(delay)*jitterShare*jitter), policy.Cap)
}

// holdForOverage keeps an agent that has begun to cost extra out of use until its window resets.
func holdForOverage(s *state.State, w World) state.Hold {
	overage, policy := s.Providers.Overage, s.Settings.Retry
	hold := state.Hold{
		Agent: overage.Agent, Model: overage.Model, Since: w.Now, Until: overage.ResetAt.Add(resetMargin),
		Failure: episode.Failure{
			Kind: episode.RateLimit, ResetAt: overage.ResetAt,
			Message: "the usage window is used up, and more calls would be paid overage ([retry] allow_overage permits that)",
		},
	}
	if overage.ResetAt.IsZero() {
		hold.Until = w.Now.Add(policy.Cap)
	}
	// Trying early would be paid for, so even at a gate this hold keeps its time.
	hold.Exhausted = hold.Until.Sub(w.Now) > policy.MaxResetWait
	return hold
}
