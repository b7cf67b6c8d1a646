package state

import (
	"time"

	"github.com/vigil/vigil/internal/text/clip"
)

// Landing is a proven task's work on its way to the branch.
type Landing struct {
	Run string
	// Tree is the merge. Merged is set once the workspace has it, and SetUp once the setup command has run on it.
	Tree          string
	Merged, SetUp bool
}

// LandingStarted is written before the workspace is changed to a merge.
type LandingStarted struct {
	Run  string `json:"run"`
	Tree string `json:"tree"`
}

func (e LandingStarted) apply(s *State, _ time.Time) {
	s.Tasks.Landing = &Landing{Run: e.Run, Tree: e.Tree}
}

// Merged is the workspace holding the merge, and with SetUp also what the setup command makes of it.
type Merged struct {
	SetUp bool `json:"set_up,omitempty"`
}

func (e Merged) apply(s *State, _ time.Time) {
	if landing := s.Tasks.Landing; landing != nil {
		landing.Merged, landing.SetUp = true, e.SetUp
	}
}

// Landed accepts the merge.
type Landed struct {
	Run string `json:"run"`
}

func (e Landed) apply(s *State, _ time.Time) {
	task := s.Tasks.OfRun(e.Run)
	if task == nil {
		return
	}
	if measured := s.Round.Measured; measured != nil {
		s.Metric.Trials = appendBounded(s.Metric.Trials, Trial{
			Round: s.Round.N, Idea: clip.Line(task.Task, 300), Checkpoint: s.Checkpoints.Current.N, Measurement: measured.Measurement, Kept: true,
		}, maxTrials)
		s.takeNumber(measured)
	}
	s.accept([]Attempt{{Round: s.Round.N, Task: task.Task}})
	s.Accepted.Landed, task.Status, task.Why, s.Round.Landed = task.Run, TaskLanded, "", true
	task.landedIn = s.Checkpoints.Current.N
	if proof := task.Child.Proof; proof != nil {
		for _, text := range proof.Concerns {
			s.Progress.Concerns = appendBounded(s.Progress.Concerns, Concern{Round: s.Round.N, Text: "In task " + task.ID + ": " + text}, maxFindings)
		}
	}
	s.endLanding()
}

// TaskReturned is a proven task that cannot land as it is, so that its child gets another round on the branch's new tip.
type TaskReturned struct {
	Run string `json:"run"`
	Why string `json:"why"`
}

func (e TaskReturned) apply(s *State, _ time.Time) {
	if task := s.Tasks.OfRun(e.Run); task != nil {
		task.Status, task.Why, task.SentBack, task.Returns = TaskDue, e.Why, true, task.Returns+1
	}
	s.endLanding()
}

func (s *State) endLanding() {
	if s.Tasks.Landing != nil {
		s.Tasks.Landing, s.Round.Measured, s.Round.Rejected, s.Round.Broke, s.Round.Undone = nil, nil, "", nil, false
	}
}

// restoreTasks parks those whose work a checkpoint lacks, and brings back those whose work it has again.
func (s *State) restoreTasks(to Checkpoint) {
	s.endLanding()
	for i := range s.Tasks.List {
		switch task := &s.Tasks.List[i]; {
		case task.Status == TaskLanded && task.landedIn > to.N:
			task.Status, task.Why, task.undone = TaskParked, "the operator restored a checkpoint from before it landed", true
		case task.Status == TaskParked && task.undone && task.landedIn <= to.N:
			task.Status, task.Why, task.undone = TaskLanded, "", false
		}
	}
}
