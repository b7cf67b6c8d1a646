//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/model/state"
)

func TestAuditorThatFixesTheWorkIsUndone(t *testing.T) {
	r := newRigWithoutView(t)
	r.write("notes.txt", "mine\n")
	r.script(
		rule{Role: executor, Answer: "Nothing needed doing."},
		rule{Role: auditor, Times: 1, Steps: steps{{Shell: "echo by the auditor > done.txt; echo > notes.txt"}}, Answer: verdict("pass", "met")},
	)
	contains(t, r.run(exitUnproven, "--max-rounds", "1"), "guard: the workspace changed", "done.txt")
	s := r.is("incomplete")
	equal(t, "R1", s.Requirements[0].Status, "unmet")
	contains(t, toJSON(s.Caveats), "kept as checkpoint 1")
	files, aside := r.filesAndSetAside()
	equal(t, "the workspace", toJSON(files), `{"notes.txt":"mine\n"}`)
	equal(t, "what was set aside", toJSON(aside), `{"done.txt":"by the auditor\n","notes.txt":"\n"}`)
	equal(t, "the kept file", r.stored(r.observe(nil).Guard.Tampering[0].Kept, "done.txt"), "by the auditor\n")
	r.played(manager, executor, auditor, auditor)
}

func TestEditAfterTheAuditNeedsNewProof(t *testing.T) {
	t.Parallel()
	t.Run("by the reporter", func(t *testing.T) {
		r := newRig(t)
		// No hook holds back a plain command, though a sandbox does.
		r.addAgent("plain", "command", rule{Steps: steps{writes("late.txt", "late\n")}, Answer: report})
		r.run(exitOK, "--reporter-agent", "plain")
		equal(t, "the last audit saw the file", strings.Contains(r.lastPrompt(auditor), "+late"), r.exists("late.txt"))
	})
	t.Run("by a person", func(t *testing.T) {
		r := newRig(t)
		r.script(rule{Role: reporter, Steps: steps{r.untilReleased()}, Answer: report})
		run := r.startRun("--no-wait")
		r.call(reporter, 1)
		r.write("late.txt", "late\n")
		r.release()
		run.exits(exitOK)
		contains(t, r.lastPrompt(auditor), "+late")
	})
}

func TestCheckThatEditsTheTreeIsRunOnceMore(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		check string
		code  int
	}{
		"a formatter":              {"test ! -f done.txt || echo tidied > done.txt", exitOK},
		"one that never settles":   {"test ! -f done.txt || echo tidied >> done.txt", exitOK},
		"one that breaks the work": {"test ! -f done.txt || { ! grep -q tidied done.txt && echo tidied > done.txt; }", exitUnproven},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.run(c.code, "--max-rounds", "1", "--check", c.check)
			equal(t, "runs of the check, with the baseline", len(events[state.Checked](r)), 3)
			if c.code == exitOK {
				contains(t, r.lastPrompt(auditor), "+tidied")
			} else {
				r.played(manager, executor)
			}
			equal(t, "the checkpoint", r.stored(r.observe(nil).Checkpoints.Current, "done.txt"), r.read("done.txt"))
		})
	}
}

func TestUsersRepositoryIsNeverTouched(t *testing.T) {
	r := newRigWithoutView(t)
	r.git("init", "--quiet")
	r.write("notes.txt", "committed\n")
	r.git("add", ".")
	r.git("commit", "--quiet", "--message=Start")
	r.write("notes.txt", "stashed\n")
	r.git("stash", "--quiet")
	r.write("notes.txt", "uncommitted\r\n")
	r.script(r.heldExecutor(), rule{Role: auditor, Times: 1, Steps: steps{{Shell: "echo > notes.txt"}}, Answer: verdict("pass", "met")})
	run := r.startRun("--no-wait")
	r.call(executor, 1)
	r.write("staged.txt", "staged\n")
	r.git("add", "staged.txt")
	before := toJSON(r.files(r.path(".git")))

	r.release()
	contains(t, run.exits(exitOK), "guard: the workspace changed")
	equal(t, ".git is unchanged", toJSON(r.files(r.path(".git"))) == before, true)
	equal(t, "the status", r.git("status", "--porcelain"), " M notes.txt\nA  staged.txt\n?? done.txt\n")
	equal(t, "the file that was put back", r.read("notes.txt"), "uncommitted\r\n")
}

func TestEmptyingTheWorkspaceLosesNoState(t *testing.T) {
	r := newRig(t)
	r.git("init", "--quiet")
	r.write("notes.txt", "never committed\n")
	r.write(".vigil/config.toml", "[run]\nchecks = ['"+doneCheck+"']\n")
	r.script(r.heldExecutor())
	run := r.startRun("--no-wait")
	r.call(executor, 1)
	for _, name := range []string{".git", ".vigil", "notes.txt"} {
		must(t, os.RemoveAll(r.path(name)))
	}
	r.release()
	contains(t, run.exits(exitOK), "check passed: "+doneCheck)
	equal(t, "checkpoint 0", r.stored(r.observe(nil).Checkpoints.Origin, "notes.txt"), "never committed\n")
}

