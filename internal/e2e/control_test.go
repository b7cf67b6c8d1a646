//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/state"
)

// requireWorkKept wants the partial work in the newest checkpoint, and the run able to go on.
func (r *rig) requireWorkKept() {
	r.t.Helper()
	equal(r.t, "the checkpointed work", r.stored(r.observe(nil).Checkpoints.Current, "half.txt"), "half\n")
	r.requireNoProcess()
	r.resume(exitOK)
	r.requireExecutorRanAgain()
}

func TestLongEveryWayToEndARunKeepsItsWork(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		end    func(r *rig, run *command)
		status string
	}{
		"stop":                      {func(r *rig, _ *command) { r.vigil(exitOK, "stop", runID); r.is("stopped") }, "stopped"},
		"abort":                     {func(r *rig, _ *command) { r.vigil(exitOK, "abort", runID); r.is("stopped") }, "stopped"},
		"Ctrl-C":                    {func(_ *rig, run *command) { run.signal(syscall.SIGINT) }, "stopped"},
		"SIGTERM to run":            {func(_ *rig, run *command) { run.signal(syscall.SIGTERM) }, "interrupted"},
		"SIGTERM to the supervisor": {func(r *rig, _ *command) { r.signal(r.status().SupervisorPID, syscall.SIGTERM) }, "interrupted"},
		"SIGTERM to the worker":     {func(r *rig, _ *command) { r.signal(r.status().WorkerPID, syscall.SIGTERM) }, "interrupted"},
		"stop of a frozen worker": {func(r *rig, _ *command) {
			r.freeze(r.status().WorkerPID)
			r.vigil(exitOK, "stop", runID)
		}, "stopped"},
		"abort of a frozen worker": {func(r *rig, _ *command) {
			r.freeze(r.status().WorkerPID)
			r.vigil(exitOK, "abort", runID)
		}, "stopped"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			run := r.startMidEdit("(sleep 600 &)")
			c.end(r, run)
			contains(t, run.exits(exitUnproven), "vigil resume "+runID)
			r.is(c.status)
			r.requireWorkKept()
		})
	}
}

// shutDown sends SIGTERM to every process, as a service manager does. The worker
// is frozen meanwhile, so that it finds its own signal and its child's end together.
func (r *rig) shutDown() {
	r.t.Helper()
	s := r.status()
	r.freeze(s.WorkerPID)
	r.waitFor("the worker's children to end", func() bool {
		members := r.processes()
		for _, m := range members {
			if m.pid != s.SupervisorPID {
				r.trySignal(m.pid, syscall.SIGTERM)
			}
		}
		return len(members) == 2
	})
	r.signal(s.SupervisorPID, syscall.SIGTERM)
	r.requireNoProcess()
	r.is("interrupted")
}

func TestShutdownCostsNoRound(t *testing.T) {
	t.Parallel()
	t.Run("in an episode", func(t *testing.T) {
		r := newRig(t)
		// A CLI may catch the signal and exit as if all were well, with no result.
		r.set("agents.claude.argv", append([]string{"/bin/sh", "-c", `exec 2>/dev/null; trap 'exit 0' TERM; "$0" "$@"`}, r.player("claude", "claude")...))
		r.script(hangsMidEdit)
		r.run(exitOK, "--detach", "--max-rounds", "1")
		r.waitForFile("begun")
		r.shutDown()
		equal(t, "the checkpointed work", r.stored(r.observe(nil).Checkpoints.Current, "half.txt"), "half\n")
		r.resume(exitOK)
	})
	t.Run("in a check", func(t *testing.T) {
		r := newRig(t)
		r.startMidCheck()
		r.shutDown()
		r.resume(exitOK)
	})
}

// startMidCheck leaves a check hung, the first time that it would pass.
func (r *rig) startMidCheck() {
	r.t.Helper()
	begun := filepath.Join(r.side, "checking")
	check := fmt.Sprintf("%s || exit 1; test -f %s || { : > %[2]s; exec sleep 600; }", doneCheck, shellWords([]string{begun}))
	r.run(exitOK, "--detach", "--max-rounds", "1", "--check", check)
	r.waitForFile(begun)
}

func TestAbortEndsARunThatIsFrozenThroughout(t *testing.T) {
	r := newRig(t)
	run := r.startMidEdit(daemon)
	s := r.status()
	r.freeze(s.SupervisorPID)
	r.freeze(s.WorkerPID)
	r.vigil(exitOK, "abort", runID)
	run.exits(exitUnproven)
	r.is("stopped")
	r.requireNoProcess()
	r.resume(exitOK)
	r.requireExecutorRanAgain()
}

// stubborn notes each SIGTERM and carries on.
const stubborn = `trap ': > asked' TERM; : > ready; while :; do sleep 1 & wait; done`

func TestIgnoredSIGTERM(t *testing.T) {
	t.Parallel()
	for verb, asks := range map[string]bool{"stop": true, "abort": false} {
		t.Run(verb, func(t *testing.T) {
			r := newRig(t)
			r.script(rule{Role: executor, Steps: steps{r.runs(stubborn)}})
			run := r.startRun()
			r.waitForFile("ready")
			r.vigil(exitOK, verb, runID)
			r.is("stopped")
			run.exits(exitUnproven)
			equal(t, "it was asked first", r.exists("asked"), asks)
		})
	}
}

