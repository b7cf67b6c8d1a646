package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// Line is some text and how to colour it.
type Line struct {
	Tone Tone
	Text string
}

// Entry is how one record reads.
type Entry struct {
	// Line is what happened. Details add to it where there is room.
	Line
	Details []Line
	// Routine marks a record that tells a person nothing new, which a running account leaves out.
	Routine bool
	// Heading marks the start of a round.
	Heading bool
}

func newEntry(tone Tone, format string, args ...any) Entry {
	return Entry{Line: Line{tone, fmt.Sprintf(format, args...)}}
}

func routine(format string, args ...any) Entry {
	entry := newEntry(Faint, format, args...)
	entry.Routine = true
	return entry
}

func (e *Entry) add(tone Tone, format string, args ...any) {
	e.Details = append(e.Details, Line{tone, fmt.Sprintf(format, args...)})
}

// Describe says how a record reads, given the state that it led to.
func Describe(record state.Record, s *state.State) (entry Entry) {
	switch e := record.Event.(type) {
	case state.Opened:
		entry = routine("the journal was opened")
	case state.WorkerStarted:
		entry = routine("a worker started")
		if s.Workers > 1 {
			entry = newEntry(Warning, "a new worker took over")
		}
	case state.Dequeued:
		entry = newEntry(Plain, "left the queue")
	case state.Moved:
		entry = newEntry(Plain, "machine %s took the run", e.Machine)
		entry.Routine = e.Settings == nil
	case state.Rebuilt:
		entry = newEntry(Plain, "made the workspace again, from checkpoint %d", s.Checkpoints.Current.N)
	case state.Rested:
		entry = rested(e)
	case state.Removed:
		entry = newEntry(Warning, "%s", state.RemovedReason)
	case state.StoreOutage:
		entry = storeOutage(e)
	case state.Archived:
		entry = newEntry(Faint, "%s", map[bool]string{true: "archived", false: "taken out of the archive"}[e.Archived])
	case state.HostRefused:
		entry = newEntry(Warning, "refused a connection to %s, which is not in [sandbox] network", e.Host)
	case state.Noted:
		entry = newEntry(Warning, "%s", e.Text)
	case state.Ended:
		entry = newEntry(endingTone(e.Status), "%s", strings.TrimSuffix(string(e.Status)+": "+e.Reason, ": "))
	case state.Commanded:
		entry = commanded(e, s)
	case state.GateOpened:
		entry = gateOpened(&e.Gate, s, record.At)
	case state.GateLapsed:
		entry = newEntry(Warning, "%s", cmp.Or(gateForms[e.Kind].lapsed, "the gate closed with no answer"))

	case state.RoundStarted:
		entry = newEntry(Plain, "round %d of %d", e.Round, s.Settings.Budget.Rounds)
		if entry.Heading = true; e.Step != nil {
			entry.add(Plain, "next, as planned: %s", Brief(e.Step.Task))
		}
	case state.Rejected:
		entry = newEntry(Bad, "the work is not accepted, and no audit is paid for: %s", e.Why)
		entry.Routine = s.Tasks.Landing != nil
	case state.RevertStarted:
		entry = routine("the revert started")
	case state.Reverted:
		entry = reverted(e, s)
		entry.Routine = s.Tasks.Landing != nil
	case state.ChecksAdded:
		entry = checksAdded(e)
	case state.MeasureStarted:
		entry = routine("the measuring started")
	case state.Measured:
		entry = measured(e, s)
	case state.ChaseEnded:
		entry = newEntry(Plain, "no more trials, as %s; the best checkpoint is now to be proven", e.Why)
	case state.RoundEnded:
		entry = routine("round %d ended", s.Round.N)
		if e.Problem != "" {
			entry = newEntry(Bad, "round %d failed: %s", s.Round.N, e.Problem)
		}
	case state.Escalated:
		entry = newEntry(Warning, "escalated to %s, as %d steps in a row failed", e.Label(), e.FailedSteps)
	case state.Deescalated:
		entry = newEntry(Plain, "the executor is %s again", e.Label())
	case state.EpisodeStarted:
		entry = episodeStarted(e, s)
	case state.EpisodeEnded:
		entry = episodeEnded(e, s)
	case state.GaveUp:
		entry = gaveUp(e)
	case state.ToolDecided:
		entry = toolDecided(e)
	case state.HooksFired:
		entry = hooksFired(e)

	case state.Replied:
		entry = replied(e, s)
	case state.Followed:
		entry = newEntry(Plain, "%s", cmp.Or(Following(s), "the pull request is not followed"))
	case state.PublishFailed:
		entry = newEntry(Bad, "the run could not be published: %s", e.Error)

	case state.Held:
		entry = routine("%s is out of use for now (%s)", e.Who(), e.Failure.Kind)
	case state.WaitStarted:
		entry = newEntry(Warning, "%s", waitText(&e.Hold, s, record.At))
	case state.WaitEnded:
		entry = routine("the wait is over")
	case state.LimitAdopted:
		entry = newEntry(Warning, "%s is left alone until %s, as run %s met its limit", e.Agent, clockTime(e.Until, record.At), e.From)
	case state.LimitLifted:
		entry = newEntry(Plain, "the limit on %s has lifted", e.Agent)

	case state.Checkpointed:
		entry = checkpointed(e, s)
	case state.ScanFailed:
		entry = newEntry(Warning, "the workspace could not be compared, so the audit is repeated: %s", e.Error)
	case state.PutBack:
		entry = routine("the workspace was put back")
		if e.Error != "" {
			entry = newEntry(Bad, "the workspace could not be put back, so the change needs its own proof: %s", e.Error)
		}
	case state.SetAside:
		entry = setAside(e)
	case state.Restored:
		entry = newEntry(Warning, "the operator restored checkpoint %d; what was there is checkpoint %d", e.To.N, e.Kept.N)
	case state.Surveyed:
		entry = surveyed(s)
	case state.Switched:
		entry = newEntry(Warning, "the checkout has been switched from %s to %s", e.From.Place(), e.To.Place())
	case state.Breach:
		entry = newEntry(Bad, "protected paths were changed, and are put back: %s", Brief(e.Paths.String()))
		entry.add(Bad, "To see the change: vigil diff %s --checkpoint %d", s.ID, e.Kept.N)
	case state.ClosingStarted:
		entry = newEntry(Plain, "the closing proof started")
	case state.ClosingProof:
		entry = closingProof(s.Checks.Closing)
	case state.ChecksStarted:
		entry = routine("the checks started")
	case state.Checked:
		entry = checked(e, s)
	case state.ServicesEnsured:
		entry = servicesEnsured(e)
	case state.Screenshot:
		entry = newEntry(Faint, "captured the screen with %s", e.Tool)
		if e.Error != "" {
			entry = newEntry(Warning, "the screen was not captured: %s", e.Error)
		}

	case state.Cloned:
		entry = newEntry(Faint, "the run has its own clone")
	case state.SetUp:
		entry = newEntry(Faint, "setup done: %s", e.Command)
		if e.Changed > 0 {
			entry = newEntry(Warning, "%s", setupWarning(e))
		}
	case state.Committed:
		entry = newEntry(Faint, "checkpoint %d is commit %.12s", e.Checkpoint.N, e.Commit)
	case state.Fetched:
		entry = newEntry(Faint, "the branch in your repository is at %.12s", e.Commit)
		entry.Routine = s.Store != nil // That may be another machine's.
		if e.Error != "" {
			entry = newEntry(Warning, "the branch in your repository was left as it is: %s", e.Error)
		}
	case state.Divided:
		entry = divided(e, s)
	case state.TaskStarted:
		entry = taskStarted(e, s)
	case state.TaskSeen:
		entry = taskSeen(e, s)
	case state.TaskSetAside:
		entry = taskSetAside(e, s)
	case state.TasksHalted:
		entry = routine("the tasks are told to end")
	case state.KinSpent:
		entry = routine("the other tasks have spent %s", Dollars(e.USD))
	case state.LandingStarted:
		entry = routine("%s is being merged", taskName(s, e.Run))
	case state.Merged:
		entry = routine("the workspace has the merge")
	case state.Landed:
		entry = landed(e, s)
	case state.TaskReturned:
		entry = newEntry(Warning, "%s goes back for another round: %s", taskName(s, e.Run), Brief(e.Why))
	case state.BaseMoved:
		entry = baseMoved(e)
	case state.RebaseStarted:
		entry = newEntry(Plain, "moving to %s, in a fresh clone", newFoundation(s))
	case state.CarryStarted:
		entry = routine("the work is being carried over")
	case state.Carried:
		entry = carried(e, s)
	case state.Published:
		entry = published(e)
	}
	return entry
}