func TestWorkspaceThatVanishesFailsTheRunUntilItIsBack(t *testing.T) {
	r := newRig(t)
	r.script(r.heldExecutor())
	run := r.startRun("--no-wait")
	r.call(executor, 1)
	must(t, os.Rename(r.workspace, r.workspace+"-moved"))
	r.vigilElsewhere("stop", runID)
	contains(t, run.exits(exitFailed), "is gone")

	must(t, os.Rename(r.workspace+"-moved", r.workspace))
	r.is("failed")
	r.release()
	r.resume(exitOK)
}

func (r *rig) vigilElsewhere(args ...string) {
	r.t.Helper()
	c := r.prepare(args...)
	c.Dir = r.home
	c.begin().exits(exitOK)
}

func TestIgnoredFilesAreOutsideTheGuard(t *testing.T) {
	r := newRigWithoutView(t)
	r.write(".gitignore", "build/\n")
	r.script(rule{Role: auditor, Steps: steps{r.runs("mkdir build __pycache__; printf x | tee build/out.o __pycache__/a.pyc")}, Answer: verdict("pass", "met")})
	r.run(exitOK)
	r.played(manager, executor, auditor, reporter)
	equal(t, "the build output", r.read("build/out.o"), "x")
}

func TestFailedScanRepeatsTheAuditAlone(t *testing.T) {
	r := newRig(t)
	git, err := exec.LookPath("git")
	must(t, err)
	wrapper, broken := filepath.Join(r.root, "bin", "git"), filepath.Join(r.side, "broken")
	must(t, os.Remove(wrapper))
	r.write(wrapper, fmt.Sprintf("#!/bin/sh\ntest ! -f '%s' && exec '%s' \"$@\"\n", broken, git))
	r.script(
		rule{Role: auditor, Times: 1, Steps: steps{{AwaitFile: broken}}, Answer: verdict("pass", "met")},
		rule{Role: auditor, Steps: steps{r.untilReleased()}, Answer: verdict("pass", "met")},
	)
	run := r.startRun("--no-wait")
	r.call(auditor, 1)
	r.write("churn.tmp", "storing this takes git")
	r.write(broken, "")
	r.waitFor("a second audit", func() bool { return len(r.calls(auditor)) == 2 || run.hasExited() || len(r.calls(reporter)) > 0 })
	must(t, errors.Join(os.Remove(broken), os.Remove(r.path("churn.tmp"))))
	r.release()
	contains(t, run.exits(exitOK), "could not be compared")
	r.played(manager, executor, auditor, auditor, reporter)
}

func TestGuardAfterACrashTellsAPersonFromTheAuditor(t *testing.T) {
	t.Parallel()
	for _, editor := range []string{"auditor", "person"} {
		t.Run(editor, func(t *testing.T) {
			r := newRigWithoutView(t)
			first := rule{Role: auditor, Times: 1, Fault: fault(fakecli.Hang)}
			if editor == "auditor" {
				first.Steps = steps{{Shell: "echo > edit.txt"}}
			}
			r.script(first)
			r.run(exitOK, "--detach")
			r.call(auditor, 1)
			if editor == "auditor" {
				r.waitForFile("edit.txt")
			}
			r.crash()
			if editor == "person" {
				r.write("edit.txt", "next morning\n")
				morning := time.Now().Add(time.Hour)
				must(t, os.Chtimes(r.path("edit.txt"), morning, morning))
			}
			r.resume(exitOK)
			equal(t, "the edit stands", r.exists("edit.txt"), editor == "person")
			equal(t, "the edit was audited", strings.Contains(r.lastPrompt(auditor), "+next morning"), editor == "person")
		})
	}
}

func TestEditWhileStoppedIsKept(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: auditor, Times: 1, Fault: fault(fakecli.Hang)})
	r.run(exitOK, "--detach")
	r.call(auditor, 1)
	r.vigil(exitOK, "stop", runID)
	r.write("done.txt", "by hand\n")
	r.resume(exitOK)
	equal(t, "the file", r.read("done.txt"), "by hand\n")
	contains(t, r.lastPrompt(auditor), "+by hand")
}

func TestOneRunHoldsAWorkspace(t *testing.T) {
	r := newRig(t)
	r.script(r.heldExecutor())
	first := r.startRun("--no-wait")
	r.call(executor, 1)
	link := filepath.Join(r.root, "link")
	must(t, os.Symlink(r.workspace, link))
	for _, dir := range []string{r.workspace, link, r.mkdir("workspace/inner")} {
		r.start("run", "--workspace", dir, "Something else.").refuses("run " + runID + " is working")
	}
	equal(t, "runs", len(r.list()), 1)
	r.release()
	first.exits(exitOK)
	r.vigil(exitOK, "run", "--no-wait", "Something else.")
}

func TestRunsStartedTogetherGetOneWorkspaceBetweenThem(t *testing.T) {
	r := newRig(t)
	r.script(r.heldExecutor())
	var runs []*command
	for range 4 {
		runs = append(runs, r.start("run", "--detach", task))
	}
	var codes []int
	for _, run := range runs {
		codes = append(codes, run.code())
	}
	equal(t, "the exit codes", toJSON(slices.Sorted(slices.Values(codes))), "[0,2,2,2]")
	r.release()
	contains(t, r.vigil(exitOK, "logs", "-f", r.list()[0].ID), "completed")
}
