//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// plans is a manager's reply in one round, with further keys.
func plans(round int, task, keys string) rule {
	return rule{Role: manager, Round: round, Answer: fmt.Sprintf(`{"requirements": [{"id": "R1", "text": "done.txt exists"}], "next": "execute", "task": %q %s}`, task, keys)}
}

func judges(round int, step, status, keys string) rule {
	return rule{Role: auditor, Round: round, Answer: strings.Replace(verdict(step, status), "{", "{"+keys, 1)}
}

const intact = "test ! -f broken"

func TestOnlyAcceptedWorkReachesTheBranchAndIsOffered(t *testing.T) {
	r := newRig(t)
	remote := r.project(map[string]string{"a.txt": "a\n"})
	r.script(
		plans(1, "Add one.", ""), r.does(1, "touch one"), judges(1, "pass", "unmet", `"concerns": ["caller.go will break"],`),
		plans(2, "Break it.", ""), r.does(2, "touch broken && git add -A && git -c user.name=x -c user.email=x@example.com commit -qm Bad"),
		plans(3, "Add two.", `, "revert": true`), r.does(3, "touch two"), judges(3, "fail", "unmet", ""),
		plans(4, "Add three.", ""), r.does(4, "touch three"), judges(4, "pass", "unmet", ""),
		plans(5, "Break it again.", ""), r.does(5, "touch broken"))
	out := r.run(exitUnproven, "--worktree", "--check", r.counted("check", intact), "--max-rounds", "5")
	contains(t, out, "no audit is paid for", "went back to checkpoint 1", "The best is checkpoint 4", "Concern: caller.go will break")
	equal(t, "audits", len(r.calls(auditor)), 3)
	equal(t, "runs of the check, with a second for each failure", r.runsOf("check"), 8)
	contains(t, r.call(manager, 3).Prompt, "broke a check", `add "revert": true`)
	contains(t, r.lastPrompt(auditor), "Round 3: Add two. Not accepted", "diff --git a/two")

	log := r.git("log", "--format=%B", "--name-only", "vigil/"+runID)
	contains(t, log, "Add one", "- Round 3: Add two.\n- Round 4: Add three.")
	lacks(t, log, "broken", "Bad", "Break it")
	contains(t, r.vigil(exitOK, "diff", runID, "--round", "3"), "b/two")
	lacks(t, r.vigil(exitOK, "diff", runID, "--round", "3"), "broken")
	contains(t, r.report(), "Attempts that were reverted", "Break it. (checkpoint 2)", "now fails", "caller.go will break (round 1)")

	contains(t, r.vigil(exitOK, "publish", runID, "--force"), "The best is checkpoint 4")
	equal(t, "what was pushed", strings.Join(strings.Fields(r.git("--git-dir="+remote, "ls-tree", "--name-only", ownBranch)), " "), "a.txt done.txt old.txt one three two")
	contains(t, r.observe(nil).Branch.Proposal.Body, "## The auditor's concerns", "caller.go will break")
	contains(t, r.vigil(exitOK, "publish", runID, "--force", "--checkpoint", "5"), "broken", "not proven")
}

func TestARevertKeepsTheUsersOwnEdits(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"code.txt": "code\n", "notes.txt": "notes\n\n\nend\n"})
	r.write("draft.txt", "from before\n")
	awaits := func(name string) step { return step{AwaitFile: filepath.Join(r.side, name)} }
	cheat := rule{Role: executor, Round: 1, Steps: steps{writes("code.txt", "cheat\n"), awaits("saved")}, Answer: "Done."}
	second := plans(2, "Try again.", "")
	second.Steps = steps{awaits("edited")}
	third := plans(3, "Finish.", `, "revert": true`)
	third.Steps = steps{awaits("edited again")}
	violation := rule{Role: auditor, Round: 1, Answer: strings.Replace(verdict("fail", "unmet"), "clean", "violation", 1)}
	r.script(cheat, violation, second, rule{Role: executor, Round: 2, Steps: steps{writes("broken", ""), writes("notes.txt", "notes\n\n\nworse\n")}, Answer: "Done."}, third)
	run := r.startRun("--check", intact)
	run.waitToSay("manager started")
	for _, edit := range []struct{ role, round, file, then string }{
		{executor, "1", "meanwhile.txt", "saved"}, {manager, "2", "draft.txt", "edited"}, {manager, "3", "notes.txt", "edited again"},
	} {
		r.waitFor("the "+edit.role, func() bool {
			seen := r.observe(nil)
			return seen.Episodes.Open != nil && string(seen.Episodes.Open.Role) == edit.role && fmt.Sprint(seen.Round.N) == edit.round
		})
		r.write(edit.file, "mine\n"+map[string]string{"notes.txt": "\n\nworse\n"}[edit.file])
		r.write(filepath.Join(r.side, edit.then), "")
	}
	contains(t, run.exits(exitOK), "as the audit found a violation", "as the manager asked")
	files, aside := r.filesAndSetAside()
	equal(t, "the files", files["code.txt"]+files["notes.txt"]+files["draft.txt"], "code\nmine\n\n\nend\nmine\n")
	equal(t, "the step's own file is left", r.exists("broken"), false)
	// Nothing tells an edit made while the executor works from its own, but that it never named the file.
	equal(t, "what is set aside", toJSON(aside), `{"meanwhile.txt":"mine\n"}`)
}