func TestSecondCtrlCAborts(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: executor, Steps: steps{r.runs(stubborn)}})
	run := r.startRun()
	r.waitForFile("ready")
	run.signal(syscall.SIGINT)
	run.waitToSay("Ctrl-C again aborts")
	run.signal(syscall.SIGINT)
	run.exits(exitUnproven)
	contains(t, r.is("stopped").Reason, "aborted")
}

func TestStopDuringACheckLeavesItDue(t *testing.T) {
	r := newRig(t)
	r.startMidCheck()
	r.vigil(exitOK, "stop", runID)
	contains(t, r.resume(exitOK), "check passed")
	r.played(manager, executor, auditor, reporter)
}

func TestHangUpEndsOnlyTheFollower(t *testing.T) {
	r := newRig(t)
	r.script(r.heldExecutor())
	run := r.startRun()
	r.call(executor, 1)
	must(t, syscall.Kill(-run.Process.Pid, syscall.SIGHUP))
	equal(t, "the follower's exit", run.code(), -1)
	r.is("running")
	r.release()
	r.reaches("completed")
	r.played(manager, executor, auditor, reporter)
}

func TestCommandsMayBeRepeated(t *testing.T) {
	r := newRig(t)
	r.startMidEdit("true", "--detach").exits(exitOK)
	for _, c := range []*command{r.start("stop", runID), r.start("stop", runID), r.start("abort", runID)} {
		c.exits(exitOK)
	}
	r.vigil(exitOK, "stop", runID)
	r.is("stopped")
	for _, c := range []*command{r.start("resume", runID), r.start("resume", runID), r.start("resume", runID)} {
		c.exits(exitOK)
	}
	r.requireExecutorRanAgain()
	r.vigil(exitOK, "stop", runID)
	r.is("completed")
	contains(t, r.run(exitOK, "--check", "false"), "`false` is not among its checks")
}

func TestInstructionMidRunReachesEveryRoleAndNeedsNewProof(t *testing.T) {
	r := newRig(t)
	const instruction = "Keep the old API too."
	r.script(rule{Role: auditor, Round: 1, Steps: steps{r.untilReleased()}, Answer: verdict("pass", "met")})
	run := r.startRun()
	r.call(auditor, 1)
	r.vigil(exitOK, "tell", runID, instruction)
	r.vigil(exitOK, "tell", runID, instruction)
	r.release()
	run.exits(exitOK)
	r.played(manager, executor, auditor, manager, executor, auditor, reporter)
	for _, call := range r.calls("")[3:] {
		equal(t, "mentions to the "+call.Role, strings.Count(call.Prompt, instruction), 1)
	}
}

func TestInstructionWithNoWorkerAppliesOnResume(t *testing.T) {
	r := newRig(t)
	r.startMidEdit("true", "--detach").exits(exitOK)
	r.crash()
	contains(t, r.vigil(exitOK, "tell", runID, "--", "-Use tabs."), "vigil resume")
	r.is("interrupted")
	r.resume(exitOK)
	for _, role := range []string{executor, auditor, reporter} {
		contains(t, r.lastPrompt(role), "-Use tabs.")
	}
}

func TestFollowUpContinuesOnTheSameLedger(t *testing.T) {
	r := newRig(t)
	r.run(exitOK)
	r.script(
		rule{Role: manager, Contains: "Add more.txt.", Answer: `{"next": "execute", "task": "Write it.", "requirements": [
			{"id": "R1", "text": "done.txt exists"}, {"id": "R2", "text": "more.txt exists"}]}`},
		rule{Role: executor, Steps: steps{writes("more.txt", "")}, Answer: "Added."},
		rule{Role: auditor, IfFile: "more.txt", Answer: verdict("pass", "met", "met")},
		rule{Role: reporter, Answer: "Both files are there."},
	)
	lacks(t, r.resume(exitOK, "Add more.txt."), report)
	s := r.is("completed")
	equal(t, "the round", s.Round, 2)
	equal(t, "requirements", len(s.Requirements), 2)
	equal(t, "the reply", s.Reply, "Both files are there.")
	contains(t, r.lastPrompt(manager), "done.txt exists", "I wrote the file.")
}

func TestNewChecksNeedNewProof(t *testing.T) {
	r := newRig(t)
	r.run(exitOK, "--max-rounds", "2")
	r.resume(exitUnproven, "--check", "test -f more.txt")
	r.is("incomplete")
	r.write("more.txt", "")
	contains(t, r.resume(exitOK, "--rounds", "1"), "check passed: test -f more.txt")
	equal(t, "audits", len(r.calls(auditor)), 3)
}

func TestResumeWaitsForTheWorkspace(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Times: 1, Answer: planToAsk}, rule{Role: executor, Times: 1, Fault: fault(fakecli.Hang)})
	r.run(exitUnproven)
	r.vigil(exitOK, "run", "--id", "other", "--detach", task)
	r.start("answer", runID, "teal").refuses("run other is working")
	r.start("resume", runID).refuses("run other is working")
	equal(t, "commands", len(events[state.Commanded](r)), 0)
	r.call(executor, 1)
	r.vigil(exitOK, "abort", "other")
	r.resume(exitOK, "teal")
}
