//go:build unix

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/state"
)

func TestRoundLimitAndRaisingIt(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: executor, Round: 1, Answer: "I got nowhere."})
	contains(t, r.run(exitUnproven, "--max-rounds", "1"), "--rounds")
	contains(t, r.is("incomplete").Reason, "round limit")
	contains(t, r.lastPrompt(manager), "last round")
	r.resume(exitUnproven)
	r.run(exitUnproven)
	r.played(manager, executor, auditor)
	r.resume(exitOK, "--max-rounds", "25")
	contains(t, r.resume(exitOK, "--rounds", "3", "Say it again."), "round 3 of 5")
}

func TestARunProvenInItsLastRoundKeepsItsProofUntilItIsGivenMore(t *testing.T) {
	r := newRig(t)
	r.run(exitOK, "--max-rounds", "1")
	r.start("resume", runID, "Say it again.").refuses("the round limit of 1 was reached")
	r.start("resume", runID, "--check", "true").refuses("vigil resume " + runID + " --rounds 10")
	contains(t, r.is("completed").Reply, report)
	contains(t, r.resume(exitOK, "--rounds", "1", "Say it again."), "round 2 of 2")
}

func TestSpendingLimitMidEditKeepsTheWork(t *testing.T) {
	t.Parallel()
	edits := steps{writes("half.txt", "half\n"), writes("done.txt", "")}
	for name, c := range map[string]struct {
		spender     rule
		flag, limit string
	}{
		// The CLI is handed what is left of the cost cap, and stops before its second call.
		"cost":  {rule{Role: executor, Times: 1, Steps: edits, Answer: "Written.", CostUSD: 3}, "--max-cost", "1.75"},
		"token": {rule{Role: executor, Times: 1, Steps: edits[:1], Fault: fault(fakecli.Hang), InputTokens: 9000}, "--max-tokens", "5000"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(rule{Role: manager, Answer: planToExecute, CostUSD: 0.5}, c.spender)
			contains(t, r.run(exitUnproven, c.flag, c.limit), "vigil resume "+runID+" "+c.flag)
			s := r.is("incomplete")
			contains(t, s.Reason, name+" limit")
			contains(t, s.Reply, "unverified")
			equal(t, "the checkpointed work", r.stored(r.observe(nil).Checkpoints.Current, "half.txt"), "half\n")
			equal(t, "the executor got to its end", r.exists("done.txt"), false)
			equal(t, "the cut episode is counted", *s.Usage.CostUSD > 0.5 && s.Usage.InputTokens > 100, true)

			r.resume(exitUnproven)
			r.played(manager, executor)
			r.resume(exitOK, c.flag, "100000")
			r.requireExecutorRanAgain()
		})
	}
}

func TestTimeLimitsEndAnEpisodeAWaitAndAGate(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		held rule
		flag string
	}{
		"duration in an episode": {rule{Role: executor, Fault: fault(fakecli.Hang)}, "--max-duration"},
		"duration in a wait":     {rule{Role: manager, Fault: fault(fakecli.UsageLimit)}, "--max-duration"},
		"until in an episode":    {rule{Role: executor, Fault: fault(fakecli.Hang)}, "--until"},
		"until at a gate":        {rule{Role: manager, Answer: planToAsk}, "--until"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(c.held)
			limit := func(d time.Duration) string {
				if c.flag == "--until" {
					return time.Now().Add(d).Format(time.RFC3339)
				}
				return d.String()
			}
			run := r.startRun(c.flag, limit(3*time.Second))
			if run.code() == exitUsage && strings.Contains(run.output(), "past") {
				t.Skip("the machine was so slow that the deadline passed before the run began")
			}
			contains(t, run.exits(exitUnproven), "vigil resume "+runID+" "+c.flag)
			contains(t, r.is("incomplete").Reason, "time limit")

			r.script()
			r.resume(exitUnproven)
			// The time may have run out after the manager asked and before the gate opened. The question is then still to be put.
			if plan := r.observe(nil).Round.Plan; plan != nil && plan.Next == state.Ask && len(events[state.GateOpened](r)) == 0 {
				r.resume(exitUnproven, c.flag, limit(time.Hour))
				r.vigil(exitOK, "answer", runID, "teal")
				r.reaches("completed")
				return
			}
			r.resume(exitOK, c.flag, limit(time.Hour))
		})
	}
}

func TestDefaultCapCountsOnlyWhatAKeyPays(t *testing.T) {
	t.Parallel()
	for variable, code := range map[string]int{keyVariable: exitUnproven, "CLAUDE_CODE_OAUTH_TOKEN": exitOK} {
		t.Run(variable, func(t *testing.T) {
			r := newRig(t)
			r.env[variable] = "dummy-credential"
			r.script(rule{Role: manager, Answer: planToExecute, CostUSD: 60})
			r.run(code)
			equal(t, "the cost", *r.status().Usage.CostUSD, 60)
			equal(t, "an executor ran", len(r.calls(executor)) > 0, code == exitOK)
		})
	}
}

func TestUnknownCostIsNeverZero(t *testing.T) {
	r := newRig(t)
	r.addAgent("plain", "command")
	out := r.run(exitOK, "--agent", "plain") + r.vigil(exitOK, "list")
	contains(t, out, "cost unknown")
	lacks(t, out, "$0")
	contains(t, r.vigil(exitOK, "status", runID, "--json"), `"cost_usd": null`)
	r.start("resume", runID, "--max-cost", "5", "Do more.").refuses("cannot be enforced")
	r.is("completed")
}

func TestAProvenRunKeepsNewLimitsForLater(t *testing.T) {
	r := newRig(t)
	r.run(exitOK, "--max-rounds", "1")
	r.start("resume", runID, "More.").refuses("--rounds 10")
	contains(t, r.resume(exitOK, "--rounds", "10"), "kept for when it has more to do")
	equal(t, "it is still proven", r.status().Proven, true)
	r.played(manager, executor, auditor, reporter)
	r.resume(exitOK, "More.")
	equal(t, "the round", r.status().Round, 2)
}