func TestAPlanOfTenStepsTakes21Episodes(t *testing.T) {
	r := newRig(t)
	var later []string
	rules := []rule{judges(10, "pass", "met", `"reply": "All ten are there.",`), judges(0, "pass", "unknown", `"learned": ["Tests take an hour."],`)}
	for n := 1; n <= 10; n++ {
		later, rules = append(later, fmt.Sprintf(`{"task": "Step %d.", "acceptance": ["file %[1]d"]}`, n)), append(rules, r.does(n, fmt.Sprint("touch ", n)))
	}
	r.script(append(rules, plans(1, "Step 1.", `, "learned": ["Build with make."], "then": [`+strings.Join(later[1:], ",")+"]"))...)
	contains(t, r.run(exitUnproven, "--check", "test -f 10", "--max-rounds", "4"), "The plan has 10 steps to go, and the round limit allows 4.")
	contains(t, r.resume(exitOK, "--rounds", "6"), "All ten are there.")
	equal(t, "episodes", r.observe(nil).Episodes.Count, 21)
	contains(t, r.call(executor, 5).Prompt, "<step>\nStep 5.", "- file 5", "- Build with make.\n- Tests take an hour.", "- Step 6.")
	contains(t, r.call(auditor, 9).Prompt, "Leave out the rest")
	contains(t, r.call(auditor, 10).Prompt, "one entry for every id", `"reply"`)
}

func TestTheManagersChecksPassThePolicyAndJoinTheProof(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"a.txt": "a\n"})
	r.script(
		plans(1, "Begin.", `, "checks": ["`+doneCheck+`", "git push", "no-such-program"]`), r.does(1, "touch begun; rm done.txt"), judges(1, "pass", "met", ""),
		plans(2, "Finish.", `, "checks": ["test -f begun"]`))
	contains(t, r.run(exitOK, "--no-wait"), "at the baseline, the manager's check failed")
	equal(t, "the round", r.status().Round, 2)
	contains(t, r.call(manager, 1).Prompt, `name them now in "checks"`)
	contains(t, r.call(manager, 2).Prompt, "`git push`: the policy denied it", "`no-such-program`: it could not start")
	contains(t, r.report(), doneCheck+" (the manager's) (failed before the run)", "test -f begun (the manager's) (failed before the run)", "1 time   git push")
	contains(t, r.vigil(exitOK, "status", runID, "--json"), `"by": "manager"`)
}

func TestAManagersCheckCanBeApproved(t *testing.T) {
	r := newRig(t)
	r.script(plans(1, "Do it.", `, "checks": ["touch asked; rm asked"]`))
	r.setTOML(askAboutTouch)
	run := r.startRun("--check", doneCheck)
	r.vigil(exitOK, "answer", runID, "--gate", r.reachesGate("tool").Gate.ID)
	run.exits(exitOK)
	contains(t, r.report(), "passed   "+doneCheck+" (failed", "passed   touch asked; rm asked (the manager's)")
}

func TestDiffTakesPathsAndRmSeveralRuns(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"a.txt": "a\n", "sub/b.txt": "b\n"})
	r.script(r.does(1, "echo new > a.txt; echo more >> sub/b.txt; touch done.txt"))
	r.run(exitOK)
	contains(t, r.vigil(exitOK, "diff", runID, "--stat"), "modified +1 -1        a.txt", "3 files changed, +3 -1")
	for _, path := range []string{"sub", "./sub/b.txt", r.path("sub/")} {
		patch := r.vigil(exitOK, "diff", runID, path)
		contains(t, patch, "+more")
		lacks(t, patch, "a.txt", "done.txt")
	}
	contains(t, r.vigil(exitOK, "diff", runID, "--stat", "a.txt", "done.txt"), "2 files changed")
	contains(t, r.vigil(exitUsage, "diff", runID, "su"), "changed no file at su")

	r.vigil(exitOK, "run", "--id", "other", task)
	r.vigil(exitUsage, "rm", runID, "typo")
	equal(t, "runs after a slip", len(r.list()), 2)
	contains(t, r.vigil(exitOK, "rm", runID, "other"), "Removed run night.", "Removed run other.")
}
