// Package view says how a run reads to people: where it stands, what each record
// means, what each gate asks, and the JSON forms of all that. It does no I/O. The
// terminal, the report, notifications, the API and the page only render what it says.
package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
)

// The exit codes of a command that follows a run to its end.
const (
	ExitProven   = 0
	ExitFailed   = 1
	ExitUnproven = 3
)

// Group sorts runs by how soon a person should look at them.
type Group string

// The groups.
const (
	// GroupWaiting is at a gate, and GroupAttention has ended short of a proof without being asked to.
	GroupWaiting   Group = "waiting"
	GroupAttention Group = "attention"
	GroupWorking   Group = "working"
	GroupQueued    Group = "queued"
	GroupFinished  Group = "finished"
	GroupArchived  Group = "archived"
)

// Groups lists the groups, the most urgent first.
func Groups() []Group {
	return []Group{GroupWaiting, GroupAttention, GroupWorking, GroupQueued, GroupFinished, GroupArchived}
}

// Standing is the verdict on a run that every list and page shows.
type Standing struct {
	Proven         bool `json:"proven"`
	NeedsAttention bool `json:"needs_attention"`
	// Label is the status, unless that would mislead.
	Label string `json:"label"`
	Tone  Tone   `json:"tone"`
	Group Group  `json:"group"`
}

// MostUrgentFirst orders runs by their groups.
func MostUrgentFirst(a, b Standing) int {
	return slices.Index(Groups(), a.Group) - slices.Index(Groups(), b.Group)
}

// Processes is which of a run's processes exist. Its journal cannot tell.
type Processes struct {
	// Alive is whether any is looking after the run, and Supervised
	// whether one of them is a supervisor or about to start one.
	Alive, Supervised bool
	// The pids are 0 when there is no such process.
	SupervisorPID, WorkerPID int
}

// Run is a run's state, and where it stands.
type Run struct {
	*state.State
	Processes Processes
	// Status and Reason are the state's, unless the run's processes or its proof are gone.
	Status   state.Status
	Reason   string
	Standing Standing
	// Activity is a role, "checks", "checkpoint", "tasks", "landing", "retry" or "stopping". It is empty while nothing is being done.
	Activity string
	// Actions are the commands that would have an effect now.
	Actions  []state.Verb
	ExitCode int
}

// Of says where a run stands.
func Of(s *state.State, processes Processes) Run {
	r := Run{State: s, Processes: processes, Status: s.Status, Reason: s.Reason, ExitCode: ExitUnproven}
	needsAgent := s.Status == state.Running || s.Status == state.Retrying || s.AtToolGate()
	switch halt := s.Commands.Halt; {
	case s.Proven():
		r.ExitCode = ExitProven
	case s.Status == state.Failed:
		r.ExitCode = ExitFailed
	case s.Status == state.Completed && s.Branch.Restored != nil:
		r.Reason = "the workspace was restored after the proof"
	case s.Status == state.Completed:
		r.Reason = "an instruction came after the proof"
		if said := s.Contract.Instructions; len(said) > 0 && said[len(said)-1].Withdraws {
			r.Reason = "an instruction was withdrawn after the proof"
		}
	case processes.Alive, s.Away(), s.InFleet():
	case halt != nil:
		r.Status, r.Reason = halt.Status, halt.Reason
	case needsAgent:
		r.Status, r.Reason = state.Interrupted, "its supervisor and worker are gone"
	}
	if r.Standing = standing(r.Status, s.Proven()); s.Archived && r.Status.Ended() {
		r.Standing.Group, r.Standing.NeedsAttention = GroupArchived, false
	}
	r.Activity, r.Actions = r.activity(), r.actions()
	if rest := s.Holder.Rest; rest != nil && !rest.Until.IsZero() && r.Status == state.Running && s.Tasks.Count(state.TaskRunning) == 0 {
		r.Standing.Label, r.Standing.Tone, r.Standing.Group = "waiting for a machine", Plain, GroupQueued
		r.Activity, r.Reason = "", cmp.Or(rest.Why, "it is in the task queue "+s.Store.TaskQueue)
	} else if open := s.Episodes.Open; open != nil && open.Outage != "" && r.Activity == string(open.Role) {
		r.Standing.Label, r.Standing.Tone, r.Standing.Group = "waiting for its store", Warning, GroupQueued
		r.Activity, r.Reason = "", open.Outage
	}
	return r
}

