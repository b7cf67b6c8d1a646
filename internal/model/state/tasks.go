package state

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

// MaxTasks is how many one split may have.
const MaxTasks = 200

// PlannedTask is a part of the work for a child run to do.
type PlannedTask struct {
	ID string `json:"id"`
	Step
	// After is the ids of those that must land first.
	After []string `json:"after,omitempty"`
	// Done is set if another run has done it already.
	Done *Work `json:"done,omitempty"`
	// Executor, if set, is who works on it.
	Executor *settings.Choice `json:"executor,omitempty"`
}

// Work is what a run changed: from one tree of its checkpoints to another.
type Work struct {
	Run  string `json:"run"`
	From string `json:"from"`
	To   string `json:"to"`
	// Lockfiles is those above the workspace that it changed too.
	Lockfiles []Lockfile `json:"lockfiles,omitempty"`
}

// Work is all that the run has changed.
func (s *State) Work() Work {
	return Work{Run: s.ID, From: s.Checkpoints.Origin.Tree, To: s.Checkpoints.Current.Tree, Lockfiles: s.Survey.Lockfiles}
}

// TaskStatus is where a task stands.
type TaskStatus string

// The statuses. A task is Due when its child is to start or go on, once its dependencies have landed and there is a slot.
// Ready is proven and not yet landed. Dropped is an attempt that another has beaten, or a task that was planned again in other words.
const (
	TaskDue     TaskStatus = "waiting"
	TaskRunning TaskStatus = "running"
	TaskReady   TaskStatus = "ready"
	TaskLanded  TaskStatus = "landed"
	TaskParked  TaskStatus = "parked"
	TaskDropped TaskStatus = "dropped"
)

// Tasks is all that a run has handed to child runs.
type Tasks struct {
	List []Task
	// Landing is the one whose work is being tried on the branch.
	Landing *Landing
	// Spent is the part of the run's spending that is its children's.
	Spent Spent
}

// Task is one of them.
type Task struct {
	PlannedTask
	// Run is its child's id. Round is the one that it was last planned in, and IsAttempt marks one of several tries at that round's step.
	Run       string
	Round     int
	IsAttempt bool
	Status    TaskStatus
	// Why is what parked it or sent it back. Failures is as in Parent.
	Why      string
	Failures []string
	// Commit is where it landed, if it changed anything.
	Commit string
	// Starts counts the times that its child was set going, and Returns those that it was sent back. SentBack is set until the child knows.
	Starts, Returns int
	SentBack        bool
	// Replanned is set from when the manager gives it again until its child goes on, from the branch as that then is.
	Replanned bool
	// Told and Revised are how many of the operator's instructions and changes of settings the child has had.
	Told, Revised int
	// Answer is the operator's for the child's gate, until it has been passed on.
	Answer *Command
	Child  Child

	// halted is set if the child was ended only because this run was.
	halted bool
	// landedIn is the first checkpoint with its work. undone means that a restore has gone back before that.
	landedIn int
	undone   bool
}

// Find gives the task with an id, or nil. The id is not that of a dropped one.
func (t *Tasks) Find(id string) *Task {
	for i := range t.List {
		if task := &t.List[i]; strings.EqualFold(task.ID, id) && task.Status != TaskDropped {
			return task
		}
	}
	return nil
}

// OfRun gives the task that a child run does, or nil.
func (t *Tasks) OfRun(run string) *Task {
	if at := slices.IndexFunc(t.List, func(task Task) bool { return task.Run == run }); at >= 0 {
		return &t.List[at]
	}
	return nil
}

// Count counts those with a status.
func (t *Tasks) Count(status TaskStatus) (n int) {
	for i := range t.List {
		if t.List[i].Status == status {
			n++
		}
	}
	return n
}

