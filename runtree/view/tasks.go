package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

// TaskDetail is one task of a split run.
type TaskDetail struct {
	ID string `json:"id"`
	// Run is its child run, and Status that run's: queued until it has begun.
	Run    string       `json:"run"`
	Status state.Status `json:"status"`
	Landed bool         `json:"landed"`
	// Stage is where the task stands, and Why what it is doing or what holds it.
	Stage  state.TaskStatus `json:"stage"`
	Why    string           `json:"why,omitempty"`
	Tone   Tone             `json:"tone"`
	Task   string           `json:"task"`
	After  []string         `json:"after,omitempty"`
	Commit string           `json:"commit,omitempty"`
}

// TasksOf lists a run's tasks, in the order that they were planned.
func TasksOf(s *state.State) (tasks []TaskDetail) {
	tones := map[state.TaskStatus]Tone{state.TaskLanded: Good, state.TaskParked: Bad, state.TaskRunning: Strong, state.TaskDropped: Faint}
	for i := range s.Tasks.List {
		task := &s.Tasks.List[i]
		detail := TaskDetail{
			ID: task.ID, Run: task.Run, Status: cmp.Or(task.Child.Status, state.Queued), Landed: task.Status == state.TaskLanded,
			Stage: task.Status, Why: task.Why, Tone: cmp.Or(tones[task.Status], Plain), Task: task.Task, After: task.After, Commit: task.Commit,
		}
		if task.Done != nil && task.Starts == 0 {
			detail.Run, detail.Status = task.Done.Run, state.Completed
		}
		switch awaited := s.Tasks.Awaited(task); {
		case task.Status == state.TaskRunning && s.Status.Ended():
			detail.Status, detail.Stage, detail.Why = s.Status, state.TaskDue, ""
		case task.Status == state.TaskRunning && task.Child.Gate != nil:
			detail.Tone, detail.Why = Warning, fmt.Sprintf("at a %s gate", task.Child.Gate.Kind)
		case task.Status == state.TaskRunning:
			detail.Why = strings.TrimSuffix(fmt.Sprintf("round %d, %s", max(task.Child.Round, 1), task.Child.Activity), ", ")
		case task.Status == state.TaskDue && len(awaited) > 0:
			detail.Why = "it comes after " + strings.Join(awaited, ", ")
		case task.Status == state.TaskDropped:
			detail.Why = cmp.Or(task.Why, "it was planned again")
		}
		tasks = append(tasks, detail)
	}
	return tasks
}

// TaskList is TasksOf for a run whose processes may be gone.
func (r Run) TaskList() []TaskDetail {
	s := *r.State
	s.Status = r.Status
	return TasksOf(&s)
}

// TaskCounts is how far a split run has got. Dropped tasks are not among them.
type TaskCounts struct {
	Total   int `json:"total"`
	Landed  int `json:"landed"`
	Running int `json:"running"`
	Waiting int `json:"waiting"`
	Parked  int `json:"parked"`
}

// CountTasks takes a child that waits for an answer as waiting.
func CountTasks(s *state.State) TaskCounts {
	tasks := &s.Tasks
	counts := TaskCounts{Total: len(tasks.List) - tasks.Count(state.TaskDropped), Landed: tasks.Count(state.TaskLanded), Parked: tasks.Count(state.TaskParked)}
	for i := range tasks.List {
		if task := &tasks.List[i]; task.Status == state.TaskRunning && task.Child.Gate == nil && !s.Status.Ended() {
			counts.Running++
		}
	}
	counts.Waiting = counts.Total - counts.Landed - counts.Parked - counts.Running
	return counts
}

func (c TaskCounts) String() string {
	text := fmt.Sprintf("%d of %s landed", c.Landed, Count(c.Total, "task"))
	if c.Parked > 0 {
		text += fmt.Sprintf(", %d parked", c.Parked)
	}
	return text
}

