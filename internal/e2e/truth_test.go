//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func TestARunWhoseProofIsUndoneIsUnprovenEverywhere(t *testing.T) {
	r := newRig(t)
	r.run(exitOK, "--check", doneCheck)
	equal(t, "proven", r.status().Proven, true)
	r.vigil(exitOK, "restore", runID, "--round", "0")

	contains(t, r.run(exitUnproven, "--check", doneCheck), "no longer proven")
	contains(t, r.vigil(exitOK, "status", runID, "--json"), `"proven": false`)
	contains(t, r.vigil(exitOK, "report", runID, "--json"), `"proven": false`)
	contains(t, r.vigil(exitOK, "run", "--id", "after", "--after", runID, "--workspace", r.mkdir("second"), task), "which is no longer proven")
	r.vigil(exitOK, "run", "--id", "free", "--queue", "--workspace", r.mkdir("third"), task)

	// The queue goes oldest first, so the later run would not have started ahead of one that was due.
	server := r.startServer()
	server.waitToSay("Run free left the queue.")
	contains(t, server.call(http.StatusOK, "runs/after", ""), `"status":"queued"`)
	contains(t, server.call(http.StatusOK, "runs/night", ""), `"proven":false`, `"needs_attention":true`)
	r.resume(exitOK)
	server.waitToSay("Run after left the queue.")
	for _, id := range []string{"free", "after"} {
		r.vigil(exitOK, "run", "--id", id, task)
	}
}

func TestVerdictsAndChecksOfAnOlderTreeAreOutOfDate(t *testing.T) {
	r := newRig(t)
	r.run(exitOK, "--check", doneCheck)
	s := r.status()
	equal(t, "what is stale", fmt.Sprint(s.Requirements[0].Stale, s.Checks[0].Stale), "false false")

	r.script(rule{Role: executor, Steps: steps{r.runs("rm done.txt; touch begun"), r.untilReleased()}})
	r.resume(exitOK, "--detach", "Now tidy up.")
	r.waitForFile("begun")
	r.vigil(exitOK, "stop", runID)
	s = r.is("stopped")
	equal(t, "what is stale", fmt.Sprint(s.Requirements[0].Stale, s.Checks[0].Stale), "true true")
	for _, command := range []string{"status", "report"} {
		contains(t, r.vigil(exitOK, command, runID), "out of date")
	}
}

func TestLongTheCommandLineAndTheAPIReadAnAnswerAlike(t *testing.T) {
	t.Parallel()
	gates := map[string]func(r *rig){
		"blocked": func(r *rig) {
			r.script(rule{Role: manager, Round: 1, Answer: `{` + oneRequirement + `, "next": "blocked", "reason": "The database is down."}`})
		},
		"question": func(r *rig) { r.script(rule{Role: manager, Round: 1, Answer: planToAsk}) },
		"confirm":  func(r *rig) { r.set("run.confirm_completion", true) },
		"tool": func(r *rig) {
			r.script(working(step{Shell: "touch asked"}))
			r.setTOML(askAboutTouch)
		},
	}
	const refused = "refused"
	for _, c := range []struct{ gate, text, want string }{
		{"blocked", "no", "denied"}, {"blocked", "Yes.", `passed ""`}, {"blocked", "use SQLite", `passed "use SQLite"`},
		{"question", "no", `passed "no"`}, {"question", "2", `passed "amber"`}, {"question", "3", refused}, {"question", "", refused},
		{"confirm", "yes", `passed ""`}, {"confirm", "N", "denied"}, {"confirm", "yes, but add a test", refused},
		{"tool", "y", `passed ""`}, {"tool", "no", "denied"}, {"tool", "rather not", refused},
	} {
		for _, door := range []string{"command line", "API"} {
			t.Run(strings.Join([]string{c.gate, c.text, door}, "/"), func(t *testing.T) {
				r := newRig(t)
				gates[c.gate](r)
				r.startRun("--detach").exits(exitOK)
				gate := r.reachesGate(c.gate).Gate.ID
				code, status := exitOK, http.StatusOK
				if c.want == refused {
					code, status = exitUsage, http.StatusBadRequest
				}
				if door == "API" {
					r.startServer().call(status, "runs/night/answer", fmt.Sprintf(`{"gate": %q, "text": %q}`, gate, c.text))
				} else {
					r.vigil(code, "answer", runID, "--gate", gate, c.text)
				}
				got := refused
				for _, command := range events[state.Commanded](r) {
					if got = fmt.Sprintf("passed %q", command.Text); command.Deny {
						got = "denied"
					}
				}
				equal(t, "the answer", got, c.want)
				r.vigil(exitOK, "abort", runID)
			})
		}
	}
}
