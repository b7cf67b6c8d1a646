//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

const ownBranch = "vigil/" + runID

// committed makes the workspace a repository with one commit, and returns its bare remote.
func (r *rig) committed() (remote string) {
	remote = filepath.Join(r.home, "remote.git")
	r.write("old.txt", "old\n")
	r.git("init", "-q", "--template=", "-b", "main")
	r.git("add", ".")
	r.git("commit", "-qm", "First")
	r.git("init", "-q", "--template=", "--bare", remote)
	r.write(".git/config", r.read(".git/config")+"[user]\nname = Ada\nemail = ada@example.com\n[remote \"origin\"]\nurl = "+remote+"\n")
	return remote
}

func TestWorktreeRunIsReviewedPublishedAndRemoved(t *testing.T) {
	r := newRig(t)
	remote := r.committed()
	r.write("old.txt", "uncommitted\n")
	clone := filepath.Join(r.state, "work", runID, "tree")
	r.script(
		rule{Role: executor, Times: 1, Answer: "Half.", Steps: steps{r.runs("echo own > own.txt && git add own.txt && git commit -qm 'My own' && rm old.txt")}},
		rule{Role: auditor, Times: 1, Answer: verdict("pass", "unmet")},
	)
	contains(t, r.run(exitFailed, "--worktree", "--setup", "exit 7"), "uncommitted changes in "+r.workspace+" are left behind", "`exit 7` failed")
	contains(t, r.resume(exitOK, "--setup", "echo once >> prepared.txt"), "are in no diff or audit: prepared.txt")

	// A kill loses the record of the last fetch, and then that of the last commit too.
	tip := r.git("rev-parse", ownBranch)
	for _, record := range []string{`"fetched"`, `"committed"`} {
		journal := r.read(r.runFile("journal.jsonl"))
		r.crashAt(journal[:strings.LastIndex(journal, record)])
		r.git("branch", "-f", ownBranch, ownBranch+"~")
		r.resume(exitOK)
		equal(t, "the branch after losing "+record, r.git("rev-parse", ownBranch), tip)
	}

	equal(t, "the commits", r.git("log", "--format=%an: %s", "main.."+ownBranch), "Ada: Write the file\nAda: Write the file\nAda: My own\n")
	seen := r.observe(nil)
	equal(t, "the branch's tree", strings.TrimSpace(r.git("rev-parse", ownBranch+"^{tree}")), seen.Checkpoints.Current.Tree)
	equal(t, "what setup wrote", r.stored(seen.Checkpoints.Origin, "prepared.txt"), "once\n")
	equal(t, "clones", len(events[state.Cloned](r)), 1)
	equal(t, "notes", toJSON(events[state.Noted](r)), "null")
	equal(t, "the checkout", r.git("status", "--porcelain", "-b"), "## main\n M old.txt\n")
	equal(t, "the clone", r.git("-C", clone, "status", "--porcelain", "-b")+r.git("-C", clone, "remote"), "## "+ownBranch+"\n")
	equal(t, "alternates", r.exists(filepath.Join(clone, ".git/objects/info/alternates")), false)

	contains(t, r.vigil(exitOK, "diff", runID), "+own\n", "-old\n", "+done\n")
	second := r.vigil(exitOK, "diff", runID, "--round", "2")
	contains(t, second, "+done\n")
	lacks(t, second, "own.txt")
	r.start("diff", runID, "--round", "3").refuses("no round 3")
	r.start("rm", runID).refuses("unpublished work")

	// The first pull request is opened, but its answer is lost.
	calls := filepath.Join(r.side, "gh")
	r.write(filepath.Join(r.root, "bin", "gh"), "#!/bin/sh\necho \"$*\" >>"+calls+"; cat >>"+calls+"\ntest $2 = list && echo https://example.com/pull/1\n")
	pushed := func() string {
		return r.git("--git-dir="+remote, "for-each-ref", "--format=%(refname:short) %(objectname)")
	}
	contains(t, r.vigil(exitOK, "publish", runID, "--pr", "--dry-run"), remote, "My own", "Open a pull request: Create done.txt")
	equal(t, "the remote after a dry run", pushed(), "")
	contains(t, r.vigil(exitFailed, "publish", runID, "--pr"), "has no pull request")
	contains(t, r.vigil(exitOK, "publish", runID, "--pr"), "https://example.com/pull/1")
	contains(t, r.vigil(exitOK, "publish", runID, "--pr"), "Nothing to do")
	equal(t, "pull requests", strings.Count(r.read(calls), "pr create"), 1)
	contains(t, r.read(calls), "--repo "+remote+" --head "+ownBranch+" --title Create done.txt --body-file - --base main", "Proven by", "R1 (met)")
	equal(t, "the remote", pushed(), ownBranch+" "+r.git("rev-parse", ownBranch))
	contains(t, r.vigil(exitOK, "list", "--json"), `"project": "`+r.workspace+`"`)
	contains(t, r.vigil(exitOK, "status", runID, "--json"), `"project": "`+r.workspace+`"`, `"name": "`+ownBranch, `"pull_request": "https://example.com/pull/1"`)

	contains(t, r.vigil(exitOK, "restore", runID, "--round", "1"), "vigil restore night --checkpoint 2")
	contains(t, r.vigil(exitOK, "report", runID), "no longer proven", "Branch: "+ownBranch+" in "+r.workspace, "pull/1 (out of date)")
	contains(t, r.vigil(exitOK, "list"), "no longer proven")
	r.start("rm", runID).refuses("on no branch")
	r.start("publish", runID).refuses("not proven", "--force")
	r.vigil(exitOK, "publish", runID, "--force")
	equal(t, "the forced commit", r.git("--git-dir="+remote, "log", "-1", "--format=%s", "--name-status", ownBranch), "Unproven: Create done.txt\n\nD\tdone.txt\n")

	must(t, os.Symlink(r.workspace, filepath.Join(clone, "link")))
	contains(t, r.vigil(exitOK, "prune", "--older-than", "0s"), "Kept", "changed after its last checkpoint")
	r.start("prune", "--older-than", "30").refuses("with a unit")
	contains(t, r.vigil(exitOK, "prune", "--older-than", "30d"), "No run is that old")
	contains(t, r.vigil(exitOK, "prune", "--older-than", "0s", "--force"), "Removed run night")
	must(t, os.RemoveAll(filepath.Join(r.state, "serve", "spending"))) // The daily cap outlasts a run.
	equal(t, "what is left", toJSON(r.files(r.state)), `{"workspaces/claim.lock":""}`)
	equal(t, "the checkout", r.read("old.txt"), "uncommitted\n")
}