// endingTone is never Strong or Plain: any end short of completion is worth noticing in a log.
func endingTone(status state.Status) Tone {
	return cmp.Or(map[state.Status]Tone{state.Completed: Good, state.Failed: Bad}[status], Warning)
}

func commanded(e state.Commanded, s *state.State) Entry {
	what := string(e.Verb)
	switch {
	case e.Deny:
		what = "denied gate " + e.Gate
	case e.Always:
		what = "approved gate " + e.Gate + " for the rest of the run"
	case e.Verb == state.Amend:
		what = "changed the budget"
	}
	switch {
	case e.Refused != "":
		return newEntry(Faint, "operator: %s, refused: %s", what, e.Refused)
	case e.Feedback != nil:
		return followUp(e, s)
	case e.Base != nil && e.Base.Pushed != "":
		return newEntry(Plain, "the pull request's branch has moved to %.12s, so the run catches up", e.Base.Pushed)
	case e.ByParent:
		return newEntry(Plain, "parent run: %s", what)
	case e.Text != "":
		return newEntry(Plain, "operator: %s: %s", what, Brief(e.Text))
	}
	return newEntry(Plain, "operator: %s", what)
}

func gateOpened(gate *state.Gate, s *state.State, at time.Time) Entry {
	entry := newEntry(Warning, "%s gate %s\n%s", gate.Kind, gate.ID, Indent(gate.Text()))
	if fix := FixOf(s, gate); fix != "" && gate.Kind != state.EnvironmentGate {
		entry.add(Warning, "%s", fix)
	}
	for _, note := range gateNotes(gate, !s.NoWait, at) {
		entry.add(Warning, "%s", note)
	}
	for _, advice := range FormOf(s.ID, gate).advice {
		entry.add(Warning, "%s", advice)
	}
	return entry
}

func waitText(wait *state.Hold, s *state.State, now time.Time) string {
	attempt := ""
	if wait.Attempt > 0 && !wait.Exhausted {
		attempt = fmt.Sprintf(" for attempt %d of %d", wait.Attempt, s.Settings.Retry.MaxAttempts)
	}
	return fmt.Sprintf("waiting until %s (%s)%s; %s said: %s",
		clockTime(wait.Until, now), Span(wait.Until.Sub(now)), attempt, wait.Who(), Brief(wait.Failure.Message))
}