// Unreadable is the standing of a run that is damaged.
func Unreadable() Standing { return standing(state.Damaged, false) }

func standing(status state.Status, proven bool) Standing {
	s := Standing{Proven: proven, Label: string(status), Tone: Warning, Group: GroupAttention}
	switch status {
	case state.Waiting:
		s.Group = GroupWaiting
	case state.Running, state.Retrying:
		s.Tone, s.Group = Strong, GroupWorking
	case state.Queued:
		s.Tone, s.Group = Plain, GroupQueued
	case state.Stopped:
		s.Tone, s.Group = Plain, GroupFinished
	case state.Failed, state.Damaged:
		s.Tone = Bad
	case state.Completed:
		if proven {
			s.Tone, s.Group = Good, GroupFinished
		} else {
			s.Label = "no longer proven"
		}
	case state.Interrupted, state.Incomplete:
	}
	s.NeedsAttention = s.Group == GroupWaiting || s.Group == GroupAttention
	return s
}

func (r Run) activity() string {
	switch {
	case r.Status.Ended() || r.Status == state.Queued:
		return ""
	case r.Commands.Halt != nil:
		return "stopping"
	case r.Providers.Wait != nil:
		return "retry"
	case r.Episodes.Open != nil:
		return string(r.Episodes.Open.Role)
	case r.Gates.Open != nil:
		return ""
	case r.Tasks.Landing != nil:
		return "landing"
	case r.Tasks.Count(state.TaskRunning) > 0:
		return "tasks"
	case r.Checks.Running:
		return "checks"
	}
	return "checkpoint"
}

func (r Run) actions() []state.Verb {
	verbs := []state.Verb{}
	// An approval is for the agent that asked, so a tool gate takes none once that is gone.
	atRunGate := r.Gates.Open != nil && !r.AtToolGate()
	if atRunGate || r.Status == state.Waiting {
		verbs = append(verbs, state.Answer)
	}
	if !r.Holder.Removed && (r.Parent == nil || r.Status != state.Completed) {
		verbs = append(verbs, state.Tell)
	}
	switch {
	case r.Status == state.Queued, r.Review.Following && r.Status.Ended() && r.Status != state.Interrupted:
		verbs = append(verbs, state.Stop)
	case !r.Status.Ended() || r.Status == state.Interrupted:
		verbs = append(verbs, state.Stop, state.Abort)
	}
	if r.Parent == nil && !r.Holder.Removed && (r.Status.Ended() || r.Status == state.Queued || r.Providers.Wait != nil || atRunGate) {
		verbs = append(verbs, state.Resume)
	}
	return verbs
}

// Why says what a run is doing, or why it does no more.
func (r Run) Why(now time.Time) string {
	switch r.Status {
	case state.Running:
		return cmp.Or(r.Activity, r.Reason)
	case state.Retrying:
		return waitText(r.Providers.Wait, r.State, now)
	case state.Waiting:
		gate := r.Gates.Open
		workerStays := (r.Processes.Alive || r.Away() || r.InFleet()) && !r.NoWait
		return fmt.Sprintf("%s gate %s\n%s", gate.Kind, gate.ID, Indent(strings.Join(append([]string{gate.Text()}, gateNotes(gate, workerStays, now)...), "\n")))
	default:
		return r.Reason
	}
}

// Worked is the time that the run has spent at work by now, and the part of it spent waiting for a provider.
func (r Run) Worked(now time.Time) (worked, retried time.Duration) {
	if r.Status.Ended() {
		return r.Spending.Worked, r.Spending.Retried
	}
	return r.WorkedAt(now), r.RetriedAt(now)
}

// Machine is the one that has a stored run, or had it last. It is empty while a fleet's run waits for one.
func (r Run) Machine() string {
	if r.Holder.Rest != nil && !r.Status.Ended() {
		return ""
	}
	return r.Holder.Machine
}
