package state

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Child is a child run as its parent last saw it.
type Child struct {
	// Seq is its last record that was read.
	Seq    int64  `json:"seq"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Limit  Limit  `json:"limit,omitempty"`
	Round  int    `json:"round,omitempty"`
	// Activity is a role, or what else it is doing.
	Activity string `json:"activity,omitempty"`
	Gate     *Gate  `json:"gate,omitempty"`
	Spent    Spent  `json:"spent,omitzero"`
	// Proof is set once it is proven.
	Proof *ChildProof `json:"proof,omitempty"`
}

// ChildProof is a proven child's work, and what tells it from another's.
type ChildProof struct {
	Work
	// Failing counts the checks that fail as they did before it, and Lines those that it added or removed.
	Failing int      `json:"failing,omitempty"`
	Number  *float64 `json:"number,omitempty"`
	Lines   int      `json:"lines,omitempty"`
	// Summary and Concerns are its auditor's. Caveats is vigil's own.
	Summary  string   `json:"summary,omitempty"`
	Concerns []string `json:"concerns,omitempty"`
	Caveats  []string `json:"caveats,omitempty"`
}

// TaskStarted is a task's child set going, for the first time or again, with all that the operator has said so far.
type TaskStarted struct {
	Run string `json:"run"`
}

func (e TaskStarted) apply(s *State, _ time.Time) {
	if task := s.Tasks.OfRun(e.Run); task != nil {
		task.Status, task.SentBack, task.Replanned, task.halted, task.Answer = TaskRunning, false, false, false, nil
		task.Starts, task.Told, task.Revised = task.Starts+1, len(s.Contract.Instructions), s.Commands.Revisions
		task.Child = Child{Seq: task.Child.Seq, Status: Running, Round: task.Child.Round, Spent: task.Child.Spent}
	}
}

// TaskSeen is news of a child run.
type TaskSeen struct {
	Run string `json:"run"`
	Child
	// Said is the lines that its log has gained.
	Said []string `json:"said,omitempty"`
}

func (e TaskSeen) apply(s *State, _ time.Time) {
	task := s.Tasks.OfRun(e.Run)
	if task == nil {
		return
	}
	s.chargeChild(task.Child.Spent, e.Spent)
	if task.Child = e.Child; task.Status != TaskRunning {
		return
	}
	switch cutShort := e.Limit == WholeLimit || e.Limit == UntilLimit || e.Limit == DailyLimit; {
	case e.Proof != nil:
		task.Status, task.Why = TaskReady, ""
	case !e.Status.Ended():
	// One that is completed has been told more since.
	case e.Status == Completed, e.Status == Interrupted, e.Status == Stopped && task.halted, cutShort:
		task.Status = TaskDue
	case e.Status == Incomplete && e.Limit != RoundLimit && e.Limit != "":
		task.Status, task.Why = TaskParked, "it is over its share of the budget: "+e.Reason
	default:
		task.Status, task.Why = TaskParked, strings.TrimSuffix(fmt.Sprintf("it is %s: %s", e.Status, e.Reason), ": ")
	}
}

// haltTasks notes that the children are ending only because this run is.
func (s *State) haltTasks() {
	for i := range s.Tasks.List {
		s.Tasks.List[i].halted = true
	}
}

// TasksHalted is written before the children are told to end.
type TasksHalted struct{}

func (TasksHalted) apply(s *State, _ time.Time) { s.haltTasks() }

// answerChild takes an answer at a gate that is a child's. What settles a question holds for the whole task, and is no news to the running children.
func (s *State) answerChild(gate Gate, e Commanded, at time.Time) {
	task := s.Tasks.OfRun(gate.Child)
	if s.Gates.Open = nil; task == nil {
		return
	}
	task.Answer, task.Child.Gate = &Command{ID: e.ID, Verb: Answer, Gate: gate.ChildGate, Text: e.Text, Deny: e.Deny, Always: e.Always, TryNow: e.TryNow}, nil
	if gate.Kind != QuestionGate || e.Deny {
		return
	}
	for i := range s.Tasks.List {
		if s.Tasks.List[i].Told == len(s.Contract.Instructions) {
			s.Tasks.List[i].Told++
		}
	}
	s.Contract.instruct(Instruction{At: at, Question: gate.Text(), Text: e.Text})
}

// WasHalted reports a task that this run has ended since its child last started.
func (t *Task) WasHalted() bool { return t.halted }

// ChildrenAtWork reports a child that is neither at a gate nor over, for whose sake the run's time counts even at another's gate.
func (s *State) ChildrenAtWork() bool {
	return slices.ContainsFunc(s.Tasks.List, func(task Task) bool { return task.Status == TaskRunning && task.Child.Gate == nil })
}

// retryChildren has every child go on that a machine has held up.
func (s *State) retryChildren() {
	for i := range s.Tasks.List {
		if task := &s.Tasks.List[i]; task.Status == TaskRunning && task.Child.Gate != nil && task.Child.Gate.Kind.Retries() {
			task.Child.Gate, task.Status = nil, TaskDue
		}
	}
}
