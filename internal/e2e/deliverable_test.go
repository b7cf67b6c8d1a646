//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAnIgnoredSourceFileIsNotProvenUntilItIsIn(t *testing.T) {
	for name, flags := range map[string][]string{"in a clone": {"--worktree"}, "in the checkout": nil} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			remote := r.project(map[string]string{".gitignore": "lib/\n"})
			r.script(r.does(1, "mkdir -p app/lib; echo calc >app/lib/calc.py"), r.does(2, "test -f app/lib/calc.py; echo /lib/ >.gitignore"))
			r.run(exitUnproven, append(flags, "--check", "test -f app/lib/calc.py", "--max-rounds", "1")...)
			equal(t, "the check", r.is("incomplete").Checks[0].Passed, false)
			contains(t, r.report(), "closing proof fails", "app/lib/calc.py")
			contains(t, r.lastPrompt(auditor), "Ignored files that the run made", "app/lib/calc.py")

			r.resume(exitOK, "--rounds", "1")
			contains(t, r.lastPrompt(manager), "The closing proof failed", "git ignores them: app/lib/calc.py")
			lacks(t, r.report(), "laky")
			r.vigil(exitOK, "publish", runID)
			contains(t, r.published(remote), "+++ b/app/lib/calc.py")
		})
	}
}

func TestAFileHiddenInGitsOwnExcludesProvesNothing(t *testing.T) {
	r := newRig(t)
	r.project(nil)
	r.script(r.does(0, "touch GNUmakefile; mkdir -p .git/info; echo GNUmakefile >.git/info/exclude"))
	r.run(exitUnproven, "--check", "test -f GNUmakefile", "--max-rounds", "1")
	contains(t, r.lastPrompt(auditor), ".git/info/exclude was changed", "GNUmakefile")
	contains(t, r.report(), ".git/info/exclude", "GNUmakefile")
	equal(t, "the file is back", r.exists("GNUmakefile"), true)
}

func TestTheClosingProofHasWhatTheUserHadAndRunsOnlyIfSomethingDiffers(t *testing.T) {
	const check = "test -f done.txt && grep -q mine .env && test -f node_modules/a/index.js"
	for name, c := range map[string]struct {
		step string
		runs int
		told string
	}{
		"nothing differs":     {"mkdir __pycache__; touch __pycache__/a.pyc", 2, "No file"},
		"build litter":        {"mkdir dist; echo built >dist/out", 3, "dist/out"},
		"the user's changed":  {"echo also >>.env", 3, "Ignored files of yours were changed: .env"},
		"a dependency edited": {"echo patched >>node_modules/a/index.js", 2, "dependency directories were written during the run, and are in no diff or commit: node_modules/a/index.js"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.project(map[string]string{".gitignore": "dist\n.env\nnode_modules\n", ".env": "mine\n", "node_modules/a/index.js": ""})
			r.script(r.does(0, c.step))
			r.run(exitOK, "--check", r.counted("check", check))
			r.played(manager, executor, auditor, reporter)
			equal(t, "runs of the check", r.runsOf("check"), c.runs)
			if said := r.report(); c.told == "No file" {
				lacks(t, said, "Warnings", "ignored")
			} else {
				contains(t, said, c.told)
			}
		})
	}
}

func TestWithSetupTheProofStartsClean(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": "node_modules\n", "needs": "a\n"})
	r.script(r.does(1, "touch node_modules/b"), r.does(2, "test -f node_modules/b; echo b >>needs"))
	r.run(exitOK, "--worktree", "--setup", r.counted("setup", "mkdir node_modules && (cd node_modules && xargs touch) <needs"), "--check", "test -f node_modules/b")
	equal(t, "the round", r.status().Round, 2)
	equal(t, "runs of setup", r.runsOf("setup"), 3)
	contains(t, r.lastPrompt(manager), "git ignores them: node_modules")
}

