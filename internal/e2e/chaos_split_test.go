//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

var splitVictims = []string{"supervisor", "worker", "worker", "agent", "check", "git", "command", both, everything, landing, landing}

func TestSplitChaos(t *testing.T) { inChaos(t, 2*killsPerRun, (*chaos).playSplit) }

func (c *chaos) playSplit(quota int) (kills int) {
	c.committed()
	c.set("retry.base", "10ms")
	c.set("run.parallel", 4)
	c.set("run.checks", []string{"sleep 0.02; " + peaceCheck})
	// The agent writes these itself, as it would go on without them if a shell that was to write them were killed.
	rules := slices.Clone(menders)
	for id, file := range map[string]string{"left": "shared.txt", "right": "shared.txt", "roof": "roof.txt"} {
		rules = append(rules, rule{Role: executor, Contains: inTask(id), Steps: steps{writes(file, id+"\n")}, Answer: "Done."})
	}
	c.backlog(troubledBacklog(), append(rules, rule{Role: manager, Round: 1, Lacks: inChild, Answer: planToSplit(troubledBacklog())},
		rule{Role: manager, Lacks: inChild, Answer: `{"next": "done"}`}, rule{Role: manager, Answer: `{"next": "execute", "task": "Try again."}`})...)
	c.killed = map[int]bool{}
	c.driver = c.prepare(runArgs("--no-wait")...).begin()
	var advances, killsSince int
	for deadline := time.Now().Add(5 * *patience); c.keepGoing(); {
		if time.Now().After(deadline) {
			c.t.Fatal("the run has not completed")
		}
		time.Sleep(time.Duration(c.random.Int64N(int64(longestLull))))
		if now := c.splitAdvances(); now > advances {
			advances, killsSince = now, 0
		}
		if kills < quota && killsSince < killsPerAdvance && c.strike(splitVictims[c.random.IntN(len(splitVictims))]) {
			kills, killsSince = kills+1, killsSince+1
		}
	}
	c.is("completed")
	c.wantLanded("left", "right", "x", "y", "roof", "walls")
	equal(c.t, "landings", len(events[state.Landed](c.rig)), 6)
	equal(c.t, "commits", c.git("rev-list", "--count", "main.."+ownBranch), "6\n")
	equal(c.t, "the merged file", c.git("show", ownBranch+":shared.txt"), "left\nright\n")
	c.wantGreenAtEveryCommit()
	episodes, _ := c.judgeEpisodes(runID)
	for _, task := range c.observe(nil).Tasks.List {
		more, _ := c.judgeEpisodes(task.Run)
		episodes += more
		c.tally["tasks landed"]++
	}
	if starts := len(c.calls("")); starts > episodes {
		c.t.Errorf("%d agents were started, and the journals know of %d", starts, episodes)
	}
	return kills
}

// splitAdvances counts the checks and episodes that have ended, in the run and its children.
func (c *chaos) splitAdvances() (n int) {
	journals, _ := filepath.Glob(c.runFile("../*/journal.jsonl"))
	for _, journal := range journals {
		text := c.read(journal)
		n += strings.Count(text, `"type":"checked"`) + strings.Count(text, `"type":"episode_ended"`) - strings.Count(text, `"cut":true`) - strings.Count(text, `"failure":{`)
	}
	return n
}
