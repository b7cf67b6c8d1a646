//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

// peaceCheck fails if x and y are both there, and nobody has made them work together.
const peaceCheck = "! test -f x.txt || ! test -f y.txt || test -f truce.txt"

// troubledBacklog has a conflict, two tasks that fail together, and dependencies.
func troubledBacklog() []item {
	return []item{
		{id: "left", script: "echo left >shared.txt"}, {id: "right", script: "echo right >shared.txt"}, {id: "x"}, {id: "y"},
		{id: "roof", script: "cp walls.txt roof.txt", after: []string{"walls"}}, {id: "walls"},
	}
}

var menders = []rule{
	{Role: executor, Contains: "are in conflict: shared.txt", Steps: steps{writes("shared.txt", "left\nright\n")}, Answer: "Both."},
	{Role: executor, Contains: "together they do not pass", Steps: steps{writes("truce.txt", "")}, Answer: "Mended."},
}

func (r *rig) wantGreenAtEveryCommit() {
	r.t.Helper()
	for commit := range strings.FieldsSeq(r.git("rev-list", "main.."+ownBranch)) {
		files := strings.Fields(r.git("ls-tree", "--name-only", commit))
		if slices.Contains(files, "x.txt") && slices.Contains(files, "y.txt") && !slices.Contains(files, "truce.txt") {
			r.t.Errorf("the check fails at commit %s", commit)
		}
	}
	lacks(r.t, r.git("log", "--patch", ownBranch), "<<<<<<<")
}

func TestLongTwelveTasksOfWhichElevenLand(t *testing.T) {
	r := newRig(t)
	r.committed()
	backlog := slices.Concat(troubledBacklog(), items("moon", "a", "b", "c", "d"), []item{{id: "last", after: []string{"a", "roof"}}})
	r.backlog(backlog, append(slices.Clone(menders),
		rule{Role: auditor, Contains: inTask("moon"), Answer: verdict("fail", "unmet")},
		rule{Role: manager, Contains: inTask("moon"), Answer: `{"next": "blocked", "reason": "It takes a rocket."}`},
		rule{Role: manager, Round: 2, Answer: `{"next": "blocked", "reason": "Only moon is left."}`},
	)...)
	r.run(exitUnproven, "--parallel", "4", "--check", peaceCheck)

	r.wantLanded("left", "right", "x", "y", "roof", "walls", "a", "b", "c", "d", "last")
	equal(t, "commits", r.git("rev-list", "--count", "main.."+ownBranch), "11\n")
	r.wantGreenAtEveryCommit()
	equal(t, "the merged file", r.git("show", ownBranch+":shared.txt"), "left\nright\n")
	equal(t, "what a dependent saw", r.git("show", ownBranch+":roof.txt"), "walls\n")
	equal(t, "tasks sent back", len(events[state.TaskReturned](r)), 2)
	contains(t, r.report(), "1 task not landed", "moon: Do moon.", "It takes a rocket.", "11 tasks landed", "in 14 episodes")
	contains(t, r.lastPrompt(manager), "moon [parked, as it is blocked: It takes a rocket.]", "- walls [landed]")
	contains(t, r.promptsWith(executor, inTask("a"))[0], "<whole>\n"+task, "- R1: a is done")
	for _, task := range r.statusOf(runID[:2]).Tasks {
		equal(t, task.ID+" landed", task.Landed, task.ID != "moon")
		equal(t, "its run", task.Run, runID+"."+task.ID)
		equal(t, "its clone is kept", r.exists(filepath.Join(r.state, "work", task.Run)), !task.Landed)
	}
	equal(t, "the parent", r.statusOf(runID+".a").Parent, runID)
	equal(t, "runs listed", len(r.list()), 1)
	equal(t, "branches", r.git("branch", "--format=%(refname:short)"), "main\n"+ownBranch+"\n")
	contains(t, r.vigil(exitOK, "diff", runID+".moon"), "+moon")

	r.vigil(exitOK, "stop", runID)
	r.vigil(exitOK, "publish", runID, "--force")
	r.start("resume", runID+".moon").refuses("is a task of run " + runID)
	r.start("rm", runID).refuses("has not landed", runID+".moon")
	r.vigil(exitOK, "rm", runID, "--force")
	equal(t, "what is left", toJSON(r.files(filepath.Join(r.state, "runs")))+toJSON(r.files(filepath.Join(r.state, "work"))), "{}{}")
}

