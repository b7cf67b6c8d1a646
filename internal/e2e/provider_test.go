//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	retryBase     = "VIGIL_PROVIDER_RETRY_BASE_SECONDS"
	retryCap      = "VIGIL_PROVIDER_RETRY_CAP_SECONDS"
	retryAttempts = "VIGIL_PROVIDER_RETRY_MAX_ATTEMPTS"
	keyVariable   = "ANTHROPIC_API_KEY"
)

func TestTransientFailuresAreRetriedInTheSameRound(t *testing.T) {
	r := newRig(t)
	r.env[retryBase] = "0.05"
	r.script(
		rule{Role: manager, Times: 1, Fault: fault(fakecli.Overloaded)},
		rule{Role: executor, Times: 1, Steps: steps{writes("half.txt", "")}, Fault: fault(fakecli.Drop)},
		rule{Role: auditor, Times: 2, Fault: fault(fakecli.RateLimit)},
	)
	contains(t, r.run(exitOK, "--max-rounds", "1"), "529", "429")
	r.played(manager, manager, executor, executor, auditor, auditor, auditor, reporter)
	lacks(t, r.call(executor, 1).Prompt, "started before")
	contains(t, r.call(executor, 2).Prompt, "started before", "Inspect the workspace first", "half.txt")

	var attempts []int
	var wakeAt time.Time
	r.observe(func(record state.Record) {
		switch event := record.Event.(type) {
		case state.Held:
			attempts, wakeAt = append(attempts, event.Attempt), event.Until
		case state.EpisodeStarted:
			equal(t, "a retry came early", record.At.Before(wakeAt), false)
		}
	})
	equal(t, "the attempts", toJSON(attempts), "[1,1,1,2]")
}

func TestWaitIsShownSurvivesKillsAndEndsOnStop(t *testing.T) {
	r := newRig(t)
	r.env[retryBase] = "800"
	r.script(rule{Role: auditor, Times: 1, Fault: &fakecli.Fault{Kind: fakecli.RateLimit, Message: "429 Slow down, please"}})
	run := r.startRun()
	before := r.reaches("retrying")
	equal(t, "the failure", before.Failure.Kind, "rate_limit")
	equal(t, "the attempt", before.Retry.Attempt, 1)
	run.waitToSay("for attempt 1 of 8; claude said: 429 Slow down, please")
	contains(t, r.vigil(exitOK, "status", runID), "waiting until")

	r.kill(before.WorkerPID)
	r.waitFor("a second worker", func() bool { return len(events[state.WorkerStarted](r)) == 2 })
	equal(t, "the wait after a kill", r.is("retrying").Retry, before.Retry)

	r.crash()
	run.exits(exitUnproven)
	r.is("interrupted")
	run = r.startRun()
	r.waitFor("a third worker", func() bool { return len(events[state.WorkerStarted](r)) == 3 })
	equal(t, "the wait after a crash", r.is("retrying").Retry, before.Retry)

	r.vigil(exitOK, "stop", runID)
	run.exits(exitUnproven)
	equal(t, "the round", r.is("stopped").Round, 1)
	equal(t, "workers, none of them forced to stop", len(events[state.WorkerStarted](r)), 3)
	r.played(manager, executor, auditor)
	r.resume(exitOK)
	r.played(manager, executor, auditor, auditor, reporter)
}

func TestFallbackTakesOverATerminalFailureOrALongWait(t *testing.T) {
	t.Parallel()
	for _, kind := range []fakecli.FaultKind{fakecli.NoCredit, fakecli.UnknownModel, fakecli.UsageLimit} {
		t.Run(string(kind), func(t *testing.T) {
			r := newRig(t)
			r.addAgent("primary", "claude", rule{Fault: fault(kind)})
			r.set("roles.executor.agent", "primary")
			r.set("roles.executor.fallback", []string{"claude"})
			contains(t, r.run(exitOK, "--max-rounds", "1"), "as a fallback")
			equal(t, "the executors", r.cast(executor), "primary claude")
		})
	}
}

func TestPrimaryReturnsAfterItsReset(t *testing.T) {
	r := newRig(t)
	r.addAgent("primary", "claude", rule{Times: 1, Fault: &fakecli.Fault{Kind: fakecli.UsageLimit, ResetIn: 3 * time.Second}})
	r.set("roles.executor.agent", "primary")
	r.set("roles.executor.fallback", []string{"claude"})
	r.set("retry.fallback_after", 0)
	r.script(rule{Role: executor, Steps: steps{r.untilReleased()}, Answer: "I got nowhere."})
	run := r.startRun("--no-wait")
	r.call(executor, 1)
	reset := events[state.Held](r)[0].Until
	r.waitFor("the reset", func() bool { return time.Now().After(reset) })
	r.release()
	run.exits(exitOK)
	equal(t, "the executors", r.cast(executor), "primary claude primary")
}

func TestProviderGateForAnOutageClosesByItself(t *testing.T) {
	r := newRig(t)
	r.env[retryAttempts], r.env[retryBase], r.env[retryCap] = "1", "0.05", "0.1"
	r.script(rule{Role: executor, Times: 3, Fault: fault(fakecli.ServerError)})
	out := r.startRun("--max-rounds", "1").exits(exitOK)
	contains(t, out, "trying again")
	equal(t, "times that the one gate was shown", strings.Count(out, "provider gate g1") > 1 && !strings.Contains(out, "gate g2"), true)
	r.played(manager, executor, executor, executor, executor, auditor, reporter)
}

