//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/state"
)

// startMidEdit leaves an executor hung, with half its work done and daemons
// running. The test fails if any of that is alive when the next agent starts.
func (r *rig) startMidEdit(daemons string, flags ...string) *command {
	r.t.Helper()
	r.set("agents.claude.argv", r.alone(r.player("claude", "claude")...))
	hung := hangsMidEdit
	hung.Steps = append(steps{r.runs(daemons)}, hung.Steps...)
	r.script(hung)
	run := r.startRun(flags...)
	r.waitForFile("begun")
	return run
}

// The fake CLI gives each command a session of its own, so these have left both
// its session and its parentage. The stray has dropped its environment too.
const (
	daemon = `(trap '' TERM HUP; sleep 600 &)`
	stray  = `(env -i sleep 600 &)`
)

func (r *rig) requireExecutorRanAgain() {
	r.t.Helper()
	equal(r.t, "the round", r.is("completed").Round, 1)
	r.played(manager, executor, executor, auditor, reporter)
	equal(r.t, "the partial work", r.read("half.txt"), "half\n")
	contains(r.t, r.lastPrompt(executor), "started before")
}

func TestLongKilledAgentOrWorkerIsReplaced(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"agent", "worker"} {
		t.Run(victim, func(t *testing.T) {
			r := newRig(t)
			daemons := daemon
			if runtime.GOOS == "linux" {
				daemons += ";" + stray
			}
			run := r.startMidEdit(daemons)
			r.kill(map[string]int{"agent": r.call(executor, 1).PID, "worker": r.status().WorkerPID}[victim])
			run.exits(exitOK)
			r.requireExecutorRanAgain()
		})
	}
}

func TestLongWorkerOutlivesItsSupervisor(t *testing.T) {
	r := newRig(t)
	r.script(r.heldExecutor())
	run := r.startRun()
	r.call(executor, 1)
	before := r.status()
	r.kill(before.SupervisorPID)
	equal(t, "the worker", r.is("running").WorkerPID, before.WorkerPID)
	r.release()
	run.exits(exitOK)
	r.played(manager, executor, auditor, reporter)
}

func TestLongNewSupervisorAdoptsAWorker(t *testing.T) {
	r := newRig(t)
	run := r.startMidEdit(daemon)
	before := r.status()
	r.kill(before.SupervisorPID)
	r.waitFor("the lock to be free", func() bool { return !r.observe(nil).Supervisor.Held })
	r.resume(exitOK, "--detach")
	equal(t, "the worker", r.is("running").WorkerPID, before.WorkerPID)
	r.kill(before.WorkerPID)
	run.exits(exitOK)
	r.requireExecutorRanAgain()
}

func TestLongCrashedRunGoesOnFromItsEpisode(t *testing.T) {
	t.Parallel()
	for name, again := range map[string][]string{"resume": {"resume", runID}, "run": runArgs()} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.startMidEdit(daemon, "--detach", "--check", doneCheck, "--model", "chosen").exits(exitOK)
			r.crash()
			s := r.is("interrupted")
			equal(t, "the pids", s.SupervisorPID+s.WorkerPID, 0)
			equal(t, "the status in the list", r.list()[0].Status, "interrupted")

			r.write(r.env["VIGIL_CONFIG"], "the run has its own settings")
			contains(t, r.vigil(exitOK, again...), "check passed: "+doneCheck)
			r.requireExecutorRanAgain()
			contains(t, toJSON(r.call(reporter, 1).Args), "chosen")
		})
	}
}

func TestLongWhateverFollowsACrashEndsItsLeftovers(t *testing.T) {
	t.Parallel()
	t.Run("stop", func(t *testing.T) {
		r := newRig(t)
		r.startMidEdit(daemon, "--detach").exits(exitOK)
		r.crash()
		r.vigil(exitOK, "stop", runID)
		r.is("stopped")
	})
	t.Run("another run", func(t *testing.T) {
		r := newRig(t)
		r.startMidEdit(daemon, "--detach").exits(exitOK)
		r.crash()
		r.vigil(exitOK, "run", "--no-wait", task)
	})
	t.Run("the follower", func(t *testing.T) {
		r := newRig(t)
		run := r.startMidEdit(daemon)
		r.crash()
		contains(t, run.exits(exitUnproven), "interrupted", "vigil resume "+runID)
	})
}

func TestLongLeftoversOfFinishedEpisodesAndChecksAreEnded(t *testing.T) {
	r := newRig(t)
	r.set("agents.claude.argv", r.alone(r.player("claude", "claude")...))
	r.script(rule{Role: executor, Steps: steps{r.runs(daemon), writes("done.txt", "")}, Answer: "The server is up."})
	r.run(exitOK, "--check", shellWords(r.alone("sh", "-c", "(sleep 600 &)")))
	r.played(manager, executor, auditor, reporter)
}