func TestLongSplitRunIsSteeredAsOne(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.backlog(items("a", "b", "c"), r.held("a"), r.held("b"), rule{Role: manager, Round: 2, Answer: `{"next": "done"}`})
	run := r.startRun("--parallel", "2")
	r.call(executor, 2)

	// The children outlive their parent's worker, and a child that loses its own processes gets new ones.
	a, b := r.statusOf(runID+".a"), r.statusOf(runID+".b")
	r.kill(r.status().WorkerPID)
	r.kill(b.SupervisorPID, b.WorkerPID)
	r.call(executor, 3)
	equal(t, "a's worker", r.statusOf(runID+".a").WorkerPID, a.WorkerPID)

	// A stop reaches the children even if the parent has nobody left to pass it on.
	run.signal(syscall.SIGKILL)
	r.crash()
	r.vigil(exitOK, "stop", runID)
	r.requireNoProcess()
	equal(t, "the child", r.statusOf(runID+".a").Status, "stopped")

	run = r.start("resume", runID)
	r.call(executor, 5)
	r.vigil(exitOK, "abort", runID)
	run.exits(exitUnproven)
	r.requireNoProcess()

	r.vigil(exitOK, "tell", runID, "mind the gap")
	r.release()
	r.resume(exitOK)
	r.wantLanded("a", "b", "c")
	for _, id := range []string{"a", "b", "c"} {
		contains(t, r.promptsWith(auditor, inTask(id))[0], "mind the gap")
	}
}

func TestChildsQuestionIsAskedOnItsParent(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.backlog(items("a", "b"),
		rule{Role: auditor, Round: 1, Contains: inTask("a"), Answer: verdict("fail", "unmet")},
		rule{Role: manager, Round: 2, Contains: inTask("a"), Answer: planToAsk},
		rule{Role: manager, Lacks: inChild, Contains: "[landed]", Answer: `{"next": "done"}`},
	)
	r.run(exitUnproven, "--parallel", "1")
	contains(t, r.reachesGate("question").Gate.Message, "In task a: Which colour?")
	r.wantLanded("b")
	r.vigil(exitOK, "answer", runID, "2")
	r.reaches("completed")
	contains(t, r.promptsWith(executor, inTask("a"))[1], "amber")
	r.wantLanded("a", "b")
	equal(t, "gates", len(events[state.GateOpened](r)), 1)
}

func TestLongOneBudgetCoversParentAndChildren(t *testing.T) {
	r := newRig(t)
	r.committed()
	rules := r.backlogRules(items("a", "b", "c", "d", "e", "f"))
	for i := range rules {
		rules[i].CostUSD = 1
	}
	r.script(rules...)
	contains(t, r.run(exitUnproven, "--parallel", "2", "--max-cost", "8"), "the cost limit of 8 USD was reached")
	paid := len(r.calls(""))
	if spent := *r.status().Usage.CostUSD; spent < 8 || spent > 10 || paid > 10 {
		t.Errorf("%v USD is counted, and %d episodes at 1 USD began, with a cap of 8 and two at a time", spent, paid)
	}
	r.resume(exitOK, "--max-cost", "40")
	r.wantLanded("a", "b", "c", "d", "e", "f")
}

func TestLongTaskOverItsShareIsParkedAndCanBeReworded(t *testing.T) {
	r := newRig(t)
	r.committed()
	backlog := []item{{id: "dear"}, {id: "next", after: []string{"dear"}}, {id: "a"}, {id: "cheap"}}
	r.script(append([]rule{
		{Role: executor, Contains: inTask("dear"), CostUSD: 6, Answer: "Nearly."},
		{Role: manager, Round: 1, Answer: planToSplit(backlog[:3])},
		{Role: manager, Round: 2, Times: 1, Answer: strings.Replace(planToSplit([]item{{id: "dear", after: []string{"next"}}}), "Do dear", "Do cheap", 1)},
		{Role: manager, Round: 2, Answer: strings.Replace(planToSplit(backlog[:1]), "Do dear", "Do cheap", 1)},
	}, r.backlogRules(backlog)...)...)
	r.run(exitOK, "--parallel", "2", "--max-cost", "10")
	equal(t, "the order", strings.Join(r.landed(), " "), "a dear next")
	contains(t, r.lastPrompt(manager), "dear [parked, as it is over its share", "next [waiting: it comes after dear]", "in a cycle: dear after next after dear")
	contains(t, r.promptsWith(executor, inTask("cheap"))[0], "# What has failed before", "Do dear. It was given up")
}