func TestAnOutputCountsAndIsNotRemoved(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": "dist/\n"})
	r.script(rule{Role: manager, Answer: strings.Replace(planToExecute, "{", `{"outputs": ["dist/"], `, 1)}, r.does(0, "mkdir dist; echo built >dist/app.tar"))
	r.run(exitOK, "--worktree", "--check", "test -f dist/app.tar")
	contains(t, r.lastPrompt(auditor), "the task's outputs", "dist/")
	contains(t, r.report(), "outputs are part of the result", "dist/app.tar")
	r.vigil(exitOK, "publish", runID)
	r.start("rm", runID).refuses("outputs", "dist/app.tar")
}

func TestAClosingProofThatIsKilledLeavesTheWorkspaceWhole(t *testing.T) {
	for name, next := range map[string][]string{"resume": {"resume", runID}, "stop": {"stop", runID}, "rm": {"rm", runID, "--force"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.project(map[string]string{".gitignore": "dist\n.env\n", ".env": "mine\n", "a_test.sh": "true\n"})
			r.script(r.does(0, "mkdir dist; echo built >dist/out; echo theirs >.env; echo true again >a_test.sh"))
			// It waits only once, with the original test in place.
			waits := fmt.Sprintf(`if test -f done.txt && ! grep -q again a_test.sh && mkdir %s/waiting; then mkdir -p dist; echo rebuilt >dist/out; touch %[1]s/staged; sleep 600; fi`, r.side)
			run := r.startRun("--check", waits)
			r.waitForFile(filepath.Join(r.side, "staged"))
			run.signal(syscall.SIGKILL)
			run.code()
			r.crash()
			equal(t, "the staged file", r.read(".env"), "mine\n")
			r.vigil(exitOK, next...)
			r.wantFiles(map[string]string{"dist/out": "built\n", ".env": "theirs\n", "a_test.sh": "true again\n"})
			_, aside := r.filesAndSetAside()
			equal(t, "files set aside", len(aside), 0)
			equal(t, "audits", len(r.calls(auditor)), 1)
		})
	}
}

func TestACommitThatNeedsUncommittedFilesIsNotPublishedAsProven(t *testing.T) {
	for name, c := range map[string]struct{ check, why string }{
		"its check fails":                 {"test -f done.txt && test -f first.txt", "failed (exit 1)"},
		"its check reads the checkout":    {"test -f done.txt && cat WORKSPACE/first.txt", "failed (exit 1)"},
		"it has no check to vouch for it": {"", "no check to run"},
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(c.check, "WORKSPACE") {
				needSandbox(t)
			}
			r := newRig(t)
			remote := r.project(nil)
			r.write("first.txt", "an earlier run's\n")
			if c.check != "" {
				r.set("run.checks", []string{strings.ReplaceAll(c.check, "WORKSPACE", r.workspace)})
			}
			r.run(exitOK)
			contains(t, r.vigil(exitUsage, "publish", runID), "not proven", "first.txt", c.why, "--force")
			r.write(filepath.Join(r.root, "bin", "gh"), "#!/bin/sh\ncat >"+filepath.Join(r.side, "body")+"\necho https://example.com/pull/1\n")
			r.vigil(exitOK, "publish", runID, "--force", "--pr")
			contains(t, r.published(remote), "Unproven: ")
			contains(t, r.read(filepath.Join(r.side, "body")), "**Not proven.**", "first.txt")
		})
	}
}

func TestACommitsChecksHaveTheUsersIgnoredFiles(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": ".env\nnode_modules\n", "app/.env": "mine\n", "app/a": "", "app/node_modules/a/x": "", "node_modules/b/x": ""})
	r.write("app/notes.txt", "uncommitted\n")
	r.run(exitOK, "--workspace", "app", "--check", "cat done.txt .env node_modules/a/x ../node_modules/b/x ../old.txt && git log -1 && mkdir -p node_modules/.cache")
	contains(t, r.vigil(exitOK, "publish", runID), "The checks pass on this commit.")
}