// ChildOf is what a parent needs to know of a child run.
func ChildOf(s *state.State) state.Child {
	child := state.Child{Seq: s.Seq, Status: s.Status, Limit: s.Limit, Round: s.Round.N, Spent: s.AllSpent()}
	if s.Status.Ended() {
		child.Reason = clip.Line(s.Reason, 1000)
	} else if child.Activity = Of(s, Processes{Alive: true}).Activity; s.Gates.Open != nil {
		child.Gate = new(*s.Gates.Open)
	}
	// Checkpoints come and go too fast to be news.
	if child.Activity == "checkpoint" {
		child.Activity = ""
	}
	if !s.Proven() {
		return child
	}
	audit := s.Round.Latest()
	child.Proof = &state.ChildProof{Work: s.Work(), Summary: clip.Line(cmp.Or(audit.Reply, audit.Summary), 1000)}
	for _, result := range s.Checks.Latest {
		if !result.Passed() {
			child.Proof.Failing++
		}
	}
	for _, concern := range s.Progress.Concerns {
		child.Proof.Concerns = append(child.Proof.Concerns, concern.Text)
	}
	for _, caveat := range Caveats(s) {
		child.Proof.Caveats = append(child.Proof.Caveats, clip.Line(caveat, 600))
	}
	if s.Metric.Best.Taken() {
		child.Proof.Number = &s.Metric.Best.Value
	}
	return child
}

// ForParent is how a child's record reads in its parent's log. It is empty for most.
func ForParent(record state.Record, s *state.State) string {
	switch record.Event.(type) {
	case state.EpisodeEnded, state.Rejected, state.Reverted, state.RoundEnded, state.WaitStarted, state.Escalated, state.Noted, state.Breach, state.Carried, state.Ended:
		if entry := Describe(record, s); !entry.Routine {
			return Brief(entry.Text)
		}
	default:
	}
	return ""
}

// TaskSlots is how many children a run from the queue may have at work: what other runs leave, but only a fair share while any wants more.
// It is zero for a run that takes no slots.
func TaskSlots(s *state.State, now time.Time, list func() ([]Summary, error)) int {
	if s.Slots == 0 || s.Tasks.Count(state.TaskDue) == 0 {
		return 0
	}
	runs, _ := list() // What cannot be read holds nobody up.
	free, rivals := s.Slots, 0
	for _, run := range runs {
		ready := run.Status == state.Queued && !now.Before(run.Ticket.At) &&
			(run.Ticket.After == "" || slices.ContainsFunc(runs, func(other Summary) bool { return other.ID == run.Ticket.After && other.Proven }))
		switch taken := run.SlotsTaken(now); {
		case run.ID == s.ID:
		case ready, taken > 0 && run.Tasks.Waiting > 0:
			free, rivals = free-taken, rivals+1
		default:
			free -= taken
		}
	}
	return max(min(free, (s.Slots+rivals)/(rivals+1)), 1)
}

func taskCaveats(s *state.State) (caveats []string) {
	for _, task := range s.Tasks.List {
		if proof := task.Child.Proof; task.Status == state.TaskLanded && proof != nil {
			for _, caveat := range proof.Caveats {
				caveats = append(caveats, "In task "+task.ID+": "+caveat)
			}
		}
	}
	if s.Survey.Markers.Any() {
		caveats = append(caveats, "Conflict markers from the move to a newer base are left in: "+s.Survey.Markers.String())
	}
	return caveats
}

// Behind says how far a run's branch is behind, and the way to catch up.
func Behind(run string, lag *state.Lag) string {
	merges := "It still merges, but is not proven with them"
	if !lag.Merges {
		merges = "It no longer merges, as both changed " + lag.Conflicts.String()
	}
	return fmt.Sprintf("The branch is %s behind %s. %s. To bring it up to date: vigil resume %s --base", Count(lag.Commits, "commit"), lag.Base, merges, run)
}
