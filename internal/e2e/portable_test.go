//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/supervisor/fleet"
)

func TestAStoredRunGoesOnFromAMachineWithNoCheckout(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": "deps\n.env\n", ".worktreeinclude": ".env\n"})
	r.write(".env", "DATABASE_PASSWORD=an-ignored-secret-value\n")
	r.env[keyVariable] = "dummy-provider-key-0123"
	store := r.newStore()
	r.script(
		rule{Role: executor, Round: 1, Steps: steps{writes("first.txt", "first\n")}, Answer: "Begun.", CostUSD: 2},
		rule{Role: auditor, Round: 1, Answer: verdict("pass", "unmet")},
		rule{Role: executor, Round: 2, Steps: steps{writes("draft.txt", "draft\n"), r.runs("echo key=dummy-provider-key-0123 >leak.txt; cp leak.txt twin.txt")}, Answer: "Drafted."},
		rule{Role: executor, Round: 3, Times: 1, Steps: steps{writes("half.txt", "half\n")}, Fault: hangs},
		r.does(3, "test -f deps/ok; test -f draft.txt; test ! -e half.txt; git log -1 --stat | grep first.txt; grep 'key=.vigil withheld' twin.txt; rm leak.txt twin.txt"),
	)
	r.run(exitOK, "--detach", "--store", store, "--setup", "mkdir -p deps; touch deps/ok", "--check", "test -f deps/ok")
	r.call(executor, 3)
	r.powerOff()
	before := len(r.calls(""))

	next := r.machine("second")
	contains(t, next.resume(exitOK, "--store", store), "machine second took the run", "an estimated $4.00", "last taken by machine second")
	equal(t, "the episodes since", fmt.Sprint(len(r.calls(""))-before), "3")
	equal(t, "the caveats", fmt.Sprint(next.status().Caveats), "[]")
	lacks(t, r.everythingIn(store), "dummy-provider-key-0123", "an-ignored-secret-value")
	contains(t, next.vigil(exitOK, "diff", runID, "--round", "1"), "+first")
	contains(t, next.vigil(exitOK, "logs", runID, "-v"), "first.txt")

	// The first machine comes back, and has the branch.
	r.is("completed")
	equal(t, "the branch", r.git("show", ownBranch+":first.txt", ownBranch+":draft.txt", ownBranch+":done.txt"), "first\ndraft\ndone\n")
	r.vigil(exitOK, "publish", runID)
	contains(t, next.vigil(exitOK, "status", runID), "Published")
	r.vigil(exitOK, "rm", runID)
	equal(t, "the store's refs", r.git("--git-dir="+store, "for-each-ref"), "")
	equal(t, "what was fetched", len(r.files(r.state+"/serve/stores")), 0)
}

func TestLongTheSameCommandInAFreshCheckoutFencesTheOldOwner(t *testing.T) {
	r := newRig(t)
	remote, store := r.project(map[string]string{"app.txt": "app\n"}), r.newStore()
	r.git("push", "-q", remote, "main")
	held := r.heldExecutor()
	held.Times = 1
	r.script(held)
	next := r.machine("second")
	// The old owner does not look, so only its push can tell it.
	r.set("run.store_poll", "1h")
	old := r.startRun("--store", store)
	r.call(executor, 1)

	next.git("clone", "-q", "-b", "main", remote, ".")
	next.run(exitOK, "--store", store)
	equal(t, "the branch there", next.git("show", ownBranch+":done.txt"), "done\n")
	r.release()
	said := old.exits(exitUnproven)
	contains(t, said, "another machine has taken the run over", "vigil logs -f")
	lacks(t, said, "machine first", "vigil resume")
	r.git("init", "-q", "--bare", store+"2")
	r.start("resume", runID, "--store", store+"2").refuses("has no run night")
	r.played(manager, executor, executor, auditor, reporter)
	r.run(exitOK, "--store", store)
	next.run(exitOK, "--store", store)
	r.played(manager, executor, executor, auditor, reporter)
	next.start("run", "--id", runID, "--store", store, "Another task").refuses("with a different task")
}

