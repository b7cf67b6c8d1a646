package core_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// witness keeps its own account of a run, from what the world did and not from the fold.
type witness struct {
	*sim
	t       *testing.T
	seed    uint64
	random  *rand.Rand
	endings map[string]int

	requirements []string
	// changes counts the operator's amendments, and seen is that count when the auditor started.
	changes, seen int
	treeAtLaunch  string
	// proven is the tree of the last audit, if that was flawless and nothing has been amended since.
	proven string
	// confirmed is whether the operator has accepted a proof since the last completion.
	confirmed bool
	// redBaseline makes the checks mostly fail as they did at first, and accepted is whether the operator has accepted that.
	redBaseline, accepted bool
	used                  episode.Usage
	worked                time.Duration
}

func (w *witness) require(holds bool, otherwise string) {
	if !holds {
		w.t.Fatalf("seed %d: %s, after %q", w.seed, otherwise, w.said[max(len(w.said)-30, 0):])
	}
}

func (w *witness) amended() { w.changes, w.proven = w.changes+1, "" }

func (w *witness) pay(ended state.EpisodeEnded) {
	ended.Usage, w.used = perEpisode, w.used.Plus(perEpisode)
	w.finish(ended)
}

func (w *witness) pass(d time.Duration) {
	if w.world.Now = w.world.Now.Add(d); w.state.Gates.Open == nil {
		w.worked += d
	}
}

func (w *witness) atConfirmGate() bool {
	return w.state.Gates.Open != nil && w.state.Gates.Open.Kind == state.ConfirmGate
}

// reached says which limits are used up, were this usage the run's.
func (w *witness) reached(used episode.Usage) (limits []state.Limit) {
	b := w.state.Settings.Budget
	for limit, reached := range map[state.Limit]bool{
		state.CostLimit:     b.CostUSD > 0 && used.KnownCost() >= b.CostUSD,
		state.TokenLimit:    b.Tokens > 0 && used.Tokens() >= b.Tokens,
		state.DurationLimit: b.Duration > 0 && w.worked >= b.Duration,
		state.UntilLimit:    !b.Until.IsZero() && !w.world.Now.Before(b.Until),
	} {
		if reached {
			limits = append(limits, limit)
		}
	}
	return limits
}

func (w *witness) judge(events []state.Event) {
	budget := w.state.Settings.Budget
	for _, event := range events {
		switch e := event.(type) {
		case state.EpisodeStarted:
			w.seen, w.treeAtLaunch = w.changes, w.tree
			w.require(w.reached(w.used) == nil && w.state.Round.N <= budget.Rounds, "an episode started past the budget")
			w.require(core.CostLeft(w.state, w.world, settings.APIKey) == max(budget.Cap()-w.used.KnownCost(), 0), "an agent was allowed another sum than is left")
		case state.Ended:
			w.judgeEnding(e)
		}
	}
	if sleep, asleep := w.waitingOn.(core.Sleep); asleep && !w.atConfirmGate() && !w.state.AtGate(state.BaselineGate) {
		wakesBy := func(limit time.Time) bool { return !sleep.Until.IsZero() && !sleep.Until.After(limit) }
		w.require(budget.Until.IsZero() || wakesBy(budget.Until), "it sleeps past the deadline")
		w.require(budget.Duration == 0 || w.state.Gates.Open != nil || wakesBy(w.world.Now.Add(budget.Duration-w.worked)), "it sleeps past the time limit")
	}
}

func (w *witness) judgeEnding(e state.Ended) {
	w.endings[cmp.Or(string(e.Limit), string(e.Status))]++
	switch {
	case e.Status == state.Completed:
		w.require(w.proven == w.tree, "it completed with no flawless audit of this tree and contract")
		w.require(w.checksPassedHere(), "it completed though the checks did not pass on this tree")
		w.require(w.confirmed || !w.state.Settings.ConfirmCompletion, "it completed unconfirmed")
		w.require(!w.secret, "it completed with a secret in the workspace")
		w.judgeClosing()
		w.confirmed = false
	case e.Limit == state.RoundLimit:
		w.require(w.state.Round.N >= w.state.Settings.Budget.Rounds, "it ended with rounds left")
	case e.Status == state.Incomplete:
		w.require(slices.Contains(w.reached(w.used), e.Limit), "it ended at a limit that it has not reached")
	}
}

func (w *witness) judgeRunning(running episode.Usage) {
	w.require(core.Overspent(w.state, w.world.Now, running) == (w.reached(w.used.Plus(running)) != nil), "a running episode's budget is misjudged")
}

func (w *witness) checksPassedHere() bool {
	for _, event := range slices.Backward(w.events) {
		if e, ok := event.(state.Checked); ok && e.After.Tree == w.tree {
			return slices.EqualFunc(e.Results, w.state.Settings.Checks, func(r state.CheckResult, command string) bool {
				return r.Command == command && w.isGood(r) && w.isSettled(command)
			})
		}
	}
	return len(w.state.Settings.Checks) == 0
}

func (w *witness) isGood(r state.CheckResult) bool {
	if r.AsBefore && w.accepted {
		w.endings["completed, with a failure accepted"]++
		return r.ServiceDown == ""
	}
	return r.ExitCode == 0 && !r.TimedOut && r.ServiceDown == ""
}

// isSettled wants three passes in a row of a check that has failed on this tree since it could last have been mended.
func (w *witness) isSettled(command string) bool {
	runs := w.runs[[2]string{w.tree, command}]
	if !strings.Contains(runs, "F") || w.accepted {
		return true
	}
	w.endings["completed, with a flaky check"]++
	return strings.HasSuffix(runs, "PPP")
}

// judgeClosing reads the journal backwards, from a completion to the last step.
func (w *witness) judgeClosing() {
	audited, tended, proof := false, false, (*state.ClosingProof)(nil)
	for _, event := range slices.Backward(w.events) {
		switch e := event.(type) {
		case state.ServicesEnsured:
			w.require(tended || e.Services[0].Problem == "", "it completed with a service down")
			tended = true
		case state.EpisodeStarted:
			audited = audited || (proof == nil && e.Role == episode.Auditor)
			w.require(proof != nil || e.Role != episode.Executor || len(w.state.Settings.Checks) == 0, "it completed with no closing proof since the last step")
		case state.ClosingProof:
			proof = cmp.Or(proof, &e)
		}
	}
	if len(w.state.Settings.Checks) == 0 {
		return
	}
	w.require(proof != nil && proof.Checkpoint.Tree == w.tree, "it completed with no closing proof of this tree")
	w.require(len(proof.Results) == 0 || w.isGood(proof.Results[0]), "it completed though the closing proof failed")
	if len(proof.WithOriginals) > 0 {
		w.endings["completed, with old tests failing"]++
		w.require(audited, "it completed though no auditor had seen the original tests fail")
	}
}
