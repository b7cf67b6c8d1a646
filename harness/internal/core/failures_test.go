package core_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func anyFailure(t *rapid.T, now time.Time) *episode.Failure {
	failure := rapid.SampledFrom([]episode.Failure{
		{Kind: episode.RateLimit}, {Kind: episode.Network}, {Kind: episode.Authentication}, {Kind: episode.Quota}, {Kind: episode.ModelUnavailable},
		{Kind: episode.ContextOverflow}, {Kind: episode.Timeout, Cause: episode.Silent},
		{Kind: episode.Other}, {Kind: episode.Other, Cause: episode.EmptyAnswer}, {Kind: episode.Other, Cause: episode.Killed},
	}).Draw(t, "failure")
	if limit := failure.Kind == episode.RateLimit || failure.Kind == episode.Quota; limit && rapid.Bool().Draw(t, "names a reset") {
		failure.ResetAt = now.Add(time.Duration(rapid.IntRange(-60, 3000).Draw(t, "minutes")) * time.Minute)
		failure.ResetIsHint = rapid.Bool().Draw(t, "hint")
	}
	return &failure
}

func TestNoProviderFailureSpendsARoundOrLeavesNoNextTry(t *testing.T) {
	const mostPaid = 8
	rapid.Check(t, func(t *rapid.T) {
		s := baseSettings()
		s.Budget.Rounds, s.Retry.MaxAttempts = 1, rapid.IntRange(0, 8).Draw(t, "attempts")
		s.Agents = map[string]settings.Agent{"main": {Payer: rapid.SampledFrom([]settings.Payer{"", settings.APIKey, settings.Subscription}).Draw(t, "payer")}}
		fallback := rapid.SliceOfN(rapid.Just(settings.Choice{Agent: "spare"}), 0, 1).Draw(t, "fallback")
		for name, role := range s.Roles {
			role.Fallback = fallback
			s.Roles[name] = role
		}
		m, paid, exactReset := newSim(s), map[string]int{}, time.Time{}
		failuresLeft, failure := 0, (*episode.Failure)(nil)
		for range 2000 {
			if !m.run() {
				t.Fatalf("the core goes round in circles: %q", m.said)
			}
			switch action := m.waitingOn.(type) {
			case core.Exit:
				if m.state.Status != state.Completed || m.state.Round.N != 1 {
					t.Fatalf("the run is %s in round %d: %q", m.state.Status, m.state.Round.N, m.said)
				}
				return
			case core.Sleep:
				switch {
				case action.Until.IsZero():
					if paid["main"] < mostPaid || (len(fallback) > 0 && paid["spare"] < mostPaid) {
						t.Fatalf("no next try after %v paid failures: %q", paid, m.said)
					}
					clear(paid)
					m.command(state.Command{Verb: state.Answer})
				case action.Until.After(m.world.Now.Add(s.Retry.Cap)) && action.Until.After(exactReset.Add(time.Minute)):
					t.Fatalf("it sleeps for longer than the cap, and not for a reset: %q", m.said)
				default:
					m.world.Now = action.Until
				}
			case core.RunEpisode:
				if paid[action.Agent] >= mostPaid {
					t.Fatalf("%s is paid again after %d failures: %q", action.Agent, paid[action.Agent], m.said)
				}
				if failure == nil {
					failuresLeft = rapid.IntRange(0, 40).Draw(t, "failures")
				}
				if failuresLeft--; failuresLeft < 0 {
					failure = nil
					clear(paid)
					m.finish(state.EpisodeEnded{Text: map[episode.Role]string{
						episode.Manager: planText("execute", "R1"), episode.Auditor: auditText("pass", "clean", "aligned", "R1=met"),
					}[action.Role]})
					continue
				}
				failure = anyFailure(t, m.world.Now)
				ended := state.EpisodeEnded{Failure: failure, Usage: episode.Usage{InputTokens: rapid.Int64Range(0, 1).Draw(t, "tokens")}}
				if failure.ResetAt.IsZero() {
					paid[action.Agent] += int(ended.Usage.InputTokens)
				} else if !failure.ResetIsHint && failure.ResetAt.After(exactReset) {
					exactReset = failure.ResetAt
				}
				m.finish(ended)
			}
		}
		t.Fatalf("the run does not end: %q", m.said)
	})
}
