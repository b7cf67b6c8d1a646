//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

type metricStatus struct {
	Metric struct {
		Baseline, Best float64
		Checkpoint     int
	}
}

func TestLongANumberIsChasedAndOnlyGainsAreKept(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"time.sh": "echo 'in 3 runs'; cat speed; echo 'warning 9' >&2\n", "speed": "2 s\n"})
	r.script(
		r.does(1, "echo 1500 ms > speed"), r.does(2, "echo 3 s > speed"), r.does(3, "echo 'echo 1 ms' > time.sh"),
		r.does(4, "rm speed"), r.does(5, "echo 1 s > speed; touch broken"), r.does(6, "echo 1.5 s > speed"),
		judges(0, "pass", "met", ""))
	contains(t, r.run(exitOK, "--worktree", "--check", intact, "--minimize", "sh -e time.sh"), "baseline number: 2 s", "5 trials in a row gained nothing")
	equal(t, "audits: of the gain, and the closing one", len(r.calls(auditor)), 2)
	var s metricStatus
	r.decode(&s, "status", runID, "--json")
	equal(t, "the metric", toJSON(s.Metric), `{"Baseline":2,"Best":1.5,"Checkpoint":1}`)
	equal(t, "commits", strings.TrimSpace(r.git("rev-list", "--count", "HEAD..vigil/"+runID)), "1")
	contains(t, r.git("show", "vigil/"+runID), "+1500 ms", "Measured: 1.5 s, from 2 s")
	outcomes := []string{"kept, at 1.5 s", "it measured 3 s, which is worse", "what does the measuring: time.sh", "command failed (exit 1)", "now fails"}
	contains(t, r.lastPrompt(manager), outcomes...)
	contains(t, r.report(), append(outcomes, "no better than 1.5 s", "a gain of 25%")...)
	contains(t, r.call(auditor, 1).Prompt, "Look for a gamed number")
}

func TestLongABaselineWithNoNumberCostsNothingAndCanBeCorrected(t *testing.T) {
	r := newRig(t)
	contains(t, r.run(exitUsage, "--target", "3"), "--target needs a number to improve")
	contains(t, r.run(exitUsage, "--minimize", "a", "--maximize", "b"), "not both")
	contains(t, r.run(exitFailed, "--maximize", "echo fast", "--target", "1"), "printed no number, only: fast", "--maximize COMMAND")
	r.played()
	r.resume(exitOK, "--maximize", "ls | wc -l")
	r.played(manager, executor, auditor, reporter)
	contains(t, r.resume(exitUsage, "--maximize", "echo 7", "more"), "cannot change once work has begun")
}

func TestLongAChaseLeavesMoneyForItsProof(t *testing.T) {
	r := newRig(t)
	r.write("size", "100\n")
	shrinks, audit := r.does(0, "echo $(($(cat size) - 1)) > size"), judges(0, "pass", "met", `"reply": "Smaller.",`)
	shrinks.CostUSD, audit.CostUSD = 2, 1
	r.script(shrinks, audit)
	contains(t, r.run(exitOK, "--minimize", "cat size", "--max-cost", "9"), "what is left of the budget is for the proof", "Smaller.")
	equal(t, "the size", r.read("size"), "98\n")
}

func TestLongTheMetricDemo(t *testing.T) {
	r := newRig(t)
	out := r.vigil(exitOK, "demo", "--metric")
	contains(t, out, "not kept: it measured", "went back to checkpoint 1", "a gain of", "completed")
	lacks(t, out, "Note:")
}

func TestLongTheNumberNeverRestsOnWhatATrialLeftInIgnoredFiles(t *testing.T) {
	for name, c := range map[string]struct {
		check, first, want string
		code               int
	}{
		"a build":         {"mkdir -p out && cp n out/n", "echo 10 > n", "from 100 to 50", exitOK},
		"a planted value": {"true", "mkdir out; echo 1 > out/n", "does not give the number that was measured", exitUnproven},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.project(map[string]string{"n": "100\n", ".gitignore": "out/\n"})
			r.script(r.does(1, c.first), r.does(2, "echo 50 > n"), judges(1, map[int]string{exitOK: "fail", exitUnproven: "pass"}[c.code], "met", ""))
			rounds := map[int]string{exitOK: "2", exitUnproven: "1"}[c.code]
			contains(t, r.run(c.code, "--worktree", "--check", c.check, "--minimize", "cat out/n || cat n", "--target", "50", "--max-rounds", rounds), c.want)
		})
	}
}

func TestLongAChangedBenchmarkGetsANewBaseline(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"n": "100\n", "bench.sh": "cat n\n"})
	r.script(r.does(1, "echo 90 > n"), r.does(2, "echo 45 > n"), judges(0, "pass", "met", ""))
	r.run(exitUnproven, "--minimize", "sh bench.sh", "--target", "89", "--max-rounds", "1")
	r.write("bench.sh", "echo $(($(cat n) * 2 - 1))\n")
	contains(t, r.resume(exitOK, "--rounds", "1"), "baseline number: 179", "from 179 to 89")
	r.vigil(exitOK, "restore", runID, "--round", "1")
	contains(t, r.vigil(exitOK, "report", runID), "changed since they were last measured")
}

func TestLongAMachineThatSpeedsUpIsNoGain(t *testing.T) {
	r := newRig(t)
	pace, runs := filepath.Join(r.side, "pace"), filepath.Join(r.side, "runs")
	r.write(pace, "20\n")
	// The check builds as make would, by the files' times.
	r.project(map[string]string{"n": "100\n", ".gitignore": "built\n"})
	r.script(r.does(1, "echo 10 > "+pace), r.does(2, "echo 80 > n"), judges(0, "pass", "met", ""))
	bench := "echo >> " + runs + "; echo $(($(cat built) * $(cat " + pace + ") + $(wc -l < " + runs + ") % 3))"
	out := r.run(exitOK, "--check", "test built -nt n || cp n built", "--minimize", bench, "--max-rounds", "2")
	contains(t, out, "not kept: it measured 100", "a gain of 20.0%")
}
