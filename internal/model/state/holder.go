package state

import (
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// Store is the git remote that keeps a run, as one state directory knows it. Only TaskQueue and Project are kept there too.
type Store struct {
	URL string `json:"url,omitempty"`
	// Here is the id of that state directory.
	Here string `json:"here,omitempty"`
	// TaskQueue is set for a run that a fleet works on.
	TaskQueue string `json:"task_queue,omitempty"`
	// Logs is where that state directory has the output of the run's checks, with a separator at its end. The journal has other machines' paths for it.
	Logs string `json:"-"`
	// Project names the repository, where there is no checkout of it.
	Project string `json:"project,omitempty"`
}

// Holder is the machine that last took a stored run.
type Holder struct {
	Machine, Place string
	// Limits is the most that this machine lets a run spend.
	Limits settings.Budget
	// Asked is the budget that the run was given, before any machine lowered it.
	Asked settings.Budget
	// Removed is set once the store no longer has the run.
	Removed bool
	// Rebuilding is set until the machine has the run's workspace.
	Rebuilding bool
	// Rest is set while a fleet's run has no machine.
	Rest *Rested
	// Measurers is the machines on which the run's number has been measured.
	Measurers []string
}

// InFleet reports a run that only a fleet's workers start.
func (s Spec) InFleet() bool { return s.Store != nil && s.Store.TaskQueue != "" }

// Away reports a stored run that this state directory was not the last to take.
func (s *State) Away() bool { return s.Store != nil && s.Holder.Place != s.Store.Here }

// HeldElsewhere reports that another machine is at work on the run, as far as the store knows.
func (s *State) HeldElsewhere() bool { return s.Away() && s.NeedsWorker() && s.Holder.Rest == nil }

// FencedReason ends the journal of a machine that has lost a run. It lasts until the store's journal replaces it.
const FencedReason = "another machine has taken the run over"

// Fenced reports such an end.
func (s *State) Fenced() bool { return s.Status == Stopped && s.Reason == FencedReason }

// WantsMachine reports a fleet's run that has work to do now, and nowhere to do it.
func (s *State) WantsMachine(now time.Time) bool {
	rest := s.Holder.Rest
	return s.InFleet() && (s.Status == Interrupted || (s.NeedsWorker() && rest != nil && !rest.Until.IsZero() && !now.Before(rest.Until)))
}

// Portable reports that another machine could go on from the journal as it stands: it tells of no step or audit whose effect on the files is unknown.
func (s *State) Portable() bool {
	return s.Status.Ended() || s.Episodes.Open != nil || s.Holder.Rebuilding || (!s.StepUnseen() && s.Guard.Due == nil)
}

// Moved is a machine taking a stored run.
type Moved struct {
	Machine string `json:"machine"`
	Place   string `json:"place"`
	// Settings replaces the run's by those of this machine. It is nil where the run begins.
	Settings *settings.Settings `json:"settings,omitempty"`
	Limits   settings.Budget    `json:"limits,omitzero"`
	// Rebuild means that the machine lacks the run's workspace.
	Rebuild bool `json:"rebuild,omitempty"`
}

func (e Moved) apply(s *State, at time.Time) {
	was := s.Holder
	s.Holder = Holder{Machine: e.Machine, Place: e.Place, Limits: e.Limits, Asked: was.Asked, Rebuilding: was.Rebuilding, Measurers: was.Measurers}
	if s.Settings.Metric.IsSet() && !slices.Contains(was.Measurers, e.Machine) {
		s.Holder.Measurers = appendBounded(was.Measurers, e.Machine, maxHistory)
	}
	if s.Workers = 0; e.Settings != nil {
		// A parent's children are not told, as each takes the settings of its own machine.
		revisions := s.Commands.Revisions
		s.replaceSettings(*e.Settings)
		s.Commands.Revisions, s.Gates.Allowed = revisions, nil
	}
	if !e.Rebuild {
		return
	}
	s.Services, s.Guard.Caught, s.Branch.Offered = Services{}, nil, Fetched{}
	if s.Holder.Rebuilding = !s.Checkpoints.IsFirst(); !s.Holder.Rebuilding {
		s.Branch.Cloned, s.Branch.SetUp = false, nil
	}
	s.Metric.Stale = s.Metric.Stale || s.Metric.Best.Taken()
	if outputs := s.Survey.Ignored.Outputs; outputs.Any() && !was.Rebuilding {
		s.Contract.instruct(Instruction{At: at, ByVigil: true, Text: "The run has moved to another machine, so these ignored files have to be made again: " + outputs.String()})
	}
}

// Rebuilt is the workspace made again, as the current checkpoint has it.
type Rebuilt struct {
	// OriginControls is as in Checkpoints, for the new clone.
	OriginControls map[string]string `json:"origin_controls,omitempty"`
}

func (e Rebuilt) apply(s *State, at time.Time) {
	s.Checkpoints.OriginControls, s.Checkpoints.Controls = e.OriginControls, nil
	// What setup has just installed is no step's doing.
	s.Holder.Rebuilding, s.Checks.BaselineAt, s.Checkpoints.Idle = false, at, nil
}

// Rested is a fleet's run giving up its machine.
type Rested struct {
	// Until is when it needs one again. With none, that takes a command, or news of a child.
	Until time.Time `json:"until,omitzero"`
	// Why is set if a machine could not take it.
	Why string `json:"why,omitempty"`
}

func (e Rested) apply(s *State, _ time.Time) { s.Holder.Rest = &e }

// AskedSettings is the run's, with the limits that no machine has lowered.
func (s *State) AskedSettings() settings.Settings {
	asked := s.Settings
	asked.Budget = asked.Budget.WithChanges(asked.Budget, s.Holder.Asked)
	return asked
}

// Removed is the finding that the store no longer has the run. What this machine has of it can be read and published, and goes no further.
type Removed struct{}

// RemovedReason says so.
const RemovedReason = "the run has been removed from its store"

func (Removed) apply(s *State, at time.Time) {
	if !s.Status.Ended() || s.Status == Interrupted {
		Ended{Status: Stopped, Reason: RemovedReason}.apply(s, at)
	}
	s.Holder.Removed, s.Holder.Rest = true, nil
}

// StoreOutage is the open episode's wait for the run's store. With no Why, it is the end of that.
type StoreOutage struct {
	Why string `json:"why,omitempty"`
}

func (e StoreOutage) apply(s *State, _ time.Time) {
	if open := s.Episodes.Open; open != nil {
		open.Outage = e.Why
	}
}

// wake has a fleet's run that is at rest ask for a machine.
func (s *State) wake(at time.Time) {
	if s.InFleet() && (s.Holder.Rest != nil || s.Status.Ended()) {
		s.Holder.Rest = &Rested{Until: at}
	}
}

// unknownEpisodeUSD is the guess for a lost episode of a run in which none has finished.
const unknownEpisodeUSD = 1

// LostEpisode ends the open one, whose stream is on another machine. It is taken to have cost as much as the dearest so far.
func (s *State) LostEpisode() EpisodeEnded {
	open, dearest := s.Episodes.Open, s.Spending.dearest
	ended := EpisodeEnded{N: open.N, Role: open.Role, Cut: true, Usage: episode.Usage{OutputTokens: dearest.Tokens, Estimated: true}}
	switch {
	case s.Spending.Usage.CostUSD != nil:
		ended.Usage.CostUSD = &dearest.USD
	case s.Spending.Unpriced == 0 && open.Payer.Metered():
		ended.Usage.CostUSD = new(float64(unknownEpisodeUSD))
	}
	return ended
}

// PortableEvent is an event without what only its machine is to know. If it has nothing of the kind, that is nil.
func PortableEvent(event Event) Event {
	switch e := event.(type) {
	case Moved:
		if e.Settings != nil {
			e.Settings = new(e.Settings.Portable())
			return e
		}
	case Commanded:
		if e.Settings != nil {
			e.Settings = new(e.Settings.Portable())
			return e
		}
	case HooksFired:
		e.Firings = slices.Clone(e.Firings)
		for i := range e.Firings {
			e.Firings[i].Command = ""
		}
		return e
	default:
	}
	return nil
}