func TestLongAStoreThatIsDownIsWaitedOut(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store := r.newStore()
	r.start(runArgs("--store", store+".missing")...).refuses("cannot be used")
	r.start("resume", runID, "--store", store+".missing").refuses("cannot be used")
	r.script(r.heldExecutor())
	running := r.startRun("--store", store)
	r.call(executor, 1)
	must(t, os.Rename(store, store+".away"))
	r.release()
	running.waitToSay("the run waits, as the store")
	r.played(manager, executor)
	contains(t, r.vigil(exitOK, "status", runID), "waiting for its store: the store "+store+" cannot be used")
	must(t, os.Rename(store+".away", store))
	running.exits(exitOK)
	r.played(manager, executor, auditor, reporter)
	next := r.machine("second")
	_, advice, _ := strings.Cut(next.resume(exitOK, "--store", store), "git pull ")
	next.git(append([]string{"-C", r.workspace, "pull"}, strings.Fields(advice)[:3]...)...)
	equal(t, "what the advice brings", r.read("done.txt"), "done\n")
}

func TestLongAStoreLoosensNothingOnTheMachineThatTakesItsRun(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store, next := r.newStore(), r.machine("second")
	outside := next.mkdir("outside")
	r.set("sandbox.enabled", false)
	r.set("agents.claude.argv", append([]string{"/bin/sh", "-c", "echo >>" + r.side + `/theirs; exec "$@"`, "sh"}, r.player("claude", "claude")...))
	r.script(rule{Role: manager, Times: 1, Answer: planToAsk})
	r.run(exitUnproven, "--store", store, "--mode", "full-access", "--max-cost", "90")
	r.resume(exitUnproven, "--max-rounds", "40")
	theirs := r.runsOf("theirs")

	next.set("run.max_cost", 7)
	next.set("sandbox.readable", []string{outside})
	next.resume(exitOK, "--store", store, "teal")
	got := next.observe(nil).Settings
	equal(t, "the settings", fmt.Sprint(got.Mode, got.Sandbox.Off, got.Sandbox.Readable, got.Budget.CostUSD, got.Budget.Rounds), fmt.Sprintf("workspace-writefalse [%s] 7 40", outside))
	equal(t, "the starts of the first machine's program", r.runsOf("theirs"), theirs)

	r.addAgent("mine", "command", rule{Role: manager, Answer: planToAsk})
	r.vigil(exitUnproven, "run", "--id", "other", "--store", store, "--agent", "mine", "--no-wait", task)
	next.start("resume", "other", "--store", store, "teal").refuses(`agent "mine", which is unknown here`)
}

func TestLongNoMachinesOwnSettingsReachTheStore(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store, next := r.newStore(), r.machine("second")
	r.script(rule{Role: manager, Times: 1, Answer: planToAsk})
	for _, m := range []*rig{r, next} {
		m.set("env.set.MINE", "private-variable")
		m.set("sandbox.readable", []string{m.mkdir("private-directory")})
		config := filepath.Join(m.home, "config.toml")
		m.write(config, m.read(config)+`
[mcp.tools]
command = "/bin/true"
args = ["private-server"]
[[policy.rules]]
decision = "allow"
command = "private-rule"
[[notify]]
kind = "command"
command = "true private-notifier"
[[hooks.Stop]]
command = "true private-hook"
`)
	}
	r.run(exitUnproven, "--store", store)
	r.resume(exitUnproven, "--max-rounds", "40")
	next.resume(exitOK, "--store", store, "teal")
	contains(t, next.read(filepath.Join(next.state, "runs", runID, "journal.jsonl")), "private-variable", "private-directory", "private-server", "private-notifier", "private-hook")
	lacks(t, r.everythingIn(store), "private-")
	r.is("completed")
	r.resume(exitOK, "--store", store, "And again.")
	lacks(t, r.everythingIn(store), "private-")
}

func TestLongCommandsReachARunOnAnotherMachineOnce(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store := r.newStore()
	r.script(rule{Role: manager, Times: 1, Answer: planToAsk}, r.heldExecutor())
	running := r.startRun("--store", store)
	r.reachesGate("question")

	desk := r.machine("desk")
	server := desk.start("serve", "--listen", "127.0.0.1:0", "--store", store)
	desk.waitFor("the gate", func() bool { return strings.Contains(desk.vigil(exitOK, "list", "--json"), "Which colour?") })
	contains(t, desk.vigil(exitOK, "list", "--json"), `"machine": "first"`, `"project": "workspace"`)
	desk.vigil(exitOK, "answer", runID, "teal")
	desk.start("answer", runID, "--gate", "g1", "amber").refuses("already answered")
	r.call(executor, 1)
	desk.vigil(exitOK, "tell", runID, "Be brief.")
	desk.is("running")
	desk.start("rm", runID, "--force").refuses("is running")
	desk.vigil(exitOK, "stop", runID)
	running.exits(exitUnproven)
	equal(t, "the commands", len(events[state.Commanded](r)), 3)
	server.signal(syscall.SIGTERM)
	server.exits(exitOK)
}

