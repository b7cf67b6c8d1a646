//go:build unix

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestIgnoredFilesAndRefsThatTheRunDestroysAreReportedAndRecovered(t *testing.T) {
	r := newRig(t)
	mine := map[string]string{".env": "PRIVATE=mine\n", "data/a/rows.csv": "1,2\n"}
	r.project(map[string]string{".gitignore": ".env\ndata/\n", ".env": mine[".env"], "data/a/rows.csv": mine["data/a/rows.csv"]})
	must(t, os.Chmod(r.path(".env"), 0o600))
	for _, branch := range []string{"feature", "rewound"} {
		r.git("branch", branch, strings.TrimSpace(r.git("commit-tree", "-p", "HEAD", "-m", branch, "HEAD^{tree}")))
	}
	r.write("old.txt", "stashed\n")
	r.git("stash", "-q")
	commits := r.git("rev-parse", "feature", "rewound", "stash")
	r.script(r.does(0, "echo theirs >.env; rm -r data; git branch -qD feature; git branch -qf rewound HEAD; git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now"))
	r.run(exitOK)
	said := r.report()
	contains(t, said, "were changed: .env", "were deleted: data/a/rows.csv", "vigil restore night --ignored", "branch feature was deleted", "rewound was moved", "A stash was dropped")
	lacks(t, r.prompts()+r.vigil(exitOK, "diff", runID), "PRIVATE", "1,2")
	r.start("rm", runID).refuses("only copy", ".env")

	contains(t, r.vigil(exitOK, "restore", runID, "--ignored"), "brought back", "data/a/rows.csv")
	r.wantFiles(mine)
	info, err := os.Stat(r.path(".env"))
	must(t, err)
	equal(t, "the mode of .env", info.Mode(), 0o600)
	equal(t, "still proven", r.status().Proven, true)
	r.start("rm", runID).refuses("commits of yours")

	for _, found := range regexp.MustCompile(`To recover it: (.*)`).FindAllStringSubmatch(said, -1) {
		r.git("-c", "alias.recover=!"+found[1], "recover")
	}
	equal(t, "the recovered commits", r.git("rev-parse", "feature", "rewound-before-vigil", "stash"), commits)
	r.vigil(exitOK, "rm", runID)
}

func TestWhatIsTooLargeToKeepIsNamedAndAskedAbout(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": ".env\ndata/\n", ".env": "mine\n", "data/big": strings.Repeat("x", 2<<20)})
	r.set("run.keep_ignored_mb", 1)
	r.script(rule{Role: executor, Answer: "Done.", Steps: steps{{Shell: "echo new >data/new"}, {Shell: "rm .env"}, {Shell: "rm -r data"}, writes("done.txt", "")}})
	contains(t, r.run(exitOK), "too large", "data/big", "denied (mode-preset:unrecoverable): rm -r data")
	equal(t, "denials", r.observe(nil).Denials.Count, 1)
	r.vigil(exitOK, "restore", runID, "--round", "0")
	r.wantFiles(map[string]string{".env": "mine\n", "data/new": "new\n"})
}

func TestAFileSavedDuringAnAuditStaysInSight(t *testing.T) {
	r := newRigWithoutView(t)
	r.project(nil)
	r.script(rule{Role: auditor, Steps: steps{r.untilReleased()}, Answer: verdict("pass", "met")})
	run := r.startRun("--no-wait")
	r.call(auditor, 1)
	r.write("essay.txt", "an evening's work\n")
	r.release()
	contains(t, run.exits(exitOK), ".vigil-displaced-", "essay.txt")
	r.vigil(exitOK, "prune", "--older-than", "0s")
	_, aside := r.filesAndSetAside()
	equal(t, "the file", aside["essay.txt"], "an evening's work\n")
}

