package core

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/text/clip"
)

type (
	// Land merges a proven task's work with the branch, or finds that they conflict.
	Land struct{ Run string }
	// ApplyMerge puts that merge in the workspace, or with SetUp runs the setup command on it.
	ApplyMerge struct{ SetUp bool }
)

func (Land) action()       {}
func (ApplyMerge) action() {}

const (
	// Once a task has been sent back patientReturns times the branch waits for it, and after maxReturns it is parked.
	patientReturns = 2
	maxReturns     = 4
)

// land is the next thing to do to bring proven work to the branch, if anything. None of it costs money.
func land(s *state.State, w World) Action {
	if !s.Round.Open || !s.Round.Divided || OutOfTime(s, w.Now) {
		return nil
	}
	landing := s.Tasks.Landing
	if landing == nil {
		return nextToLand(s)
	}
	switch round := &s.Round; {
	case !landing.Merged:
		return ApplyMerge{}
	case round.Rejected != "" && s.Diverged():
		return Record{state.RevertStarted{Why: "the task cannot land"}}
	case round.Rejected != "" && round.Measured != nil:
		return Record{state.TaskSetAside{Run: landing.Run, Parked: true, Why: "on the branch, " + round.Rejected}}
	case round.Rejected != "":
		return Record{SendBack(s, landing.Run, round.Rejected)}
	case s.Survey.Secrets.Any():
		return Record{state.Rejected{Why: "a secret is in " + s.Survey.Secrets.String()}}
	case s.ChecksDue():
		return RunChecks{}
	// The task may have changed the dependencies.
	case len(s.Broken()) > 0 && s.Settings.Setup != "" && !landing.SetUp:
		return ApplyMerge{SetUp: true}
	case len(s.Broken()) > 0:
		broken := s.Broken()[0]
		return Record{state.Rejected{Why: strings.TrimSpace(fmt.Sprintf("%s passed on the branch, and with this work it %s\n%s", broken.Name(), broken.Verdict(), clip.Middle(broken.Output, 2000)))}}
	case s.Settings.Metric.IsSet() && s.Diverged() && round.Measured == nil && !Overspent(s, w.Now, episode.Usage{}):
		return Measure{OfStep: true}
	case s.Settings.Metric.IsSet() && s.Diverged() && round.Measured == nil:
		return nil
	}
	return Record{state.Landed{Run: landing.Run}}
}

// SendBack is what becomes of a task that cannot land as it is.
func SendBack(s *state.State, run, why string) state.Event {
	if s.Tasks.OfRun(run).Returns >= maxReturns {
		return state.TaskSetAside{Run: run, Parked: true, Why: fmt.Sprintf("it was sent back %d times, and still cannot land: %s", maxReturns, clip.Line(why, 500))}
	}
	return state.TaskReturned{Run: run, Why: why}
}

func nextToLand(s *state.State) Action {
	var best *state.Task
	waitsForOne, trying := false, false
	for i := range s.Tasks.List {
		task := &s.Tasks.List[i]
		switch underWay := task.Status == state.TaskDue || task.Status == state.TaskRunning; {
		case task.IsAttempt && task.Round == s.Round.N && s.Round.Landed && (underWay || task.Status == state.TaskReady):
			return Record{state.TaskSetAside{Run: task.Run, Why: "another attempt was better"}}
		case underWay:
			trying = trying || task.IsAttempt
			waitsForOne = waitsForOne || (task.Returns >= patientReturns && task.Child.Gate == nil && !task.WasHalted())
		case task.Status == state.TaskReady && len(s.Tasks.Awaited(task)) == 0 && (best == nil || goesFirst(s, task, best)):
			best = task
		}
	}
	if best == nil || trying || (waitsForOne && best.Returns < patientReturns) {
		return nil
	}
	return Land{Run: best.Run}
}

// goesFirst ranks attempts by their checks, their number and then the smaller diff. Of other tasks, one that has been sent back goes first.
func goesFirst(s *state.State, a, b *state.Task) bool {
	x, y := a.Child.Proof, b.Child.Proof
	switch {
	case !a.IsAttempt || !b.IsAttempt:
		return a.Returns > b.Returns
	case x.Failing != y.Failing:
		return x.Failing < y.Failing
	case x.Number != nil && y.Number != nil && *x.Number != *y.Number:
		return s.Settings.Metric.Better(*x.Number, *y.Number)
	}
	return x.Lines < y.Lines
}
