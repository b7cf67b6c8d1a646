//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// summary reads any run in this process, which is cheap enough to poll.
func (r *rig) summary(id string) (found view.Summary) {
	r.t.Helper()
	home, err := runtree.OpenHome(r.state)
	must(r.t, err)
	defer home.Close()
	runs, err := home.List()
	must(r.t, err)
	for _, run := range runs {
		if run.ID == id {
			found = run
		}
	}
	return found
}

func (r *rig) runBecomes(id string, want state.Status) {
	r.t.Helper()
	r.waitFor(id+" to be "+string(want), func() bool { return r.summary(id).Status == want })
}

func TestQueuedRunsAreSteeredAndOnlyOneServerStartsThem(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Round: 1, Times: 1, Answer: planToAsk})
	r.startRun("--after", "nothing").refuses("--after", "no such run")
	r.startRun("--at", "teatime").refuses("--at", "not a time")
	queued := r.startRun("--queue")
	contains(t, queued.exits(exitOK), "no server is up")
	equal(t, "the output", queued.stdout.String(), runID+"\n")
	r.vigil(exitOK, "tell", runID, "mind the gap")
	r.vigil(exitOK, "run", "--id", "dropped", "--queue", task)
	r.vigil(exitOK, "stop", "dropped")
	contains(t, r.vigil(exitOK, "run", "--id", "late", "--after", "drop", task), "run dropped, which is stopped")
	r.is("queued")
	contains(t, r.vigil(exitOK, "list"), "no server is up", "run late waits for run dropped")
	r.start("rm", "dropped", "--force").refuses("run late is queued after")

	first, second := r.startServer(), r.startServer("--workspace-root", r.root)
	second.waitToSay("Another server")
	r.becomes(state.Waiting)
	contains(t, r.lastPrompt(manager), "mind the gap")
	first.signal(syscall.SIGKILL)
	lacks(t, second.output(), "left the queue")

	// The one slot is free, as the first run is at a gate.
	body := fmt.Sprintf(`{"id": "other", "task": %q, "workspace": %q, "queue": true}`, task, r.mkdir("other"))
	second.call(http.StatusCreated, "runs", body)
	second.waitToSay("Run other left the queue")
	r.runBecomes("other", state.Completed)

	r.env["ANTHROPIC_API_KEY"] = "a-key-that-the-server-lacks"
	contains(t, r.vigil(exitOK, "run", "--id", "keyed", "--at", "2999-01-01 01:00", task), "run keyed will stop at an environment gate", "ANTHROPIC_API_KEY was set")
	delete(r.env, "ANTHROPIC_API_KEY")
	lacks(t, r.vigil(exitOK, "status", "late"), "environment gate", "no server")

	contains(t, r.vigil(exitUsage, "resume", "late"), "run night is working in")
	r.vigil(exitOK, "stop", runID)
	equal(t, "the run that waits for a stopped one", r.summary("late").Status, state.Queued)
	r.vigil(exitOK, "resume", "late")
	equal(t, "the starts", len(events[state.Dequeued](r)), 1)
}

func TestAQuestionWhoseTimeIsUpWaitsForASlot(t *testing.T) {
	r := newRig(t)
	r.set("run.question_timeout", "1ms")
	r.script(rule{Role: manager, Round: 1, Steps: steps{r.untilReleased()}, Answer: planToAsk})
	r.addAgent("slow", "claude", rule{Role: manager, Fault: fault(fakecli.Hang)})
	r.startRun("--queue").exits(exitOK)
	r.startServer()
	r.call(manager, 1)
	r.vigil(exitOK, "run", "--id", "hog", "--agent", "slow", "--detach", "--workspace", r.mkdir("other"), task)
	r.release()
	r.waitFor("the gate's time to be up", func() bool { s := r.summary(runID); return s.Status == state.Waiting && s.SlotsTaken(time.Now()) > 0 })
	// The worker has decided at least once between taking these two.
	r.vigil(exitOK, "tell", runID, "one")
	r.vigil(exitOK, "tell", runID, "two")
	contains(t, r.vigil(exitOK, "status", runID), "once it has a slot")
	r.vigil(exitOK, "abort", "hog")
	r.runBecomes(runID, state.Completed)
}

func TestOneRunsLimitHoldsAnotherUntilItIsResumed(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: manager, Times: 1, Fault: fault(fakecli.UsageLimit)})
	r.vigil(exitOK, "run", "--id", "scout", "--detach", "--workspace", r.mkdir("other"), task)
	r.runBecomes("scout", state.Retrying)
	r.run(exitOK, "--detach")
	equal(t, "the failure", r.reaches("retrying").Failure.Kind, "rate_limit")
	contains(t, r.vigil(exitOK, "logs", runID), "run scout met its limit", "To try now")
	r.played(manager)

	r.resume(exitOK)
	r.withRun(func(run *runtree.Run) { equal(t, "the limits after an answer", len(run.Home().SharedLimits()), 0) })
	r.vigil(exitOK, "stop", "scout")
}

func TestAnAnswerToOneRunReleasesThoseAtAProviderGate(t *testing.T) {
	r := newRig(t)
	r.set("retry.max_attempts", 0)
	r.script(rule{Role: manager, Times: 1, Fault: &fakecli.Fault{Kind: fakecli.UsageLimit, ResetIn: 48 * time.Hour}})
	for _, id := range []string{"scout", "heeder", runID} {
		r.vigil(exitOK, "run", "--id", id, "--detach", "--workspace", r.mkdir(id), task)
		r.runBecomes(id, state.Waiting)
	}
	r.played(manager)

	r.resume(exitOK)
	for _, id := range []string{"heeder", "scout"} {
		r.runBecomes(id, state.Completed)
		contains(t, r.vigil(exitOK, "logs", id), "has lifted", "trying again")
	}
}
