package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

func (v data) split() (earlier, recent []state.Round) {
	at := max(len(v.Progress.History)-core.RecentRounds, 0)
	return v.Progress.History[:at], v.Progress.History[at:]
}

// Tried is one line for each older round, so that nothing is tried twice unawares.
func (v data) Tried() string {
	if v.room.tried == 0 {
		return ""
	}
	earlier, _ := v.split()
	var lines []string
	for _, round := range earlier {
		lines = append(lines, fmt.Sprintf("- Round %d, %s: %s", round.N, v.outcome(round), clip.Line(intent(round), 110)))
	}
	return newest(lines, v.room.tried)
}

// RecentRounds shows the newest audits, and what the executor claimed of a step that was not accepted.
func (v data) RecentRounds() string {
	_, recent := v.split()
	var blocks []string
	for i, round := range recent {
		room := v.room.recent / 3
		if i == len(recent)-1 {
			room *= 2
		}
		blocks = append(blocks, clip.Middle(v.account(round, room), room))
	}
	return strings.Join(blocks, "\n\n")
}

func (v data) account(round state.Round, room int) string {
	lines := []string{fmt.Sprintf("Round %d, %s: %s", round.N, v.outcome(round), clip.Line(intent(round), room/5))}
	switch {
	case round.Problem != "":
		lines = append(lines, "No verdict, because "+clip.Line(round.Problem, room/6))
	case round.Rejected != "":
		lines = append(lines, "No audit, because "+clip.Line(round.Rejected, room/6))
	case round.Failure != nil:
		lines = append(lines, fmt.Sprintf("The executor did not finish (%s): %s", round.Failure.Kind, clip.Line(round.Failure.Message, room/6)))
	}
	if len(round.Denied) > 0 {
		lines = append(lines, "Denied by the operator's policy, so plan without them: "+clip.Line(strings.Join(round.Denied, "; "), room/6))
	}
	if round.Claim != "" && !round.Kept() {
		share := map[bool]int{true: 2, false: 4}[round.Latest() == nil]
		lines = append(lines, "The executor's report, which is only a claim:", quote("claim", clip.Middle(round.Claim, room/share)))
	}
	if audit := round.Latest(); audit != nil {
		if audit.Integrity != state.Clean {
			lines = append(lines, fmt.Sprintf("Integrity: %s. So none of its verdicts is entered under Requirements.", audit.Integrity))
		}
		if !audit.Aligned {
			lines = append(lines, "The auditor says that the requirements need revision. The run cannot complete until they have it.")
		}
		summary := audit.Summary
		for _, concern := range audit.Concerns {
			summary += "\nA concern: " + concern
		}
		// The ledger takes nothing from an unclean audit, so its evidence shows only here.
		for _, finding := range audit.Findings {
			if audit.Integrity != state.Clean && finding.Status != state.Met {
				summary += fmt.Sprintf("\n%s is %s: %s", finding.ID, finding.Status, finding.Evidence)
			}
		}
		lines = append(lines, quote("audit", clip.Middle(summary, room-len(strings.Join(lines, "\n"))-24)))
	}
	return strings.Join(lines, "\n")
}

func intent(round state.Round) string {
	switch plan := round.Plan; {
	case plan == nil:
		return "no plan was made"
	case plan.Next == state.Ask:
		return plan.Question
	case plan.Next == state.Blocked:
		return plan.Reason
	case plan.Next == state.Split:
		return "the work went to child runs"
	case plan.Next == state.Done:
		return "the manager said done"
	default:
		return plan.Task
	}
}

func (v data) outcome(round state.Round) string {
	if at := slices.IndexFunc(v.Accepted.Reverted, func(a state.Attempt) bool { return a.Round == round.N }); at >= 0 {
		return verdict(round) + ", and was reverted"
	}
	return verdict(round)
}

func verdict(round state.Round) string {
	audit := round.Latest()
	switch {
	case round.Gated:
		return "put to the operator"
	case round.Divided && audit == nil:
		return map[bool]string{true: "work landed", false: "nothing landed"}[round.Landed]
	case round.Broke != nil:
		return "broke a check"
	case round.Rejected != "":
		return "not kept"
	case audit == nil:
		return "no verdict"
	case audit.Integrity != state.Clean:
		return "audit not clean"
	case !audit.Passed:
		return "failed its audit"
	case len(round.FailedChecks) > 0:
		return "passed its audit, with checks failing"
	}
	return "passed its audit"
}