func TestRemovalKeepsWorkThatExistsNowhereElse(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.run(exitOK, "--worktree")
	clone := filepath.Join(r.state, "work", runID, "tree")
	inClone := func(args ...string) { r.git(append([]string{"-C", clone}, args...)...) }
	tip := strings.TrimSpace(r.git("rev-parse", ownBranch))
	r.git("branch", "-D", ownBranch)
	r.start("rm", runID).refuses("the branch "+ownBranch+" lacks", "git merge "+tip[:12])
	r.git("merge", "-q", tip)

	inClone("checkout", "-qb", "side/line")
	inClone("commit", "-qm", "Mine", "--allow-empty")
	inClone("checkout", "-q", "-")
	r.start("rm", runID).refuses("only in its clone", "on: side/line;")
	r.write(filepath.Join(clone, "done.txt"), "stashed\n")
	inClone("stash", "-q")
	inClone("pack-refs", "--all")
	r.start("rm", runID).refuses("on: side/line, stash;")
	inClone("stash", "drop", "-q")
	r.git("fetch", "-q", clone, "side/line:side")
	contains(t, r.vigil(exitOK, "prune", "--older-than", "0s", "--dry-run"), "Would remove")

	r.write(filepath.Join(clone, "done.txt"), "edited\n")
	r.vigil(exitOK, "restore", runID, "--round", "1")
	r.start("rm", runID).refuses("edits that a restore kept", "--checkpoint 2")
}

func TestRemovalKeepsWhatARestoreSetAside(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.script(rule{Role: executor, Times: 1, Answer: "Done.", Steps: steps{r.runs("git rm -q old.txt && echo old.txt >.gitignore && echo done >done.txt")}})
	r.run(exitOK, "--worktree")
	r.write(filepath.Join(r.state, "work", runID, "tree", "old.txt"), "mine\n")
	r.vigil(exitOK, "restore", runID, "--round", "0")
	r.vigil(exitOK, "publish", runID, "--force")
	r.start("rm", runID).refuses("set aside", ".vigil-displaced-")
}

func TestCheckoutRunIsRestoredAndPublishedWithoutItsConfig(t *testing.T) {
	r := newRig(t)
	remote := r.committed()
	r.write("mine.txt", "mine\n")
	r.script(r.heldExecutor())
	run := r.startRun("--no-wait", "--check", doneCheck)
	r.call(executor, 1)
	equal(t, "the diff so far", r.vigil(exitOK, "diff", runID), "")
	r.start("restore", runID, "--round", "0").refuses("is running")
	r.start("rm", runID, "--force").refuses("is running")
	r.release()
	run.exits(exitOK)

	ran := filepath.Join(r.side, "ran")
	r.write(".git/hooks/pre-push", "#!/bin/sh\ntouch "+ran+"\n")
	r.write(".git/config", strings.Replace(r.read(".git/config"), remote, filepath.Join(r.side, "other.git"), 1))
	contains(t, r.vigil(exitOK, "publish", runID), "left out", "mine.txt", "on no remote (1)", "The checks pass on this commit.")
	equal(t, "the published files", r.git("--git-dir="+remote, "ls-tree", "--name-only", ownBranch), "done.txt\nold.txt\n")
	equal(t, "the hook ran", r.exists(ran), false)

	r.write("late.txt", "late\n")
	contains(t, r.vigil(exitOK, "restore", runID, "--round", "0"), "vigil restore night --checkpoint 2")
	equal(t, "the checkout", r.git("status", "--porcelain"), "?? mine.txt\n")
	r.vigil(exitOK, "restore", runID, "--checkpoint", "2")
	equal(t, "the checkout", r.git("status", "--porcelain"), "?? done.txt\n?? late.txt\n?? mine.txt\n")
}