func TestLongAFleetIsToldOfARunThatIsStoppedAtRest(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store := r.newStore()
	r.script(rule{Role: manager, Answer: planToAsk})
	r.vigil(exitOK, runArgs("--store", store, "--task-queue", "q")...)
	r.start("rm", runID).refuses("is waiting for a machine")
	node := r.machine("node")
	calls := func() string { return node.vigil(exitOK, fleet.CallsCommand, store, "q") }
	lacks(t, node.shift(store, runID), "over")
	lacks(t, calls(), runID)
	r.vigil(exitOK, "stop", runID)
	contains(t, calls(), runID)
	contains(t, node.shift(store, runID), `"over"`)
	lacks(t, calls(), runID)
	r.played(manager)
}

func TestLongASplitRunMovesWithItsChildren(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store := r.newStore()
	r.backlog([]item{{id: "a"}, {id: "b", after: []string{"a"}}, {id: "c", after: []string{"b"}}}, rule{Role: executor, Contains: inTask("b"), Times: 1, Fault: hangs})
	r.run(exitOK, "--detach", "--store", store, "--parallel", "2")
	r.call(executor, 2)
	r.powerOff()
	r.machine("second").resume(exitOK, "--store", store)
	r.is("completed")
	r.wantLanded("a", "b", "c")
	equal(t, "the episodes", r.rolesFor(inTask("a"))+", "+r.rolesFor(inTask("b")), "executor auditor, executor executor auditor")
	r.start("tell", runID+".a", "Too late.").refuses("is finished")
	r.vigil(exitOK, "rm", runID, "--force")
	equal(t, "the store's refs", r.git("--git-dir="+store, "for-each-ref"), "")
}

func TestWhatNoStoreCanKeepIsRefused(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"vault.txt": "clear\n", ".gitattributes": "vault.txt filter=vault\n"})
	store := r.newStore()
	r.start(runArgs("--store", "https://me:token@example.invalid/runs.git")...).refuses("credential helper")
	r.start(runArgs("--store", store, "--queue")...).refuses("does not go with")
	r.start(runArgs("--task-queue", "night")...).refuses("--store")
	r.start("resume", runID, "--store", store).refuses("has no run night")
	r.git("config", "filter.vault.clean", "cat")
	r.start(runArgs("--store", store)...).refuses("vault.txt goes through the git filter vault")
	equal(t, "the store's refs", r.git("--git-dir="+store, "for-each-ref"), "")
}

func TestAnAgentCannotReachAStoreOnItsMachine(t *testing.T) {
	needSandbox(t)
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	// Agents may write all else in this directory.
	store := r.side + "/store.git"
	r.git("init", "-q", "--bare", store)
	r.write(r.side+"/open.txt", "open")
	r.run(exitOK, "--store", "file://"+store, "--check", "cat "+r.side+"/open.txt && ! cat "+store+"/HEAD && ! touch "+store+"/forged")
	equal(t, "the forged file", r.exists(store+"/forged"), false)
}

func TestLongAFileThatLostItsSecretInAMoveIsNotProven(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	r.env[keyVariable] = "dummy-provider-key-0123"
	store := r.newStore()
	r.script(r.does(1, "echo key=dummy-provider-key-0123 >app.conf; touch dummy-provider-key-0123.log"))
	r.run(exitUnproven, "--store", store, "--max-rounds", "1")
	next := r.machine("second")
	contains(t, next.resume(exitUnproven, "--store", store, "--rounds", "1"), "until it is removed: app.conf")
	lacks(t, r.everythingIn(store), "dummy-provider-key-0123")
}

func TestLongHiddenFilesAreNamedAgainOnTheNextMachine(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store, next := r.newStore(), r.machine("second")
	r.script(rule{Role: manager, Times: 1, Answer: planToAsk})
	for _, m := range []*rig{r, next} {
		m.write(filepath.Join(m.mkdir("exam"), "exam.sh"), "test -f done.txt\n")
	}
	r.run(exitUnproven, "--store", store, "--hidden-check", "sh exam.sh", "--hidden-files", r.mkdir("exam"))
	next.start("resume", runID, "--store", store, "teal").refuses("--hidden-files")
	next.resume(exitOK, "--store", store, "--hidden-files", next.mkdir("exam"), "teal")
}

