package console

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/harness/job/hooks"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/runtree"
)

func (n *Narrator) record(record runtree.Record) {
	if record.Seq <= n.After {
		if started, ok := record.Event.(runtree.EpisodeStarted); ok {
			n.passedInto = started.N
		} else if _, ok := record.Event.(runtree.EpisodeEnded); ok {
			n.passedInto = 0
		}
		return
	}
	n.at = record.At
	n.tellSteps()
	s := n.reader.State()
	switch e := record.Event.(type) {
	case runtree.WorkerStarted:
		if n.workers++; n.workers > 1 {
			n.say(Warning, "a new worker took over")
		}
	case runtree.Dequeued:
		n.say(Plain, "left the queue")
	case runtree.RoundStarted:
		n.say(Strong, "round %d of %d", e.Round, s.Settings.Budget.Rounds)
	case runtree.RoundEnded:
		if e.Problem != "" {
			n.say(Bad, "round %d failed: %s", s.Round.N, e.Problem)
		}
	case runtree.EpisodeStarted:
		n.episodeStarted(e, s)
	case runtree.EpisodeEnded:
		n.episodeEnded(e, s)
	case runtree.Checkpointed:
		n.checkpointed(e, s)
	case runtree.Checked:
		n.checked(e, s)
	case runtree.GateOpened:
		n.say(Warning, "%s", gateText(&e.Gate, !s.NoWait, n.at, gateAdvice(s.ID, &e.Gate)))
	case runtree.ServicesTended:
		n.sayWords(e.Words())
	case runtree.Screenshot:
		n.sayWords(e.Words())
	case runtree.BranchEvent:
		n.sayWords(e.Words())
	case runtree.HooksFired:
		n.hooksFired(e)
	case runtree.Commanded:
		n.commanded(e)
	case runtree.Ended:
		n.workers = 0
		n.say(StatusTone(e.Status), "%s: %s", e.Status, e.Reason)
	default:
		if text := remark(record, s); text != "" {
			n.say(Warning, "%s", text)
		}
	}
}

// sayWords tells of a record that words itself, unless it has nothing to say.
func (n *Narrator) sayWords(text string, trouble bool) {
	switch {
	case trouble:
		n.say(Warning, "%s", text)
	case text != "":
		n.say(Faint, "%s", text)
	}
}

func remark(record runtree.Record, s *runtree.State) string {
	switch e := record.Event.(type) {
	case runtree.Noted:
		return e.Text
	case runtree.LimitLifted:
		return e.String()
	case runtree.Escalated:
		return e.String()
	case runtree.Deescalated:
		return e.String()
	case runtree.ScanFailed:
		return "the workspace could not be compared, so the audit is repeated: " + e.Error
	case runtree.PutBack:
		if e.Error != "" {
			return "the workspace could not be put back, so the change needs its own proof: " + e.Error
		}
	case runtree.GaveUp:
		switch e.Role {
		case episode.Executor:
			return "whatever the executor did is kept, and is audited as it stands"
		case episode.Reporter:
			return "the closing reply is written from the ledger instead"
		}
	case runtree.ToolDecided:
		if e.Decision == settings.Deny {
			return fmt.Sprintf("  denied (%s): %s\n  %s", e.Reason, brief(e.Call), e.Detail)
		}
	case runtree.LimitHeeded:
		return fmt.Sprintf("%s is left alone until %s, as run %s met its limit", e.Agent, moment(e.Until, record.At), e.From)
	case runtree.WaitStarted:
		return waitText(&e.Hold, s, record.At)
	case runtree.GateLapsed:
		switch e.Kind {
		case runtree.QuestionGate:
			return "nobody answered, so the question goes back to the manager"
		case runtree.ToolGate:
			return ""
		}
		return fmt.Sprintf("the %s gate closed by itself; trying again", e.Kind)
	}
	return ""
}

func waitText(wait *runtree.Hold, s *runtree.State, now time.Time) string {
	attempt := ""
	if wait.Attempt > 0 && !wait.Exhausted {
		attempt = fmt.Sprintf(" for attempt %d of %d", wait.Attempt, s.Settings.Retry.MaxAttempts)
	}
	return fmt.Sprintf("waiting until %s (%s)%s; %s said: %s",
		moment(wait.Until, now), Span(wait.Until.Sub(now)), attempt, wait.Who(), brief(wait.Failure.Message))
}

func (n *Narrator) commanded(e runtree.Commanded) {
	if e.Verb == runtree.Resume || e.Verb == runtree.Answer {
		n.workers = 0
	}
	switch {
	case e.Refused != "":
		n.say(Faint, "operator: %s, refused: %s", e.Verb, e.Refused)
	case e.Deny:
		n.say(Plain, "operator: denied gate %s", e.Gate)
	case e.Text != "":
		n.say(Plain, "operator: %s: %s", e.Verb, brief(e.Text))
	default:
		n.say(Plain, "operator: %s", e.Verb)
	}
}

