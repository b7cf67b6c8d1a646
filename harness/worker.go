// Package harness is the worker: it asks the pure core what to do next, does
// it, and journals the result. It keeps nothing that the journal does not, so
// it may be killed at any instant.
package harness

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/harness/config/machine"
	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/harness/job/services"
	"github.com/vigil/vigil/internal/confine/egress"
	"github.com/vigil/vigil/internal/git"
	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/git/survey"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/awake"
	"github.com/vigil/vigil/internal/sys/nofollow"
	"github.com/vigil/vigil/internal/text/mask"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// lockTimeout is how long to wait for another process that holds the journal for one command.
const lockTimeout = 30 * time.Second

// Options is what a worker needs besides its run.
type Options struct {
	Registry adapters.Registry
	// Env is the worker's own environment, which the secrets come from.
	Env map[string]string
	// Children starts and steers the run's children.
	Children Supervisor
}

type worker struct {
	Options
	run      *runtree.Run
	journal  *runtree.Writer
	state    *state.State
	inbox    *runtree.Watch
	lastBeat time.Time
	// terminate is nil once it has been acted on.
	terminate <-chan struct{}
	store     *checkpoint.Store
	// guardedHead is where the user's HEAD was when the last guarded episode began, if known.
	guardedHead string
	drift       []string
	masker      *mask.Masker
	approvals   approvals
	services    services.Group
	// port is the first of the run's own, and network is nil unless the settings limit it.
	port       int
	network    *egress.Network
	networkFor settings.Settings
	// reports takes records from other goroutines than the worker's.
	reports  chan state.Event
	surveyor survey.Surveyor
	// headFile is the user's HEAD file as the last checkpoint found it.
	headFile string
	// fileSecrets is from the user's .env files, once knowsFileSecrets is set. searched is the tree that was last searched for secrets.
	fileSecrets      []string
	knowsFileSecrets bool
	searched         string
	// unshared means that a rate limit could not be saved for the other runs.
	unshared bool
	// shared is what the other runs were last told of this one's spending.
	shared []state.Charge
	// toldKin is the same for its parent's other children, or its own.
	toldKin  runtree.Share
	children watchedChildren
	link     storeLink
}

// Work drives a run until it ends or exits at a gate. Cancelling ctx interrupts the run
// cleanly. An error is a crash: git was killed, or not even a failure could be journaled.
func Work(ctx context.Context, run *runtree.Run, options Options) error {
	lockCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockTimeout)
	defer cancel()
	journal, err := run.OpenWriter(lockCtx)
	if err != nil {
		return err
	}
	w := &worker{
		Options: options, run: run, journal: journal, state: journal.State(),
		inbox: run.WatchInbox(wakeInterval), terminate: ctx.Done(),
	}
	w.approvals.incoming, w.reports = make(chan *toolCall), make(chan state.Event, maxReports)
	w.maskSecrets()
	defer w.inbox.Close()
	defer w.children.keepOnly(nil)
	if run.Foreign() {
		return errors.Join(ErrAway, journal.Close())
	}
	switch err = errors.Join(w.work(), w.endServices()); {
	case err == nil, errors.Is(err, ErrAway):
	case git.WasKilled(err):
		// That is as if the worker had been killed itself, so another takes over.
		return errors.Join(err, journal.Close())
	case isLost(err):
		err = journal.Append(state.Ended{Status: state.Stopped, Reason: err.Error()})
	default:
		fmt.Fprintln(os.Stderr, "vigil worker:", err)
		err = errors.Join(w.endChildren(state.Interrupt), journal.Fail(failureReason(err)))
	}
	w.leaveStore()
	w.network.Close()
	// If the run has been deleted, those paths may be another's by now.
	if journal.Intact() == nil {
		_, _ = run.RemoveTemp(), w.removeLayers() // The next worker tries again.
	}
	return errors.Join(err, journal.Close())
}

func (w *worker) maskSecrets() {
	w.masker = w.site().Masker()
	w.journal.Mask = w.masker.Bytes
}