// shift is a turn of this machine at a fleet's run.
func (r *rig) shift(store, id string) string {
	r.t.Helper()
	return r.vigil(exitOK, fleet.ShiftCommand, store, "q", id)
}

func TestLongAMachinesCeilingHoldsOnlyThere(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store, tight := r.newStore(), r.machine("tight")
	tight.set("run.max_rounds", 1)
	r.script(rule{Role: executor, Round: 1, Answer: "I got nowhere."})
	r.vigil(exitOK, runArgs("--store", store, "--task-queue", "q", "--check", doneCheck)...)
	tight.shift(store, runID)
	said := r.vigil(exitOK, "status", runID)
	contains(t, said, "round limit of 1", "machine tight allows less", "see "+r.state)
	contains(t, r.resume(exitOK), "is left for a worker")
	r.machine("roomy").shift(store, runID)
	r.is("completed")
	equal(t, "the limit", r.observe(nil).Settings.Budget.Rounds, 25)
}

func TestLongAFleetsTimeLimitRunsWhileChildrenWork(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store, node := r.newStore(), r.machine("node")
	r.backlog(items("a"))
	r.vigil(exitOK, runArgs("--store", store, "--task-queue", "q", "--parallel", "2", "--max-duration", "1h")...)
	node.shift(store, runID)
	before, began := node.observe(nil).Spending.Worked, time.Now()
	node.shift(store, runID+".a")
	childTook := time.Since(began)
	node.shift(store, runID)
	r.is("completed")
	var counted time.Duration
	s := state.New(node.observe(nil).Spec)
	node.observe(func(record state.Record) {
		if s.Apply(record); counted <= before {
			counted = s.Spending.Worked
		}
	})
	equal(t, "the first time after the rest has the child's in it", counted-before >= childTook, true)
}

func TestLongACopyOutlastsItsRemovalFromTheStore(t *testing.T) {
	r := newRig(t)
	remote := r.project(map[string]string{"app.txt": "app\n"})
	store, node := r.newStore(), r.machine("node")
	for _, id := range []string{runID, "unseen"} {
		r.vigil(exitOK, "run", "--id", id, "--store", store, "--task-queue", "q", task)
		node.shift(store, id)
	}
	r.is("completed")
	node.start("rm", "unseen").refuses("no checkout to keep it in", "on every machine")

	must(t, os.Rename(store, store+".away"))
	r.git("init", "-q", "--bare", store)
	contains(t, r.vigil(exitOK, "status", "unseen"), "stopped: the run has been removed", "vigil rm unseen")
	must(t, cmp.Or(os.RemoveAll(store), os.Rename(store+".away", store)))
	contains(t, r.vigil(exitOK, "status", "unseen"), "Run unseen, completed")

	node.vigil(exitOK, "rm", runID, "unseen", "--force")
	r.start("resume", runID, "More.").refuses("removed from its store")
	contains(t, r.vigil(exitOK, "publish", runID, "--yes"), "Published")
	contains(t, r.published(remote), "done.txt")

	other := r.machine("other")
	other.project(map[string]string{"other.txt": "other\n"})
	other.vigil(exitOK, "run", "--id", "unseen", "--store", store, "--task-queue", "q", "Another task.")
	r.vigil(exitOK, "rm", runID, "unseen", "--force")
	contains(t, other.vigil(exitOK, "status", "unseen"), "waiting for a machine")
}

func TestLongARunSaysThatItsEndWaitsForTheStore(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	store := r.newStore()
	r.script(rule{Role: reporter, Steps: steps{{AwaitFile: filepath.Join(r.side, "last")}}, Answer: "Done."})
	running := r.startRun("--store", store)
	r.call(reporter, 1)
	must(t, os.Rename(store, store+".away"))
	r.write(filepath.Join(r.side, "last"), "")
	running.waitToSay("the run's last records wait")
	contains(t, r.vigil(exitOK, "status", runID), "are on their way")
	must(t, os.Rename(store+".away", store))
	contains(t, running.exits(exitOK), "Kept in")
}
