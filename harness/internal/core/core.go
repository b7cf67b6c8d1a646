// Package core decides what a worker does next. It is a pure function of the
// run's state: it reads no clock and no file, so resuming is just asking again.
package core

import (
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// World is what the core may know beyond the journal.
type World struct {
	Now time.Time
	// Jitter is a random number in [0, 1).
	Jitter float64
	// Drift lists the reasons why the run cannot behave here as it did before.
	Drift []string
	// Limits are the providers' limits that any run has met.
	Limits []state.SharedLimit
	// Sharing means that Limits includes this run's own, so one that is missing was lifted.
	Sharing bool
	// SpentElsewhere is what other runs have been metered in the last day.
	SpentElsewhere float64
	// TaskSlots is how many children a server's slots leave room for, or zero if there is no such limit.
	TaskSlots int
	// Crowded means that the gate's time is up, but other runs have every slot.
	Crowded bool
}

// Action is one of the types below. Each but Sleep and Exit ends in a record.
type Action interface{ action() }

type (
	// Record journals a decision.
	Record struct{ Event state.Event }
	// Recover reads the stored stream of the episode that a crash cut off.
	Recover struct{}
	// Snapshot takes a checkpoint, as the guard if one is owed.
	Snapshot struct{}
	// PutBack undoes the change that the guard caught.
	PutBack struct{}
	// RunChecks runs every check and checkpoints what they leave.
	RunChecks struct{}
	// Prove runs the closing proof.
	Prove struct{}
	// RunEpisode runs one episode.
	RunEpisode struct {
		Role episode.Role
		settings.Choice
		Closing bool
	}
	// Sleep waits until a time on the wall clock, if there is one, or a command.
	Sleep struct{ Until time.Time }
	// End ends the run.
	End struct {
		Status state.Status
		Reason string
		Limit  state.Limit
	}
	// FireStop runs the operator's Stop hooks ahead of an End.
	FireStop struct {
		End
		// MayObject is whether they can send the run back to work.
		MayObject bool
	}
	// FireCompact runs the operator's PreCompact hooks.
	FireCompact struct{}
	// Exit leaves the run as it is.
	Exit struct{}
)

func (Record) action()      {}
func (Recover) action()     {}
func (Snapshot) action()    {}
func (PutBack) action()     {}
func (RunChecks) action()   {}
func (Prove) action()       {}
func (RunEpisode) action()  {}
func (Sleep) action()       {}
func (End) action()         {}
func (FireStop) action()    {}
func (FireCompact) action() {}
func (Exit) action()        {}

// Next is the one thing to do now.
func Next(s *state.State, w World) Action {
	return withServices(s, w, withHooks(s, w, withProofOfBest(s, withChildren(s, next(s, w)))))
}

func next(s *state.State, w World) Action {
	// Work is made safe before anything else is considered, even a stop.
	switch {
	case !s.NeedsWorker():
		return Exit{}
	case s.Episodes.Open != nil:
		return Recover{}
	case s.Holder.Rebuilding && s.Commands.Halt != nil:
		return End{Status: s.Commands.Halt.Status, Reason: s.Commands.Halt.Reason}
	case s.Holder.Rebuilding:
		return Rebuild{}
	case s.Guard.Caught != nil:
		return PutBack{}
	case s.Doubt != "" && !s.Gates.Trusted && s.Commands.Halt == nil:
		return trustGate(s)
	case preparation(s) != nil:
		return preparation(s)
	case s.CheckpointDue() && (s.Commands.Halt == nil || !s.Checkpoints.IsFirst()):
		return Snapshot{}
	case s.Accepted.Reverting != nil && s.Checkpoints.Switched == nil:
		return Revert{}
	case s.Commands.Halt != nil:
		return End{Status: s.Commands.Halt.Status, Reason: s.Commands.Halt.Reason}
	case s.Checkpoints.Switched != nil && s.Gates.Open == nil:
		return branchGate(s)
	case revert(s) != nil:
		return revert(s)
	case branchWork(s) != nil:
		return branchWork(s)
	case s.Providers.Overage != nil:
		return Record{state.Held{Hold: holdForOverage(s, w)}}
	case lapsedInChild(s) != nil:
		return lapsedInChild(s)
	case s.AtOwnGate():
		return atGate(s, w)
	case rebase(s) != nil && !Overspent(s, w.Now, episode.Usage{}):
		return rebase(s)
	case land(s, w) != nil:
		return land(s, w)
	case readyToFinish(s):
		return finish(s, w)
	case onlyClosingLeft(s, w):
		return Prove{}
	}
	if end := budgetEnd(s, w.Now); end != nil {
		return end
	}
	if len(w.Drift) > 0 {
		return environmentGate(s, w)
	}
	if gate := checkGate(s, w); gate != nil {
		return gate
	}
	onlyChecksLeft := s.Round.Open && s.AuditProves()
	if s.ChecksDue() && (s.AtBaseline() || onlyChecksLeft) {
		return RunChecks{}
	}
	if bestUnmeasured(s) {
		return measureBest(s)
	}
	if !s.Round.Open {
		return betweenRounds(s, w)
	}
	return inRound(s, w)
}

func finish(s *state.State, w World) Action {
	if s.Settings.ConfirmCompletion && !s.Round.Confirmed {
		return confirmGate(s)
	}
	// The closing reply is optional, so the run neither waits for it nor goes over a budget for it.
	if s.Parent == nil && !s.Round.Reported && s.Round.Latest().Reply == "" && len(w.Drift) == 0 && !Overspent(s, w.Now, episode.Usage{}) {
		if failure := s.Episodes.Attempts.Failure; failure != nil && !worthRepeating(s.Episodes.Attempts) {
			return Record{state.GaveUp{Role: episode.Reporter, Reason: failure.Message}}
		}
		for _, choice := range affordable(s, w, s.Settings.Roles[episode.Reporter].Choices()) {
			if _, limited := sharedHold(s, w, episode.Reporter, choice); !limited && activeHold(s, choice, episode.Reporter, w.Now) == nil {
				return RunEpisode{Role: episode.Reporter, Choice: choice}
			}
		}
	}
	return End{Status: state.Completed, Reason: proofReason(s)}
}