func (w *worker) work() error {
	if _, err := w.journal.ApplyInbox(); err != nil || !w.state.NeedsWorker() {
		return err
	}
	// Nothing starts until all that an earlier attempt started is gone.
	if w.state.Seq > 0 {
		if err := w.run.Sweep(); err != nil {
			return err
		}
	}
	if err := w.journal.HoldBallast(); err != nil {
		return err
	}
	if err := w.journal.Append(state.WorkerStarted{PID: os.Getpid()}); err != nil {
		return err
	}
	if err := w.linkToStore(); err != nil {
		return err
	}
	release, err := w.takePlace()
	if err != nil {
		return err
	}
	defer release()
	if w.state.Settings.KeepAwake {
		if release, err := awake.Hold("vigil run " + w.run.ID()); err == nil {
			defer release()
		} else if err := w.note("cannot keep this machine awake (%v); the run pauses if it sleeps", err); err != nil {
			return err
		}
	}
	w.checkDrift()
	for {
		if err := w.takeCommands(); err != nil {
			return err
		}
		if err := w.takeKinSpending(); err != nil {
			return err
		}
		world := w.shareSpending(episode.Usage{})
		world.Jitter, world.Drift, world.Limits, world.Sharing = rand.Float64(), w.drift, w.limits(world.Now), !w.unshared
		world.Crowded = view.Crowded(w.state, world.Now, w.run.Home().List)
		world.TaskSlots = view.TaskSlots(w.state, world.Now, w.run.Home().List)
		action := core.Next(w.state, world)
		if _, exit := action.(core.Exit); exit {
			return nil
		}
		if rest := core.Rest(w.state, action, world.Now, w.state.InFleet() && w.run.AskedToLeave()); rest != nil {
			if err := w.rest(*rest); err != nil {
				return err
			}
			continue
		}
		if err := w.prepareNetwork(); err != nil {
			return err
		}
		if err := w.perform(action); err != nil {
			return err
		}
	}
}

func (w *worker) perform(action core.Action) error {
	if w.mayHaveSwitched(action) {
		action = core.Snapshot{}
	}
	switch action := action.(type) {
	case core.Exit: // The loop ends on it.
	case core.Record:
		if w.state.AtGate(state.EnvironmentGate) {
			w.checkDrift()
		}
		return w.record(action.Event)
	case core.Recover:
		return w.recoverEpisode()
	case core.Snapshot:
		return w.takeCheckpoint()
	case core.PutBack:
		return w.putBack()
	case core.Clone:
		return git.Persist(w.clone)
	case core.Rebuild:
		return w.rebuild()
	case core.SetUp:
		return w.setUp()
	case core.Commit:
		return git.Persist(w.commit)
	case core.Fetch:
		return w.fetch()
	case core.FindBase:
		return w.findBase()
	case core.Carry:
		return w.carry()
	case core.StartTask:
		return w.startTask(action.Run)
	case core.AwaitTasks:
		return w.awaitTasks(action.Until)
	case core.ParkTask:
		return w.parkTask(action.Run, action.Why)
	case core.HaltTasks:
		return w.haltTasks(action.Verb)
	case core.Land:
		return w.land(action.Run)
	case core.ApplyMerge:
		return w.applyMerge(action.SetUp)
	case core.EnsureServices:
		return w.ensureServices(action.For)
	case core.CaptureScreen:
		return w.captureScreen()
	case core.RunChecks:
		return w.runChecks()
	case core.AddChecks:
		return w.addChecks()
	case core.Measure:
		return w.measure(action.OfStep)
	case core.Revert:
		return w.revert()
	case core.Prove:
		return w.prove()
	case core.RunEpisode:
		return w.runEpisode(action)
	case core.FireStop:
		return w.fireStop(action)
	case core.FireCompact:
		return w.fireCompact()
	case core.Sleep:
		if err := w.keepStoreCurrent(true); err != nil {
			return err
		}
		sleepUntil(action.Until, wallClock, w.inbox.C, w.terminate)
		return nil
	case core.End:
		// Whoever sees the run end may want its ports at once.
		if err := errors.Join(w.endServices(), w.endChildren(state.Interrupt)); err != nil {
			return err
		}
		reply := closingReply(w.state, action.Status)
		return w.journal.Append(state.Ended{Status: action.Status, Reason: action.Reason, Limit: action.Limit, Reply: reply, Proposal: w.proposal(action.Status, reply)})
	}
	return fmt.Errorf("no way to perform %T", action)
}

// checkDrift is not called between episodes: a login that lapses at night is a
// provider failure, which a fallback can answer, and not a changed environment.
func (w *worker) checkDrift() { w.drift = machine.Drift(w.state.Settings, w.Registry, w.Env) }

func (w *worker) note(format string, args ...any) error {
	return w.journal.Append(state.Noted{Text: fmt.Sprintf(format, args...)})
}

func failureReason(err error) string {
	if nofollow.IsDiskFull(err) {
		return "the disk is full; free some space and resume (" + err.Error() + ")"
	}
	return err.Error()
}
