package state

import (
	"slices"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// marks holds the sequence number of the latest record of each sort. A tree says
// nothing of ignored files, or of what happened after it was taken, so whether a
// checkpoint, a check result or a service is still current also depends on which
// record came last. Only mark writes these.
type marks struct {
	// scan is the last comparison of the workspace with a checkpoint.
	scan int64
	// write is the last of the run's own programs that may have changed files.
	write int64
	// unguarded is the last of those whose changes were allowed, and so cannot be told from a person's.
	unguarded int64
	// pause is the end of the last gate, wait or downtime, in which a person may have changed anything.
	pause int64
	// episode is the end of the last episode or the start of the last closing proof, and step that of the last executor's.
	episode, step int64
	// done is the last plan that called the task finished.
	done int64
	// checks, closing and services are the last check results, the last closing proof and the last ServicesEnsured.
	checks, closing, services int64
	// revert is the last Reverted.
	revert int64
	// interrupt is the last end by a signal.
	interrupt int64
}

// activity is what was going on before a record.
type activity struct {
	episode *OpenEpisode
	paused  bool
}

func (s *State) currentActivity() activity {
	return activity{episode: s.Episodes.Open, paused: s.AtOwnGate() || s.Providers.Wait != nil}
}

// mark classifies the record that has just been applied.
func (s *State) mark(event Event, before activity) {
	last, seq := &s.last, s.Seq
	if before.paused && !s.currentActivity().paused {
		last.pause = seq
	}
	switch e := event.(type) {
	case WorkerStarted, Rebuilt:
		last.pause = seq
	case Checkpointed, ScanFailed, Restored, Switched, Measured, Carried:
		last.scan = seq
	case Checked:
		last.scan, last.checks = seq, seq
	case LandingStarted, Merged, CarryStarted:
		last.write, last.unguarded, last.step = seq, seq, seq
	case ChecksAdded:
		if last.scan = seq; len(e.Baseline) > 0 {
			last.checks = seq
		}
	case Reverted:
		last.write, last.unguarded, last.revert = seq, seq, seq
	case ChecksStarted, MeasureStarted, RevertStarted, PutBack, Breach:
		last.write, last.unguarded = seq, seq
	case ClosingStarted:
		last.write, last.episode = seq, seq
	case ClosingProof:
		last.closing = seq
	case ServicesEnsured:
		// What a service writes as it starts must not be blamed on the auditor.
		last.write, last.unguarded, last.services = seq, seq, seq
	case HooksFired:
		if e.Event == settings.StopHook {
			last.write = seq
		}
	case Committed:
		// A worker runs git in the clone, whose config can make it change files. Publishing does not.
		if !s.Status.Ended() {
			last.write = seq
		}
	case EpisodeEnded:
		if before.episode != nil {
			last.markEpisode(seq, before.episode, e, s.InWorktree())
		}
	case Ended:
		if e.Status == Interrupted {
			last.interrupt = seq
		}
	case Cloned, SetUp: // Both come before the first checkpoint.
	case Opened, Noted, Commanded, Dequeued, RoundStarted, RoundEnded, Escalated, Deescalated, EpisodeStarted, GaveUp, HostRefused, ToolDecided,
		SetAside, Surveyed, Fetched, Published, Screenshot, Held, WaitStarted, WaitEnded, LimitAdopted, LimitLifted, GateOpened, GateLapsed,
		Rejected, ChaseEnded, Divided, TaskStarted, TaskSeen, TaskSetAside, TasksHalted, TaskReturned, Landed, KinSpent, BaseMoved, RebaseStarted,
		Moved, Rested, StoreOutage, Removed, Archived, Replied, Followed, PublishFailed:
	}
}

func (m *marks) markEpisode(seq int64, started *OpenEpisode, ended EpisodeEnded, inClone bool) {
	m.episode = seq
	if started.Role == episode.Executor {
		m.step, m.unguarded = seq, seq
	}
	if ended.Plan != nil && ended.Plan.Next == Done {
		m.done = seq
	}
	// A manager writes nothing, but in their own checkout the user may have, and a revert must know that from the step's work.
	if started.Guarded || started.Role != episode.Manager || m.done == seq || !inClone {
		m.write = seq
	}
}

// CheckpointDue reports whether the workspace may differ from the current checkpoint.
func (s *State) CheckpointDue() bool {
	return s.Checkpoints.IsFirst() || s.last.scan < max(s.last.write, s.last.pause)
}

// UnseenWork reports whether the run itself may have changed files since the current checkpoint.
func (s *State) UnseenWork() bool {
	executing := s.Episodes.Open != nil && s.Episodes.Open.Role == episode.Executor
	return executing || s.last.scan < s.last.write
}

// StepUnseen reports whether an executor has been at work since the last checkpoint.
func (s *State) StepUnseen() bool { return s.last.scan < s.last.step }

// OnlyPeopleWrote reports that any change since the last checkpoint, which the guard lets pass, is a person's.
func (s *State) OnlyPeopleWrote() bool { return s.last.unguarded < s.last.scan }

// restsOnTreeAlone reports that checks which have passed on a tree would pass again. The closing proof covers the other ignored files.
func (s *State) restsOnTreeAlone() bool {
	ignored := s.Survey.Ignored
	uncovered := s.Repository == "" && (ignored.Made.Any() || ignored.Changed.Any() || ignored.Deleted.Any())
	return !uncovered && s.Settings.Mode != settings.FullAccess && !ignored.Dependencies.Any() && !ignored.Outputs.Any() && len(s.Settings.Services) == 0
}

// ChecksCurrent reports whether the latest check results speak for the workspace as it is.
func (s *State) ChecksCurrent() bool {
	ranAt, results := s.last.checks, s.Checks.Latest
	// The operator may have changed the checks while they ran.
	commands := s.Settings.Checks
	if s.AtBaseline() {
		results, commands = slices.Concat(results, s.Checks.FinalBaseline), s.Settings.AllChecks()
	}
	sameCommands := slices.EqualFunc(results, commands, func(r CheckResult, command string) bool { return r.Command == command })
	// A failure may have a cause outside the tree, so it is tried again after a step or a claim to be done.
	settled := len(Failing(results)) == 0 && s.restsOnTreeAlone()
	sameWork := s.Checks.tree == s.Checkpoints.Current.Tree && (settled || max(ranAt, s.last.revert) > max(s.last.step, s.last.done))
	// The checks may be what builds the program that is measured, and a revert leaves ignored files as the trial built them.
	if ignored := s.Survey.Ignored; s.Settings.Metric.IsSet() && (ignored.Made.Any() || ignored.Changed.Any()) && ranAt < s.last.revert {
		return false
	}
	// A shutdown signals every process at once, so a failure may be the signal's doing.
	// A check that could not start gets another try after every pause.
	// One that a service spoilt gets another once the services are up.
	servicesBack := ranAt < s.last.services && s.Services.Down() == ""
	retry := slices.ContainsFunc(results, func(r CheckResult) bool {
		return (!r.Counts() && ranAt < s.last.interrupt) || (r.NotStarted != "" && ranAt < s.last.pause) || (r.ServiceDown != "" && servicesBack)
	})
	return sameCommands && sameWork && !retry
}

// ChecksDue reports whether the checks have to run before anything can rest on them.
func (s *State) ChecksDue() bool {
	finalBaseline := s.AtBaseline() && len(s.Settings.ClosingChecks()) > 0
	return (len(s.Settings.Checks) > 0 || finalBaseline) && !s.ChecksCurrent()
}

// VerdictCurrent reports whether a requirement's verdict, if it has one, is of the current checkpoint.
func (s *State) VerdictCurrent(r Requirement) bool {
	return r.Status == Unknown || r.tree == s.Checkpoints.Current.Tree
}

// ServicesReady reports whether the services were brought up for this purpose, with no episode or pause since. Bringing them up
// for an episode covers the checks too.
func (s *State) ServicesReady(purpose Purpose) bool {
	covered := s.Services.ensuredFor == purpose || s.Services.ensuredFor == ForEpisode
	return covered && s.last.services > max(s.last.episode, s.last.pause)
}

// WorkVersion rises whenever anything but the services' own start may have changed
// the workspace, ignored files included. A service that began on an older one is restarted.
func (s *State) WorkVersion() int64 { return max(s.last.step, s.last.revert, s.Services.outsideChange) }