func TestARunThatHasTheOnlyCopyOfUncommittedWorkIsNotPruned(t *testing.T) {
	for step, lost := range map[string]bool{"git reset -q --hard": true, "echo more >>old.txt": false} {
		t.Run(step, func(t *testing.T) {
			r := newRig(t)
			r.project(nil)
			r.write("old.txt", "old\nmy edit\n")
			r.script(r.does(0, step))
			equal(t, "the loss is reported", strings.Contains(r.run(exitOK), "Uncommitted work of yours was overwritten or deleted in: old.txt"), lost)
			equal(t, "the run is kept", strings.Contains(r.vigil(exitOK, "prune", "--older-than", "0s"), "only copy"), lost)
			if lost {
				r.vigil(exitOK, "restore", runID, "--round", "0")
				r.vigil(exitOK, "rm", runID)
			}
			contains(t, r.read("old.txt"), "my edit")
		})
	}
}

func TestASwitchOfBranchStopsTheRun(t *testing.T) {
	for _, role := range []string{manager, executor, auditor} {
		t.Run("under the "+role, func(t *testing.T) {
			r := newRig(t)
			remote := r.project(nil)
			r.git("checkout", "-qb", "other")
			r.write("other.txt", "other\n")
			r.git("add", ".")
			r.git("commit", "-qm", "Other")
			r.git("checkout", "-q", "main")
			held := honestRules[slices.IndexFunc(honestRules, func(honest rule) bool { return honest.Role == role })]
			held.Steps = append(steps{r.untilReleased()}, held.Steps...)
			r.script(held)
			run := r.startRun("--no-wait")
			r.call(role, 1)
			r.git("checkout", "-q", "other")
			r.release()
			run.exits(exitUnproven)
			contains(t, r.reachesGate("branch").Gate.Message, "from main to other")
			equal(t, "the last episode", r.calls("")[len(r.calls(""))-1].Role, role)
			equal(t, "the user's file", r.read("other.txt"), "other\n")
			r.resume(exitUnproven)
			lacks(t, r.vigil(exitOK, "diff", runID), "other.txt")

			r.git("checkout", "-q", "main")
			r.resume(exitOK)
			r.vigil(exitOK, "publish", runID)
			lacks(t, r.published(remote), "other.txt")
		})
	}
}

func TestAnotherBranchCanBeTakenOn(t *testing.T) {
	r := newRig(t)
	r.project(nil)
	r.script(
		rule{Role: executor, Round: 1, Steps: steps{{Shell: "git checkout -qb own"}}, Answer: "Branched."},
		r.does(2, "git checkout -qb unseen"),
	)
	r.run(exitUnproven)
	contains(t, r.reachesGate("branch").Gate.Message, "from own to unseen")
	r.vigil(exitOK, "answer", runID, "2")
	equal(t, "the round", r.reaches("completed").Round, 2)
}

func TestAnIgnoredFileSavedDuringTheClosingProofStaysInSight(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": ".env\nnotes\n", ".env": "A=1\n"})
	r.script(r.does(0, "echo B=2 >>.env; echo theirs >notes; touch done.txt"))
	waits := `test ! -f done.txt || { touch ` + r.side + `/staged; until test -f ` + r.side + `/released; do sleep 0.01; done; }`
	run := r.startRun("--final-check", waits)
	r.waitForFile(r.side + "/staged")
	r.write(".env", "A=1\nMINE=1\n")
	r.write("notes", "mine\n")
	r.release()
	contains(t, run.exits(exitOK), "set aside")
	_, aside := r.filesAndSetAside()
	equal(t, "what was set aside", aside[".env"]+aside["notes"], "A=1\nMINE=1\nmine\n")
	r.wantFiles(map[string]string{".env": "A=1\nB=2\n", "notes": "theirs\n"})
}

func TestSourceInADirectoryNamedLikeACacheIsNeitherProvenNorRemoved(t *testing.T) {
	for _, dir := range []string{"vendor", ".cache"} {
		t.Run(dir, func(t *testing.T) {
			r := newRig(t)
			r.project(map[string]string{".gitignore": dir + "/\n"})
			r.script(rule{Role: executor, Answer: "Done.", Steps: steps{r.runs("mkdir -p src/" + dir + "; touch src/" + dir + "/m.sh")}},
				rule{Role: auditor, Answer: verdict("pass", "met")})
			contains(t, r.run(exitUnproven, "--worktree", "--max-rounds", "1", "--check", "test -f src/"+dir+"/m.sh"), "src/"+dir+"/m.sh")
			r.start("rm", runID).refuses("on no branch", "m.sh")
		})
	}
}