func TestNoAttemptsMeansAGateAtOnce(t *testing.T) {
	r := newRig(t)
	r.env[retryAttempts] = "0"
	r.script(rule{Role: manager, Times: 1, Fault: fault(fakecli.RateLimit)})
	r.run(exitUnproven)
	equal(t, "the failure", r.reachesGate("provider").Failure.Kind, "rate_limit")
	r.played(manager)
	r.resume(exitOK)
}

func TestBadKeyIsCorrectedWhileTheWorkerWaits(t *testing.T) {
	t.Parallel()
	for _, verb := range []string{"resume", "answer"} {
		t.Run(verb, func(t *testing.T) {
			r := newRig(t)
			r.writeScript("refused", rule{Fault: fault(fakecli.BadKey)})
			const pickByKey = `script=claude; test "$` + keyVariable + `" = dummy-right-key || script=refused; dir=$1; shift; exec "$0" _scripted-agent claude "$dir/$script.json" "$@"`
			r.set("agents.claude.argv", []string{"/bin/sh", "-c", pickByKey, vigilPath, r.side})
			r.env[keyVariable] = "dummy-wrong-key"
			first := r.startRun()
			s := r.reachesGate("provider")
			equal(t, "the failure", s.Failure.Kind, "authentication")
			equal(t, "the worker waits", s.WorkerPID != 0, true)
			equal(t, "the attempts", r.cast(manager), "claude")

			r.env[keyVariable] = "dummy-right-key"
			r.vigil(exitOK, verb, runID)
			first.exits(exitOK)
			equal(t, "the round", r.is("completed").Round, 1)
		})
	}
}

func TestResumeCanChangeTheAgent(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: executor, Fault: fault(fakecli.NoCredit)})
	r.run(exitUnproven)
	r.reachesGate("provider")
	r.addAgent("spare", "command")
	r.resume(exitOK, "--agent", "spare")
	equal(t, "the executors", r.cast(executor), "claude spare")
	equal(t, "the managers", r.cast(manager), "claude")
}

func TestOverageKeepsTheEpisodeAndWaitsUnlessAllowed(t *testing.T) {
	t.Parallel()
	paid := rule{Role: executor, Steps: steps{writes("done.txt", "")}, Answer: "Written.", Overage: true}
	t.Run("by default", func(t *testing.T) {
		r := newRig(t)
		r.script(paid)
		r.run(exitOK, "--detach")
		s := r.reaches("retrying")
		contains(t, s.Failure.Message, "overage")
		equal(t, "the wait lasts to the reset", time.Until(s.Retry.WakeAt) > 50*time.Minute, true)
		equal(t, "the episode is kept", r.observe(nil).Round.Claim, "Written.")
		r.vigil(exitOK, "stop", runID)
		r.played(manager, executor)
	})
	t.Run("allowed", func(t *testing.T) {
		r := newRig(t)
		r.script(paid)
		r.set("retry.allow_overage", true)
		r.run(exitOK)
	})
}

func TestContextOverflowIsRetriedOnceWithLess(t *testing.T) {
	r := newRig(t)
	r.script(
		rule{Role: executor, Steps: steps{writes("done.txt", strings.Repeat("a line of the file\n", 5000))}, Answer: "Written."},
		rule{Role: auditor, Times: 1, Fault: fault(fakecli.ContextOverflow)},
	)
	r.run(exitOK, "--max-rounds", "1")
	equal(t, "the second prompt is smaller", len(r.call(auditor, 2).Prompt) < len(r.call(auditor, 1).Prompt), true)
}

func TestSubscriberIsToldWhoPaysAndCanWithholdTheKey(t *testing.T) {
	r := newRig(t)
	r.env[keyVariable], r.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-provider-key", "dummy-login-token"
	seen := filepath.Join(r.side, "agent.env")
	r.set("agents.claude.argv", append([]string{"/bin/sh", "-c", `env > "$0"; exec "$@"`, seen}, r.player("claude", "claude")...))
	contains(t, r.run(exitOK), "paid for by an API key ("+keyVariable+")", "Cost cap: 50 USD")
	contains(t, r.read(seen), "dummy-provider-key")

	r.set("run.billing", "subscription")
	contains(t, r.vigil(exitOK, "run", "--no-wait", task), "paid for by a subscription", "Cost cap: none")
	lacks(t, r.read(seen), "dummy-provider-key")
}

func TestResumeEndsTheRunsOwnWaitAndKeepsCount(t *testing.T) {
	r := newRig(t)
	r.env[retryBase], r.env[retryCap] = "600", "3600"
	r.script(rule{Role: manager, Times: 2, Fault: fault(fakecli.RateLimit)})
	run := r.startRun()
	r.reaches("retrying")
	r.vigil(exitOK, "resume", runID, "--detach")
	r.waitFor("a second wait", func() bool { return len(events[state.WaitStarted](r)) == 2 })
	equal(t, "the attempt", r.is("retrying").Retry.Attempt, 2)
	r.vigil(exitOK, "resume", runID, "--detach")
	run.exits(exitOK)
}