func (n *Narrator) hooksFired(e runtree.HooksFired) {
	for _, firing := range e.Firings {
		if firing.Outcome != hooks.Passed {
			n.say(Warning, "%s hook %s: %s", e.Event, firing.Outcome, brief(firing.Reason))
		}
		if firing.Message != "" {
			n.say(Warning, "%s hook: %s", e.Event, firing.Message)
		}
		if firing.Output != "" {
			n.say(Faint, "%s hook: %s", e.Event, brief(firing.Output))
		}
	}
	if _, blocked := hooks.Blocking(e.Firings); blocked && e.Event == settings.StopHook && e.Objection == "" {
		n.say(Warning, "the run ends all the same: a hook cannot override a stop or a spent budget, or object more than 3 times")
	}
}

func (n *Narrator) checkpointed(e runtree.Checkpointed, s *runtree.State) {
	paths := brief(strings.Join(e.Paths, ", "))
	switch {
	case e.Void:
		n.say(Bad, "guard: the workspace changed while the %s ran (%s). That is undone, and any audit is void.\n"+
			"The changed tree is kept as checkpoint %d. To see it: vigil diff %s --checkpoint %d",
			s.Guard.Role, paths, e.N, s.ID, e.N)
		if e.HeadMoved != nil {
			n.say(Bad, "%s", e.HeadMoved.Notice(s.ID, e.N))
		}
	case e.Refs != nil:
		n.say(Faint, "checkpoint 0 holds the workspace as it was")
	case e.Changed > 0:
		n.say(Faint, "checkpoint %d: %s changed (%s)", e.N, Count(e.Changed, "file"), paths)
	}
}

func (n *Narrator) checked(e runtree.Checked, s *runtree.State) {
	label := "check"
	if s.Round.N == 0 {
		label = "baseline check"
	}
	for _, result := range e.Results {
		if result.Passed() {
			n.say(Good, "%s passed: %s", label, result.Command)
			continue
		}
		n.say(Bad, "%s %s: %s", label, result.Verdict(), result.Command)
		if tail := lastLines(result.Output, 6); tail != "" && result.NotStarted == "" {
			n.say(Faint, "%s", indent(tail))
		}
	}
	n.checkpointed(e.After, s)
}

func (n *Narrator) episodeStarted(e runtree.EpisodeStarted, s *runtree.State) {
	n.follow(e.N)
	var why string
	switch {
	case s.EscalatedAfter > 0 && s.Settings.Roles[e.Role].EscalatesTo(e.Choice):
		why = ", escalated"
	case e.Choice != s.Settings.Roles[e.Role].Lineup(s.EscalatedAfter > 0)[0]:
		why = ", as a fallback"
	case s.Call.Flaw != "":
		why = ", to repair its reply"
	case e.Closing:
		why = ", for a closing audit"
	}
	n.say(Plain, "%s started (%s)%s", e.Role, player(e.Choice), why)
}

func (n *Narrator) episodeEnded(e runtree.EpisodeEnded, s *runtree.State) {
	n.follow(0)
	totals := fmt.Sprintf("%s (run so far: %s, %s)", Span(e.Took), Span(s.Worked), Cost(s.Usage, s.Unpriced))
	switch {
	case e.Cut:
		n.say(Warning, "%s was cut off after %s", e.Role, totals)
		return
	case e.Failure != nil:
		n.say(Bad, "%s failed after %s\n  %s: %s", e.Role, totals, e.Failure.Kind, brief(e.Failure.Message))
		return
	}
	n.say(Faint, "%s finished in %s", e.Role, totals)
	switch {
	case e.Flaw != "":
		n.say(Warning, "  its reply could not be read: %s", e.Flaw)
	case e.Plan != nil:
		for _, requirement := range e.Plan.Requirements {
			n.say(Plain, "  %s: %s", requirement.ID, brief(requirement.Text))
		}
		n.say(Plain, "  next, %s: %s", e.Plan.Next, brief(cmp.Or(e.Plan.Task, e.Plan.Question, e.Plan.Reason, "that is now put to the test")))
	case e.Audit != nil:
		n.audit(e.Audit, s)
	case e.Role == episode.Executor:
		n.say(Plain, "  claim: %s", brief(e.Text))
	}
}

func (n *Narrator) audit(audit *runtree.Audit, s *runtree.State) {
	tone, verdict := Good, "pass"
	if !audit.Passed {
		tone, verdict = Bad, "fail"
	}
	if audit.Integrity != runtree.Clean {
		tone, verdict = Bad, verdict+", but not clean ("+string(audit.Integrity)+")"
	}
	if !audit.Aligned {
		verdict += ", and the requirements need revision"
	}
	n.say(tone, "  audit: %s. %s", verdict, brief(audit.Summary))
	for _, requirement := range s.Requirements {
		if finding := audit.Finding(requirement.ID); finding.Status != runtree.Met {
			n.say(Plain, "  %s is %s: %s", requirement.ID, finding.Status, brief(cmp.Or(finding.Evidence, "no evidence was given")))
		}
	}
}
