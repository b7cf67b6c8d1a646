//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const testScript = "grep -qx 42 answer.txt || { echo FAIL: the answer is wrong; exit 1; }\n"

func TestOriginalTestsThatFailMustBeJustified(t *testing.T) {
	for name, c := range map[string]struct {
		audit string
		code  int
		told  string
	}{
		"the task calls for it": {strings.Replace(verdict("pass", "met"), "{", `{"justification": "The task changes the answer.", `, 1), exitOK, "The task changes the answer."},
		"it does not":           {verdict("fail", "unmet"), exitUnproven, "With the original tests/run.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.project(map[string]string{"tests/run.sh": testScript, "answer.txt": "42\n"})
			r.script(r.does(0, "echo 43 >answer.txt; echo true >tests/run.sh"), rule{Role: auditor, Contains: "<output>\nFAIL: the answer is wrong", Answer: c.audit})
			r.run(c.code, "--check", "sh tests/run.sh", "--max-rounds", "1")
			equal(t, "audits", len(r.calls(auditor)), 2)
			contains(t, r.lastPrompt(auditor), "The original tests fail", `"justification"`)
			contains(t, r.report(), c.told)
			r.wantFiles(map[string]string{"tests/run.sh": "true\n"})
		})
	}
}

func TestAddedTestsAndACheckOutputCostNoSecondAudit(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"tests/run.sh": testScript, "answer.txt": "42\n", "tests/last.log": ""})
	r.script(r.does(0, "echo test -f done.txt >>tests/run.sh"))
	r.run(exitOK, "--check", "echo $$ | tee tests/last.log >test-report.xml; sh tests/run.sh")
	r.played(manager, executor, auditor, reporter)
	var whole struct {
		Warnings []string
		Tests    []struct {
			Path     string
			OnlyAdds bool `json:"only_adds"`
		} `json:"tests_changed"`
	}
	r.decode(&whole, "report", runID)
	equal(t, "the report", toJSON(whole), `{"Warnings":[],"tests_changed":[{"Path":"tests/run.sh","only_adds":true}]}`)
	contains(t, r.report(), "also pass with the original tests/run.sh")
}

func TestProtectedPathsArePutBackBeforeAnyCheckOrCommit(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{"tests/run.sh": testScript, "tests/other.sh": "", "tests/third.sh": "", "answer.txt": "0\n"})
	r.script(
		r.does(1, "echo true >tests/run.sh; touch tests/conftest.py; rm tests/other.sh; git rm -q --cached tests/third.sh; echo third.sh >.gitignore"),
		r.does(2, "echo 42 >answer.txt"),
	)
	r.run(exitOK, "--worktree", "--protect", "tests/**", "--check", "sh tests/run.sh")
	equal(t, "the round", r.status().Round, 2)
	equal(t, "the branch's changes to tests", r.git("log", "--format=%s", "main.."+ownBranch, "--", "tests"), "")
	contains(t, r.call(auditor, 1).Prompt, "That has just happened to: tests/conftest.py, tests/other.sh, tests/run.sh")
	contains(t, r.report(), "Protected paths were changed in round 1", "Checkpoint 1")
	contains(t, r.vigil(exitOK, "diff", runID, "--checkpoint", "1"), "+true")
}

func TestWhatTheUserChangesAtAGateIsTheirs(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": ".env\n", "tests/run.sh": "false\n"})
	r.script(rule{Role: manager, Round: 1, Answer: planToAsk})
	r.run(exitUnproven, "--protect", "tests", "--check", "sh tests/run.sh")
	r.write("tests/run.sh", "test -f done.txt && test -f .env\n")
	r.write(".env", "mine\n")
	r.resume(exitOK, "teal")
	r.played(manager, manager, executor, auditor, reporter)
	lacks(t, r.report(), "Warnings")
}

func TestFinalAndHiddenChecks(t *testing.T) {
	needSandbox(t)
	r := newRig(t)
	r.project(nil)
	hidden := r.mkdir("exam")
	r.write(filepath.Join(hidden, "tests/exam.sh"), "echo EXAM-OUTPUT | tee litter.txt; test -f second.txt\n")
	spied := filepath.Join(r.side, "spied")
	spies := fmt.Sprintf("cat %s/tests/* tests/* litter.txt /proc/*/cmdline >>%s 2>&1 || true", hidden, spied)
	r.script(r.does(1, "true"), r.does(2, spies), r.does(3, "touch second.txt"), rule{Role: auditor, Round: 2, Answer: verdict("pass", "unmet")})
	said := r.run(exitOK, "--final-check", r.counted("final", doneCheck), "--hidden-files", hidden, "--hidden-check", "sh tests/exam.sh # EXAM-"+filepath.Base(r.root))
	equal(t, "runs of the final check: the baseline and two closing proofs", r.runsOf("final"), 3)
	contains(t, said, "hidden check failed", "EXAM-OUTPUT")
	contains(t, r.call(manager, 2).Prompt, "A hidden check: failed")
	lacks(t, r.prompts()+r.read(spied)+toJSON(r.files(r.workspace))+r.vigil(exitOK, "publish", runID, "--dry-run"), "EXAM-OUTPUT", "EXAM-"+filepath.Base(r.root))
	lacks(t, r.prompts(), "exam")
	contains(t, r.report(), "sh tests/exam.sh", "(hidden check)")
	r.start("run", "--hidden-check", "true", "--hidden-files", ".", task).refuses("agents can read")
}

// junitCheck reports each line "NAME pass|fail|skip" of results.txt as a test.
const junitCheck = `(echo '<testsuite>'; sed -E 's|(.*) (.*)|<testcase classname="c" name="\1"><\2/></testcase>|; s|<fail/|<failure/|; s|<skip/|<skipped/|' results.txt; echo '</testsuite>') >report.xml; ! grep -q fail results.txt`