func TestPlanIsReviewedBeforeAnyWork(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.backlog(items("a", "b"), rule{Role: manager, Contains: "only b", Answer: planToSplit(items("b"))})
	r.run(exitUnproven, "--parallel", "2", "--review-plan", "--check", "true")
	contains(t, r.reachesGate("plan").Gate.Message, "R1: done.txt exists", "Checks:\n  true", "a: Do a.", "b: Do b.")
	r.resume(exitUnproven)
	r.played(manager)
	r.vigil(exitOK, "answer", runID, "only b")
	r.reaches("completed")
	r.wantLanded("b")
}

func TestLongBestOfSeveralAttemptsLands(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.addAgent("other", "claude", rule{Role: executor, Steps: steps{writes("done.txt", "short\n")}, Answer: "Done."})
	r.set("roles.executor.fallback", []string{"other"})
	r.script(
		rule{Role: executor, Lacks: inChild, Steps: steps{writes("wrong.txt", "")}, Answer: "I tried."},
		rule{Role: executor, Steps: steps{writes("done.txt", "long\ner\n")}, Answer: "Done."},
		rule{Role: manager, Round: 4, Answer: `{"next": "done"}`},
	)
	r.run(exitOK, "--attempts", "2", "--check", doneCheck)
	r.wantLanded("r3-try2")
	equal(t, "the branch", r.git("diff", "--name-only", "main", ownBranch)+r.git("show", ownBranch+":done.txt"), "done.txt\nshort\n")
	contains(t, r.promptsWith(executor, inChild)[0], "# What has failed before", "Write the file. It was not accepted")
}

func TestLongChildrenShareTheServersSlots(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.backlog(items("a", "b", "c"), r.held("a"), r.held("b"), r.held("c"), rule{Role: manager, Contains: "Something else", Answer: planToExecute})
	r.vigil(exitOK, runArgs("--parallel", "3", "--queue")...)
	server := r.startServer("--max-parallel", "2")
	r.call(executor, 2)
	r.vigil(exitOK, "run", "--id", "other", "--queue", "Something else.")
	equal(t, "tasks started", len(events[state.TaskStarted](r)), 2)
	equal(t, "the other run", r.summary("other").Status, state.Queued)
	r.release()
	r.runBecomes(runID, state.Completed)
	r.runBecomes("other", state.Completed)
	server.signal(syscall.SIGTERM)
}

func TestLongLockfileAboveTheWorkspaceLandsWithItsTask(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"package.json": `{"workspaces": ["app"]}`, "package-lock.json": "old\n", "app/package.json": "{}"})
	r.backlog([]item{{id: "a", script: "touch a.txt; echo new >../package-lock.json"}, {id: "b"}})
	r.run(exitOK, "--parallel", "2", "--workspace", "app")
	equal(t, "the branch", r.git("diff", "--name-only", "main", ownBranch), "app/a.txt\napp/b.txt\npackage-lock.json\n")
}

func TestLongDemoOfABacklog(t *testing.T) {
	r := newRig(t)
	contains(t, r.vigil(exitOK, "demo", "--parallel"), "split into 4 tasks", "goes back for another round", "4 of 4 tasks landed:")
}

func TestLongChildsToolCallIsApprovedOnItsParent(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.setTOML(`policy.rules = [{decision = "ask", command = "touch *"}]`)
	r.backlog(items("a", "b"), rule{Role: executor, Contains: inTask("a"), Steps: steps{{Shell: "touch a.txt"}}, Answer: "Done."})
	run := r.startRun("--parallel", "2")
	gate := r.reachesGate("tool").Gate
	contains(t, gate.Message, "touch a.txt")
	r.waitFor("the other task to land", func() bool { return len(events[state.Landed](r)) == 1 })
	r.vigil(exitOK, "answer", runID, "--gate", gate.ID)
	run.exits(exitOK)
	r.wantLanded("a", "b")
}

func TestLongRestoreUndoesALandingUntilTheTaskIsGivenAgain(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.backlog(items("a"), rule{Role: manager, Contains: "a [parked, as the operator restored", Answer: planToSplit(items("a"))})
	r.run(exitOK, "--parallel", "2")
	r.vigil(exitOK, "restore", runID, "--round", "0")
	equal(t, "it has landed", r.statusOf(runID).Tasks[0].Landed, false)
	r.resume(exitOK)
	equal(t, "the file", r.read(filepath.Join(r.state, "work", runID, "tree", "a.txt")), "a\n")
	equal(t, "executors", len(r.calls(executor)), 1)
}