func TestLongFinishedStreamIsNotRunAgain(t *testing.T) {
	r := newRig(t)
	r.addAgent("lingering", "claude", rule{Steps: steps{writes("done.txt", "")}, Answer: "PAID-FOR-ONCE", CostUSD: 2})
	r.set("agents.lingering.argv", append([]string{"/bin/sh", "-c", `"$0" "$@"; sleep 600`}, r.player("claude", "lingering")...))
	r.script(rule{Role: auditor, Steps: steps{r.untilReleased()}, Answer: verdict("pass", "met")})
	run := r.startRun("--executor-agent", "lingering")
	r.waitFor("the result in the stream", func() bool {
		stream, _ := os.ReadFile(r.runFile("episodes/2/stream.log"))
		return strings.Contains(string(stream), `"type":"result"`)
	})
	r.kill(r.observe(nil).Worker.Process.PID)
	r.release()
	run.exits(exitOK)
	equal(t, "the executors", r.cast(executor), "lingering")
	equal(t, "the cost", *r.status().Usage.CostUSD, 2)
	contains(t, r.lastPrompt(auditor), "PAID-FOR-ONCE")
	if r.episodesOf(executor)[0].LastSeen.IsZero() {
		t.Skip("the machine was so slow that the worker had ended the episode before it was killed")
	}
}

func TestLongCrashLoopFailsTheRun(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Times: 8, Fault: fault(fakecli.Hang)})
	run := r.startRun()
	for n := 1; n <= 8; n++ {
		r.call(manager, n)
		r.kill(r.observe(nil).Worker.Process.PID)
	}
	run.exits(exitFailed)
	contains(t, r.is("failed").Reason, "crashed 8 times", "SIGKILL")
	r.resume(exitOK)
}

func TestLongOpenGateSurvivesACrash(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Round: 1, Answer: planToAsk})
	r.startRun("--detach").exits(exitOK)
	before := r.reachesGate("question")
	r.crash()
	equal(t, "the gate", r.is("waiting").Gate, before.Gate)
	r.resume(exitUnproven)
	equal(t, "the gate", r.is("waiting").Gate, before.Gate)
	r.vigil(exitOK, "answer", runID, "teal")
	r.reaches("completed")
}

func TestLongEarlierSuccessDoesNotStandForACrashedFollowUp(t *testing.T) {
	r := newRig(t)
	r.run(exitOK)
	equal(t, "the status in the list", r.list()[0].Status, "completed")
	r.script(hangsMidEdit)
	followUp := r.start("resume", runID, "Also write half.txt.")
	r.waitForFile("begun")
	r.crash()
	lacks(t, followUp.exits(exitUnproven), report)
	equal(t, "the reply", r.is("interrupted").Reply, "")
	equal(t, "the status in the list", r.list()[0].Status, "interrupted")
}

func TestLongChangedEnvironmentOpensAGate(t *testing.T) {
	t.Parallel()
	const login = "CLAUDE_CODE_OAUTH_TOKEN"
	for name, c := range map[string]struct {
		before, after map[string]string
		words         string
	}{
		"missing secret":  {map[string]string{"DB_PASSWORD": "dummy-password"}, map[string]string{"DB_PASSWORD": ""}, "DB_PASSWORD"},
		"different payer": {map[string]string{keyVariable: ""}, map[string]string{keyVariable: "dummy-provider-key"}, "it would be by an API key"},
	} {
		for _, verb := range []string{"resume", "answer"} {
			t.Run(name+", then "+verb, func(t *testing.T) {
				r := newRig(t)
				use := func(values map[string]string) {
					for name, value := range values {
						r.env[name] = value
					}
				}
				r.env[login] = "dummy-login-token"
				r.set("env.pass", []string{"DB_PASSWORD"})
				use(c.before)
				r.startMidEdit("true", "--detach").exits(exitOK)
				r.signal(r.status().WorkerPID, syscall.SIGTERM)
				r.requireNoProcess()

				use(c.after)
				waiting := r.start("resume", runID)
				waiting.waitToSay("environment gate")
				contains(t, r.reachesGate("environment").Gate.Message, c.words)
				r.played(manager, executor)

				if verb == "resume" {
					use(c.before)
				}
				r.vigil(exitOK, verb, runID)
				waiting.exits(exitOK)
				r.requireExecutorRanAgain()
				equal(t, "a key pays", r.observe(nil).Settings.Budget.CostUSD == 50, r.env[keyVariable] != "")
			})
		}
	}
}

func TestLongResumeFromABareEnvironmentKeepsThePath(t *testing.T) {
	r := newRig(t)
	r.write(filepath.Join(r.root, "bin", "project-tool"), "#!/bin/sh\n"+doneCheck+"\n")
	r.script(rule{Role: manager, Round: 1, Answer: planToAsk})
	r.run(exitUnproven, "--check", "project-tool")
	r.env["PATH"] = r.mkdir("empty")
	contains(t, r.resume(exitOK, "teal"), "check passed: project-tool")
	equal(t, "gates", len(events[state.GateOpened](r)), 1)
}

func TestLongAGitThatIsKilledWhileFilesAreStagedCostsNoRound(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"AGENTS.md", "a_test.sh"} {
		t.Run(file, func(t *testing.T) {
			r := newRig(t)
			r.project(map[string]string{file: "old\n"})
			r.script(r.does(0, "echo new >"+file))
			r.beforeGit(fmt.Sprintf("if [ $1 = cat-file ] && [ -f '%s'/workspaces/*/staged/plan ] && [ ! -f '%[2]s' ]; then : >'%[2]s'; kill -9 $$; fi",
				r.state, filepath.Join(r.side, "killed")))
			contains(t, r.run(exitOK, "--check", doneCheck, "--max-rounds", "1"), "a new worker took over")
			r.wantFiles(map[string]string{file: "new\n"})
		})
	}
}
