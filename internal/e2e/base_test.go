//go:build unix

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func TestRunBuildsOnAnother(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.git("branch", "side")
	r.commit("side", "side.txt", "side\n")
	r.script(rule{Role: executor, Contains: "Copy it.", Steps: steps{r.runs("cp done.txt copy.txt")}, Answer: "Done."})
	r.startRun("--base", "nowhere").refuses("--base", "no branch, tag or commit")
	r.vigil(exitOK, runArgs("--base", "side", "--queue")...)
	r.start("run", "--base", runID, "Copy it.").refuses("no proven commit", "--after "+runID)
	contains(t, r.vigil(exitOK, "run", "--id", "apart", "--worktree", "--after", runID, task), "without its work", "--base "+runID)
	r.vigil(exitOK, "stop", "apart")
	r.vigil(exitOK, "run", "--id", "second", "--after", runID, "--base", runID, "Copy it.")
	server := r.startServer()
	r.runBecomes("second", state.Completed)
	server.signal(syscall.SIGTERM)
	equal(t, "the branch", r.git("diff", "--name-only", "main", "vigil/second"), "copy.txt\ndone.txt\nside.txt\n")
	lacks(t, r.vigil(exitOK, "diff", "second"), "done.txt", "side.txt")
}

func TestLongRunsAreMergedAndProvenTogether(t *testing.T) {
	r := newRig(t)
	r.committed()
	rules := []rule{menders[0]}
	for _, id := range []string{"left", "right"} {
		rules = append(rules,
			rule{Role: manager, Contains: inTask(id), Answer: strings.Replace(planToExecute, "done.txt exists", id+" is there", 1)},
			rule{Role: executor, Contains: inTask(id), Steps: steps{r.runs("echo " + id + " >shared.txt; echo grep -q " + id + " shared.txt >" + id + ".sh; chmod +x *.sh")}, Answer: "Done."})
	}
	r.script(append(rules, rule{Role: auditor, Contains: "- R2: right", Answer: verdict("pass", "met", "met")}, rule{Role: auditor, Answer: verdict("pass", "met")})...)
	for _, id := range []string{"left", "right"} {
		r.vigil(exitOK, "run", "--id", id, "--worktree", "--check", "sh "+id+".sh", "Do "+id+".")
	}
	r.vigil(exitOK, "run", "--id", "later", "--queue", task)
	r.start("merge", "left", "later").refuses("only proven work")
	r.vigil(exitOK, "merge", "--id", runID, "--no-wait", "left", "right")
	equal(t, "the order", strings.Join(r.landed(), " "), "left right")
	equal(t, "the merged file", r.git("show", ownBranch+":shared.txt"), "left\nright\n")
	contains(t, r.lastPrompt(auditor), "closing audit", "R1: left is there", "R2: right is there", "`sh left.sh`: passed", "`sh right.sh`: passed")
	equal(t, "managers", len(r.calls(manager)), 2)
}

func TestLongBranchIsBroughtUpToDate(t *testing.T) {
	r := newRig(t)
	remote := r.committed()
	r.script(
		rule{Role: executor, Contains: "are in conflict: done.txt", Steps: steps{writes("other.txt", "")}, Answer: "I forgot the markers."},
		rule{Role: executor, Round: 4, Steps: steps{writes("done.txt", "theirs\ndone\n")}, Answer: "Both."},
	)
	r.run(exitOK, "--worktree", "--check", doneCheck)
	r.vigil(exitOK, "publish", runID)
	contains(t, r.resume(exitOK, "--base"), "has that base already")

	r.commit("main", "theirs.txt", "theirs\n")
	contains(t, r.report(), "1 commit behind main", "It still merges")
	r.resume(exitOK, "--base")
	r.played(manager, executor, auditor, reporter, auditor, reporter)
	lacks(t, r.report()+r.vigil(exitOK, "diff", runID)+r.vigil(exitOK, "diff", runID, "--checkpoint", "1"), "behind", "theirs.txt")
	equal(t, "what the branch adds", r.git("diff", "--name-only", "main", ownBranch)+r.git("rev-list", ownBranch+"..main"), "done.txt\n")
	r.start("restore", runID, "--checkpoint", "1").refuses("before run", "newer base")

	r.commit("main", "done.txt", "theirs\n")
	plan := r.vigil(exitOK, "publish", runID, "--dry-run")
	contains(t, plan, "1 commit behind main", "no longer merges", "done.txt")
	lacks(t, plan, "theirs.txt")
	contains(t, r.vigil(exitOK, "resume", runID, "--base", "main", "--no-wait"), "conflict markers are left in done.txt")
	r.vigil(exitOK, "publish", runID)
	equal(t, "the file", r.git("--git-dir="+remote, "show", ownBranch+":done.txt"), "theirs\ndone\n")
	lacks(t, r.published(remote), "<<<<<<<")
}

func TestLongUsersOwnCommitsAreTakenIn(t *testing.T) {
	r := newRig(t)
	remote := r.committed()
	r.script(rule{Role: executor, Round: 3, Steps: steps{r.untilReleased(), writes("more.txt", "")}, Answer: "More."})
	r.run(exitOK, "--worktree")
	r.commit(ownBranch, "mine.txt", "mine\n")
	contains(t, r.vigil(exitOK, "publish", runID), "Your own commits on "+ownBranch+" (1) are pushed too")
	contains(t, r.published(remote), "+mine")

	mine := r.git("rev-parse", ownBranch)
	r.resume(exitOK)
	equal(t, "the branch", r.git("rev-parse", ownBranch), mine)
	contains(t, r.lastPrompt(auditor), "+mine")

	// One that comes while the run is at work is merged with that work.
	run := r.start("resume", runID, "Do more.")
	r.call(executor, 2)
	r.commit(ownBranch, "late.txt", "late\n")
	r.release()
	run.exits(exitOK)
	equal(t, "the branch", r.git("diff", "--name-only", "main", ownBranch), "done.txt\nlate.txt\nmine.txt\nmore.txt\n")
	contains(t, r.lastPrompt(auditor), "+late")
	r.vigil(exitOK, "publish", runID)
}

func TestLongBranchThatTheUserRebasedAndAmendedIsTakenAsItIs(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.run(exitOK, "--worktree")
	r.commit("main", "theirs.txt", "theirs\n")
	r.git("rebase", "-q", "main", ownBranch)
	r.write("done.txt", "better\n")
	r.git("commit", "-qam", "Mine", "--amend")
	r.git("checkout", "-q", "main")
	mine := r.git("rev-parse", ownBranch)
	r.start("publish", runID).refuses("commits of yours", "vigil resume")
	r.start("merge", runID).refuses("commits of yours", "vigil resume")
	r.start("run", "--base", runID, task).refuses("commits of yours", "vigil resume")
	lacks(t, r.report(), "behind")

	r.resume(exitOK)
	equal(t, "the branch", r.git("rev-parse", ownBranch), mine)
	contains(t, r.vigil(exitOK, "diff", runID), "+better")
	lacks(t, r.vigil(exitOK, "diff", runID)+r.vigil(exitOK, "publish", runID), "theirs.txt")
	lacks(t, r.vigil(exitOK, "status", runID), "To publish")
}