func TestAFollowUpsPlanLeavesOutWhatWasPushed(t *testing.T) {
	for name, flags := range map[string][]string{"in a clone": {"--worktree"}, "in the checkout": nil} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			remote := r.committed()
			tip := func() string { return r.git("--git-dir="+remote, "rev-parse", ownBranch)[:7] }
			r.run(exitOK, flags...)
			contains(t, r.vigil(exitOK, "publish", runID), "done.txt", "on no remote (1)")
			first := tip()

			r.script(rule{Role: executor, Steps: steps{writes("more.txt", "more\n")}, Answer: "Done."})
			r.resume(exitOK, "Add more.")
			plan := r.vigil(exitOK, "publish", runID, "--dry-run")
			lacks(t, plan, first, "  done.txt", "on no remote")
			r.vigil(exitOK, "publish", runID)
			contains(t, plan, "  "+tip(), "  more.txt")
		})
	}
}

func TestRunsInASubdirectoryShareAStoreUntilOneIsRemoved(t *testing.T) {
	r := newRig(t)
	r.committed()
	r.write("sub/kept.txt", "kept\n")
	r.run(exitOK, "--workspace", r.path("sub"))
	patch := filepath.Join(r.side, "patch")
	r.write(patch, r.vigil(exitOK, "diff", runID))
	r.git("-C", "sub", "apply", "--reverse", patch)
	equal(t, "the run's file is there", r.exists("sub/done.txt"), false)

	r.vigil(exitOK, "run", "--id", "later", "--workspace", r.path("sub"), "--after", runID, "--detach", "more")
	r.start("rm", "later", "--force").refuses("is queued")
	r.script(rule{Role: executor, Steps: steps{writes("done.txt", "only in later\n")}, Answer: "Done."})
	r.vigil(exitOK, "resume", "later", "--no-wait")

	stores, err := filepath.Glob(filepath.Join(r.state, "workspaces/*/store"))
	must(t, err)
	stored := func() string { return r.git("--git-dir="+stores[0], "cat-file", "--batch-all-objects", "--batch") }
	contains(t, stored(), "only in later")
	r.vigil(exitOK, "rm", "later")
	lacks(t, stored(), "only in later")
	equal(t, "the other run's diff", r.vigil(exitOK, "diff", runID), r.read(patch))
}

func TestConsentAtBedtimePushesToAnotherForgeAndGivesALink(t *testing.T) {
	r := newRig(t)
	const url = "https://gitlab.com/acme/shop.git"
	remote := r.committed()
	r.git("remote", "set-url", "origin", url)
	r.git("config", "url."+remote+".pushInsteadOf", url)
	r.start("run", "--issue", "3").refuses("reads only from GitHub")
	contains(t, r.run(exitOK, "--publish"), "To open a pull request: https://gitlab.com/acme/shop/-/merge_requests/new?")
	equal(t, "the branch", r.git("--git-dir="+remote, "show", ownBranch+":done.txt"), "done\n")
	contains(t, r.vigil(exitOK, "publish", runID, "--pr"), "Nothing to do")

	r.start("publish", runID, "--branch", "main").refuses("would merge the work")
	r.start("publish", runID, "--branch", "a b").refuses("takes no branch named")
	r.start("publish", runID, "--follow").refuses("only with GitHub")
	contains(t, r.vigil(exitOK, "publish", runID, "--branch", "fix/done", "--pr"), "as fix/done on", "=fix/done&")
	equal(t, "the named branch", r.git("--git-dir="+remote, "rev-parse", "fix/done"), r.git("rev-parse", ownBranch))
}

func TestRoundsDoNotPileUpPacks(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"app.txt": "app\n"})
	r.script(r.does(1, "echo 1 >a"), r.does(2, "echo 2 >a"), r.does(3, "echo 3 >a"), rule{Role: auditor, Times: 2, Answer: verdict("pass", "unmet")})
	r.run(exitOK, "--worktree")
	equal(t, "the commits", r.git("rev-list", "--count", "main.."+ownBranch), "3\n")
	contains(t, r.git("count-objects", "-v"), "in-pack: 0\n")
	contains(t, r.git("--git-dir="+r.runFile("git"), "count-objects", "-v"), "in-pack: 0\n")
}