// Awaited lists the dependencies of a task that have not landed.
func (t *Tasks) Awaited(task *Task) []string {
	return slices.DeleteFunc(slices.Clone(task.After), func(id string) bool {
		other := t.Find(id)
		return other != nil && other.Status == TaskLanded
	})
}

// Work is what there is to land.
func (t *Task) Work() Work {
	if t.Child.Proof != nil {
		return t.Child.Proof.Work
	}
	return *t.Done
}

// Divided hands the round's work to child runs: the tasks of its plan, or else these attempts at its step.
type Divided struct {
	Attempts []PlannedTask `json:"attempts,omitempty"`
}

func (e Divided) apply(s *State, _ time.Time) {
	round, planned := &s.Round, e.Attempts
	if round.Divided = true; planned == nil && round.Plan != nil {
		planned = round.Plan.Tasks
	}
	round.MayClose = e.Attempts == nil && len(s.Progress.Ahead) == 0
	for _, plan := range planned {
		task, old := Task{PlannedTask: plan, Round: round.N, IsAttempt: e.Attempts != nil, Status: TaskDue}, s.Tasks.Find(plan.ID)
		if old != nil && old.Status == TaskLanded {
			continue
		}
		same := old != nil && old.Task == plan.Task && slices.Equal(old.Acceptance, plan.Acceptance)
		if same && old.undone {
			task.Done, old.Why = new(old.Work()), ""
		} else if same {
			old.After, old.Round, old.Status, old.Returns, old.Replanned = plan.After, round.N, TaskDue, 0, true
			continue
		}
		if old != nil {
			old.Status, task.Failures = TaskDropped, old.Failures
			if old.Why != "" {
				task.Failures = appendBounded(slices.Clone(old.Failures), clip.Line(old.Task, 300)+" It was given up: "+old.Why, maxToldFailures)
			}
		}
		if task.IsAttempt {
			task.Failures = s.failedSteps()
		}
		if task.Done != nil {
			task.Status = TaskReady
		}
		task.Run = s.ID + "." + plan.ID
		for n := 2; slices.ContainsFunc(s.Tasks.List, func(t Task) bool { return strings.EqualFold(t.Run, task.Run) }); n++ {
			task.Run = fmt.Sprintf("%s.%s.%d", s.ID, plan.ID, n)
		}
		s.Tasks.List = append(s.Tasks.List, task)
	}
	if round.Plan != nil {
		round.Plan = new(*round.Plan)
		round.Plan.Tasks = nil
	}
}

const maxToldFailures = 5

// failedSteps describes those since the last that passed.
func (s *State) failedSteps() (failures []string) {
	for _, round := range s.Progress.History {
		if round.Kept() {
			failures = nil
		} else if why := round.Rejection(); round.Executed && why != "" {
			failures = appendBounded(failures, clip.Line(round.Plan.Task, 300)+" It was not accepted, as "+why, maxToldFailures)
		}
	}
	return failures
}

// TaskSetAside is a task given up with its work kept: Parked, or else dropped for a better attempt.
type TaskSetAside struct {
	Run    string `json:"run"`
	Parked bool   `json:"parked,omitempty"`
	Why    string `json:"why"`
}

func (e TaskSetAside) apply(s *State, _ time.Time) {
	if task := s.Tasks.OfRun(e.Run); task != nil {
		task.Status, task.Why, task.Child.Gate = map[bool]TaskStatus{true: TaskParked, false: TaskDropped}[e.Parked], e.Why, nil
	}
	s.endLanding()
}

// Running lists the child runs that are under way.
func (t *Tasks) Running() (runs []string) {
	for i := range t.List {
		if t.List[i].Status == TaskRunning {
			runs = append(runs, t.List[i].Run)
		}
	}
	return runs
}

// MaySplit gives the run's tasks if its manager may add to them, and otherwise nil.
func (s *State) MaySplit() *Tasks {
	if s.Settings.Parallel == 0 || !s.InWorktree() {
		return nil
	}
	return &s.Tasks
}
