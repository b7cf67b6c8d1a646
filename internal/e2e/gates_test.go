//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func TestQuestionIsAnsweredWithOrWithoutAWorker(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"waiting": nil, "gone": {"--no-wait"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(rule{Role: manager, Round: 1, Answer: planToAsk})
			run := r.startRun(flags...)
			if flags != nil {
				contains(t, run.exits(exitUnproven), "Which colour?", "vigil answer "+runID)
			}
			s := r.reachesGate("question")
			equal(t, "the question", s.Gate.Message, "Which colour?")
			equal(t, "it is said to go on by itself", strings.Contains(r.vigil(exitOK, "status", runID), "by itself"), flags == nil)
			equal(t, "there is a worker", s.WorkerPID != 0, flags == nil)
			r.start("answer", runID).refuses("needs an answer")
			r.start("answer", runID, "--gate", "g9", "teal").refuses("g9 is not open")
			r.start("answer", runID, "3").refuses("no choice 3", "1 to 2")

			r.vigil(exitOK, "answer", runID, "--gate", s.Gate.ID, "2")
			r.reaches("completed")
			for _, role := range []string{manager, executor, auditor, reporter} {
				contains(t, r.lastPrompt(role), "Which colour?", "<instruction>\namber")
			}
			r.start("answer", runID, "teal").refuses("no gate is open")
		})
	}
}

func TestDeniedGateStopsTheRun(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"waiting": nil, "gone": {"--no-wait"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.script(rule{Role: manager, Round: 1, Answer: `{` + oneRequirement + `, "next": "blocked", "reason": "The database is down."}`})
			run := r.startRun(flags...)
			if flags != nil {
				run.exits(exitUnproven)
			}
			equal(t, "the reason", r.reachesGate("blocked").Gate.Message, "The database is down.")
			r.vigil(exitOK, "answer", runID, "--deny")
			equal(t, "the gate", r.is("stopped").Gate.ID, "")
			run.exits(exitUnproven)
			r.resume(exitOK)
		})
	}
}

func TestUnansweredQuestionBecomesAReportedAssumption(t *testing.T) {
	r := newRig(t)
	r.set("run.question_timeout", "100ms")
	r.script(
		rule{Role: manager, Round: 1, Answer: planToAsk},
		rule{Role: manager, Contains: "did not answer", Answer: `{"next": "execute", "task": "Write it.", "assumption": "teal, as it is now"}`},
	)
	run := r.startRun()
	run.exits(exitOK)
	contains(t, run.stdout.String(), "Which colour?", "teal, as it is now")
	contains(t, toJSON(r.status().Caveats), "teal, as it is now")
}

func TestStallNamesWhatCanBeWaived(t *testing.T) {
	r := newRig(t)
	r.script(
		rule{Role: manager, Answer: `{"next": "execute", "task": "Try again.", "requirements": [
			{"id": "R1", "text": "done.txt exists"}, {"id": "R2", "text": "It looks right on a phone"}]}`},
		rule{Role: auditor, Lacks: "is waived", Answer: verdict("fail", "met", "unknown")},
	)
	r.run(exitUnproven)
	s := r.reachesGate("stall")
	equal(t, "the round", s.Round, 4)
	contains(t, s.Gate.Message, "Nobody could verify R2: It looks right on a phone")
	lacks(t, r.call(manager, 3).Prompt, "Change course")
	contains(t, r.call(manager, 4).Prompt, "Change course")

	contains(t, r.vigil(exitOK, "status", runID), "waive ID")
	r.start("answer", runID, "waive R1, R2").refuses("every requirement")
	r.vigil(exitOK, "answer", runID, "waive", "R2")
	s = r.reaches("completed")
	equal(t, "requirements", len(s.Requirements), 1)
	contains(t, toJSON(s.Caveats), "R2 was waived")
}

func TestConfirmGateHoldsAProvenRun(t *testing.T) {
	r := newRig(t)
	r.set("run.confirm_completion", true)
	r.run(exitUnproven)
	r.reachesGate("confirm")
	r.resume(exitUnproven)
	r.reachesGate("confirm")
	r.start("answer", runID, "no, also add a test").refuses("vigil tell")
	r.vigil(exitOK, "answer", runID, "Yes.")
	r.reaches("completed")
	r.played(manager, executor, auditor, reporter)
}

func TestChangesAtTheConfirmGateNeedNewProof(t *testing.T) {
	r := newRig(t)
	r.set("run.confirm_completion", true)
	r.startRun("--detach").exits(exitOK)
	r.reachesGate("confirm")
	r.vigil(exitOK, "tell", runID, "Check it once more.")
	equal(t, "the gate", r.reachesGate("confirm").Gate.ID, "g2")
	contains(t, r.lastPrompt(auditor), "Check it once more.")

	r.write("done.txt", "changed while reviewing\n")
	r.vigil(exitOK, "answer", runID)
	r.reaches("completed")
	contains(t, r.lastPrompt(auditor), "changed while reviewing")
}