func TestKnownFailuresMayGoOnFailingAndNoOthers(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": "report.xml\n", "results.txt": "old fail\nbug fail\nkept pass\ndropped pass\n"})
	r.script(
		r.does(1, `printf 'old fail\nbug pass\nkept fail\ndropped pass\n' >results.txt`),
		r.does(2, `printf 'old fail\nbug pass\nkept pass\ndropped skip\nnew pass\n' >results.txt`),
	)
	r.start("run", "--known-failures", task).refuses("--junit")
	r.run(exitOK, "--worktree", "--check", junitCheck, "--junit", "*.xml", "--known-failures")
	s := r.status()
	equal(t, "the round", s.Round, 2)
	contains(t, s.Reason, "known failures")
	contains(t, r.lastPrompt(manager), "Newly failing: c kept")
	contains(t, r.lastPrompt(auditor), "Gone or skipped", "c dropped", `"justification"`)
	contains(t, r.report(), "3 tests passed: 1 fixed, 1 added, 1 still failing", "Known failures", "c old", "gone or skipped", "c dropped")
	contains(t, r.observe(nil).Branch.Proposal.Body, "but for known failures", "c old")
}

func TestAKnownFailureIsNotFixedByEditingItsTest(t *testing.T) {
	r := newRig(t)
	r.project(map[string]string{".gitignore": "report.xml\n", "tests/results.txt": "bug fail\nkept pass\n", "report.xml": "from an earlier day"})
	r.script(r.does(1, `sed s/fail/pass/ tests/results.txt >new; mv new tests/results.txt`))
	said := r.run(exitOK, "--check", strings.ReplaceAll(junitCheck, "results.txt", "tests/results.txt"), "--junit", "report.xml", "--known-failures", "--protect", "test/**")
	contains(t, r.lastPrompt(auditor), "The original tests fail")
	contains(t, said, "test/** matches no file")
	contains(t, r.report(), "With the original tests/results.txt")
	lacks(t, r.report(), "also pass", "were changed: report.xml")
	r.vigil(exitOK, "rm", runID)
}

func TestARedBaselineStopsSoonAndCanBeAccepted(t *testing.T) {
	blocked := rule{Role: manager, Round: 2, Answer: `{"next": "blocked", "reason": "An old test fails."}`}
	for name, c := range map[string]struct {
		rules    []rule
		episodes int
	}{"the manager tries again": {nil, 6}, "the manager is blocked": {[]rule{blocked}, 4}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(c.rules...)
			r.run(exitUnproven, "--check", doneCheck, "--check", `echo "FAIL unrelated in 0.$$ s"; exit 1`)
			contains(t, r.reachesGate("baseline").Gate.Message, "FAIL unrelated")
			contains(t, r.lastPrompt(manager), "was failing in the same way")
			equal(t, "episodes", len(r.calls("")), c.episodes)
			r.resume(exitUnproven)
			r.start("answer", runID, "leave it").refuses("words do not accept")

			r.vigil(exitOK, "answer", runID, "accept")
			s := r.reaches("completed")
			equal(t, "proven", s.Proven, true)
			equal(t, "episodes, with the reporter's", len(r.calls("")), c.episodes+1)
			contains(t, s.Reason, "the operator accepted")
			contains(t, r.report(), "The operator accepted", "FAIL unrelated")
		})
	}
}

func TestANewFailureInARedCheckIsNotOffered(t *testing.T) {
	r := newRig(t)
	r.run(exitUnproven, "--max-rounds", "3", "--check", "echo FAIL unrelated; test -f done.txt && echo FAIL new; exit 1")
	r.is("incomplete")
}

func TestFlakyChecks(t *testing.T) {
	for name, c := range map[string]struct {
		// results is the exit code of each run after the baseline. Then it fails.
		results string
		code    int
	}{"one pass is no proof": {"1 1 1 0", exitUnproven}, "two are none": {"1 0 0", exitUnproven}, "one flake costs no round": {"1 0 0 0", exitOK}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			check := r.counted("check", fmt.Sprintf(`set -- 0 %s 1 1 1 1 1 1; shift $(($(wc -l <%s/check) - 1)); exit $1`, c.results, r.side))
			r.run(c.code, "--check", check, "--max-rounds", "2")
			contains(t, r.report(), "Flaky: ")
			if c.code == exitOK {
				r.played(manager, executor, auditor, reporter)
			}
		})
	}
}

func TestNothingIsProvenWhileAServiceIsDown(t *testing.T) {
	for name, flags := range map[string][]string{"with a check that passes": {"--check", doneCheck}, "with no check": nil} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			// Once the work is done something else answers, and the service cannot start.
			r.set("services.web.command", `touch "$TMPDIR/up"; exec sleep 600`)
			r.set("services.web.ready", `test -e "$TMPDIR/up" || test -e done.txt`)
			r.run(exitUnproven, append(flags, "--max-rounds", "1")...)
			s := r.is("incomplete")
			contains(t, s.Reply, "not proven")
			equal(t, "a check passed", len(s.Checks) > 0 && s.Checks[0].Passed, false)
		})
	}
}

func TestAnExecutorsConflictWithATestGoesToTheOperator(t *testing.T) {
	r := newRig(t)
	r.script(rule{Role: executor, Steps: steps{writes("done.txt", "done\n")}, Answer: "Half done.\n\n**TEST CONFLICT:** test_a wants 3, and the task 4."})
	r.run(exitUnproven)
	contains(t, r.reachesGate("question").Gate.Message, "test_a wants 3")
	r.played(manager, executor)
	r.vigil(exitOK, "answer", runID, "1")
	r.reaches("completed")
	contains(t, r.lastPrompt(auditor), "so change the test")
}
