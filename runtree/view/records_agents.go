package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

func episodeStarted(e state.EpisodeStarted, s *state.State) Entry {
	var why string
	switch role, escalated := s.Settings.Roles[e.Role], s.Progress.EscalatedAfter > 0; {
	case escalated && role.EscalatesTo(e.Choice):
		why = ", escalated"
	case e.Choice != role.Lineup(escalated)[0]:
		why = ", as a fallback"
	case s.Episodes.Attempts.Flaw != "":
		why = ", to repair its reply"
	case e.Closing:
		why = ", for a closing audit"
	}
	return newEntry(Plain, "%s started (%s)%s", e.Role, e.Label(), why)
}

func episodeEnded(e state.EpisodeEnded, s *state.State) (entry Entry) {
	switch {
	case e.Cut:
		entry = newEntry(Warning, "%s was cut off", e.Role)
	case e.Failure != nil:
		entry = newEntry(Bad, "%s failed (%s): %s", e.Role, e.Failure.Kind, Brief(e.Failure.Message))
	case e.Flaw != "":
		entry = newEntry(Warning, "the %s's reply could not be read: %s", e.Role, e.Flaw)
	case e.Plan != nil:
		entry = newEntry(Plain, "next, %s: %s", e.Plan.Next, Brief(Intent(e.Plan)))
		for _, requirement := range e.Plan.Requirements {
			entry.add(Plain, "%s: %s", requirement.ID, Brief(requirement.Text))
		}
		for _, step := range e.Plan.Then {
			entry.add(Plain, "then: %s", Brief(step.Task))
		}
		if shortfall := s.Shortfall(); shortfall != "" {
			entry.add(Warning, "%s", shortfall)
		}
	case e.Audit != nil:
		entry = audited(e.Audit, s)
	case e.Role == episode.Executor:
		entry = newEntry(Plain, "the executor claims: %s", Brief(e.Text))
	default:
		entry = newEntry(Faint, "%s finished", e.Role)
	}
	if e.Unasked.Any() {
		entry.add(Warning, "the %s made these calls without asking: %s", e.Role, e.Unasked)
	}
	for _, server := range e.FailedServers {
		entry.add(Warning, "the MCP server %s did not start, so the %s worked without it", server, e.Role)
	}
	spent := s.Spending
	entry.add(Faint, "the %s took %s (run so far: %s, %s)", e.Role, Span(e.Took), Span(spent.Worked), Cost(spent.Usage, spent.Unpriced))
	return entry
}

// Intent is what a plan is for, in the manager's words if it gave any.
func Intent(plan *state.Plan) string {
	if plan.Next == state.Split {
		return "Hand the work to child runs"
	}
	return cmp.Or(plan.Task, plan.Question, plan.Reason, "Put the finished work to the test")
}

func audited(audit *state.Audit, s *state.State) Entry {
	tone, verdict := Good, "passed"
	switch {
	case audit.Integrity != state.Clean:
		tone, verdict = Bad, "is not clean ("+string(audit.Integrity)+")"
	case !audit.Passed:
		tone, verdict = Bad, "failed"
	}
	if !audit.Aligned {
		verdict += ", and the requirements need revision"
	}
	entry := newEntry(tone, "the audit %s: %s", verdict, Brief(audit.Summary))
	for _, requirement := range s.Contract.Requirements {
		if finding := audit.Finding(requirement.ID); finding.Status == state.Unmet || (finding.Status == state.Unknown && !s.MidPlan()) {
			entry.add(Plain, "%s is %s: %s", requirement.ID, finding.Status, Brief(cmp.Or(finding.Evidence, "no evidence was given")))
		}
	}
	for _, concern := range audit.Concerns {
		entry.add(Warning, "concern: %s", Brief(concern))
	}
	return entry
}

func gaveUp(e state.GaveUp) Entry {
	entry := newEntry(Bad, "the %s gave no usable answer: %s", e.Role, Brief(e.Reason))
	switch e.Role {
	case episode.Executor:
		entry.add(Warning, "whatever the executor did is kept, and is audited as it stands")
	case episode.Reporter:
		entry.add(Warning, "the closing reply is written from the ledger instead")
	default:
		entry.Routine = true // The end of the round says the same.
	}
	return entry
}

func toolDecided(e state.ToolDecided) Entry {
	if e.Decision != settings.Deny {
		return routine("%s (%s): %s", e.Decision, e.Reason, Brief(e.Call))
	}
	entry := newEntry(Warning, "denied (%s): %s", e.Reason, Brief(e.Call))
	entry.add(Warning, "%s", e.Detail)
	return entry
}

func hooksFired(e state.HooksFired) Entry {
	entry := routine("the %s hooks passed", e.Event)
	var said []string
	for _, hook := range e.Firings {
		if hook.Status != state.HookPassed {
			said = append(said, fmt.Sprintf("%s hook %s: %s", e.Event, hook.Status, Brief(hook.Reason)))
		}
		if hook.Message != "" {
			said = append(said, fmt.Sprintf("%s hook: %s", e.Event, hook.Message))
		}
		if hook.Output != "" {
			entry.add(Faint, "%s hook: %s", e.Event, Brief(hook.Output))
		}
	}
	if _, blocked := state.Blocking(e.Firings); blocked && e.Event == settings.StopHook && e.Objection == "" {
		entry.add(Warning, "the run ends all the same: a hook cannot override a stop or a spent budget, or object more than 3 times")
	}
	if said != nil {
		entry.Line = Line{Warning, strings.Join(said, "\n")}
	}
	entry.Routine = said == nil && entry.Details == nil
	return entry
}
