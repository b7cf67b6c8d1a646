package core_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// A chaser plays a worktree run at random, with reverts, plans and kills, and judges each commit by what it knows of the trees itself.
type chaser struct {
	*sim
	random *rand.Rand
	// broken has the trees on which the check fails, and passed those that a clean audit has passed.
	broken, passed map[string]bool
	// cheats has every tree that holds a violation.
	cheats map[string]bool
}

func TestTheBranchNeverGetsWorseAndAKillLosesNoAcceptedWork(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(600) {
		s := baseSettings()
		s.Checks, s.Budget.Rounds = []string{"test"}, 12
		if seed%2 == 0 {
			s.Metric = settings.Metric{Command: "bench", Target: map[bool]*float64{true: new(60.0)}[seed%4 == 0]}
		}
		c := chaser{sim: newSim(s), random: rand.New(rand.NewPCG(seed, 1)), broken: map[string]bool{}, passed: map[string]bool{}, cheats: map[string]bool{}}
		c.state.Source, c.failsOn = &state.Source{Worktree: true, Base: "base"}, c.broken
		c.killsWorker = func() bool { return c.random.IntN(12) == 0 }
		for c.move() {
		}
		if fault := c.judge(seen); fault != "" {
			t.Fatalf("seed %d: %s, after %q", seed, fault, c.said)
		}
	}
	for _, what := range []string{"commit", "revert", "completed", "completed with a number", "kill"} {
		if seen[what] < 50 {
			t.Errorf("only %d of %q, too few to have tested its rule", seen[what], what)
		}
	}
}

func (c *chaser) oneIn(n int) bool { return c.random.IntN(n) == 0 }

func (c *chaser) move() bool {
	if !c.run() {
		panic(fmt.Sprintf("the core goes round in circles: %q", c.said))
	}
	open := c.state.Episodes.Open
	switch {
	case c.state.Status.Ended():
		return false
	case open == nil:
		c.command(state.Command{Verb: state.Answer})
	case open.Role == episode.Manager:
		keys := fmt.Sprintf(`"revert": %t, "then": [%s],`, c.oneIn(2), strings.Repeat(`"later",`, c.random.IntN(3)))
		c.finish(state.EpisodeEnded{Text: withKeys(planText(map[bool]string{true: "done", false: "execute"}[c.oneIn(6)], "R1"), keys)})
	case open.Role == episode.Executor:
		was := c.tree
		c.edit()
		c.broken[c.tree], c.cheats[c.tree] = c.broken[was] != c.oneIn(5), c.cheats[was]
		c.numbers[c.tree] = max(c.numberOf(was)+float64(c.random.IntN(30)-18), 1)
		c.finish(state.EpisodeEnded{Text: "Done."})
	case open.Role == episode.Auditor:
		step, integrity := map[bool]string{true: "fail", false: "pass"}[c.oneIn(4)], "clean"
		if c.state.Diverged() && c.oneIn(8) {
			integrity, c.cheats[c.tree] = "violation", true
		}
		c.passed[c.tree] = c.passed[c.tree] || (step == "pass" && integrity == "clean")
		c.finish(state.EpisodeEnded{Text: auditText(step, integrity, "aligned", map[bool]string{true: "R1=met", false: "R1=unmet"}[open.Closing || c.oneIn(4)])})
	default:
		c.finish(state.EpisodeEnded{Text: "Done."})
	}
	return true
}

func (c *chaser) judge(seen map[string]int) (fault string) {
	goal, tip := c.state.Settings.Metric, "original"
	replayed := state.New(c.state.Spec)
	for i, event := range c.events {
		chasing := replayed.Chasing()
		replayed.Apply(state.Record{Seq: int64(i + 1), Event: event})
		switch e := event.(type) {
		case state.WorkerStarted:
			seen["kill"]++
		case state.Committed:
			tree := e.Checkpoint.Tree
			gain := c.numberOf(tip) - c.numberOf(tree)
			switch seen["commit"]++; {
			case !c.passed[tree] || c.broken[tree] || c.cheats[tree]:
				return "work was committed that had not passed, broke the check or cheated"
			case goal.IsSet() && tree != tip && ((chasing && gain < 5) || (gain <= -5 && !goal.Reaches(c.numberOf(tree)))):
				return "a commit did not improve the number"
			}
			tip = tree
		case state.Reverted:
			if seen["revert"]++; e.To.Tree != tip {
				return "a revert went elsewhere than to the last accepted work"
			}
		case state.RoundStarted:
			if replayed.Accepted.Checkpoint.Tree != tip {
				return "accepted work is not on the branch"
			}
		}
	}
	if c.state.Status != state.Completed {
		return ""
	}
	seen[map[bool]string{true: "completed with a number", false: "completed"}[goal.IsSet()]]++
	if c.tree != tip || (goal.IsSet() && c.numberOf(tip) >= 100) || (goal.Target != nil && c.state.Metric.Best.Value > 60) {
		return "it completed on other files than the branch has, or without its number"
	}
	return ""
}
