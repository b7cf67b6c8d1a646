package supervisor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/awake"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// A run that could not be started steps aside for this long, so that it keeps no other from its slot.
const asideFor = 30 * time.Second

// Scheduler starts queued runs. Only one to a state directory does so at a
// time, and any other takes over when it goes. It is not safe for concurrent use.
type Scheduler struct {
	launcher  Launcher
	home      *runtree.Home
	address   string
	variables []string
	slots     int
	lock      *runtree.Lock
	aside     map[string]time.Time
	// letSleep is set while the machine is wanted awake.
	letSleep func()
	warned   bool
}

// NewScheduler keeps up to slots runs at work. The address and the environment are its server's.
func (l Launcher) NewScheduler(home *runtree.Home, address string, env map[string]string, slots int) *Scheduler {
	s := &Scheduler{launcher: l, home: home, address: address, slots: slots, aside: map[string]time.Time{}}
	for name, value := range env {
		if value != "" {
			s.variables = append(s.variables, name)
		}
	}
	return s
}

// Lead takes the queue if no other server has it, and reports whether this one does.
func (s *Scheduler) Lead() bool {
	if s.lock == nil {
		s.lock, _ = s.home.LockQueue(s.address, s.variables)
	}
	return s.lock != nil
}

// Close leaves the queue to the next server.
func (s *Scheduler) Close() {
	if s.lock != nil {
		_ = s.lock.Release()
	}
	_ = s.StayAwake(nil)
}

// StayAwake keeps the machine from sleeping for as long as a queued run calls
// for it, given every run. Only the first failure is reported.
func (s *Scheduler) StayAwake(runs []view.Summary) error {
	switch wanted := slices.ContainsFunc(awaited(runs, time.Now()), s.keepsAwake); {
	case wanted && s.letSleep == nil:
		var err error
		if s.letSleep, err = awake.Hold("vigil serve has queued runs"); err != nil && !s.warned {
			s.warned = true
			return err
		}
	case !wanted && s.letSleep != nil:
		s.letSleep()
		s.letSleep = nil
	}
	return nil
}

func (s *Scheduler) keepsAwake(id string) bool {
	run, err := s.home.Open(id)
	if err != nil {
		return false
	}
	defer run.Close()
	return run.Spec().Settings.KeepAwake
}

// Due names the runs to start now, given every run.
func (s *Scheduler) Due(runs []view.Summary) []string {
	now := time.Now()
	return due(slices.DeleteFunc(slices.Clone(runs), func(run view.Summary) bool {
		return run.Status == state.Queued && now.Before(s.aside[run.ID])
	}), s.slots, now)
}

// Start takes a run off the queue, if it is still there. One record does that,
// so a crash leaves the run either queued or interrupted, which a keeper resumes.
func (s *Scheduler) Start(ctx context.Context, id string) (started bool, err error) {
	run, err := s.home.Open(id)
	if err == nil {
		started, err = s.start(ctx, run)
		err = errors.Join(err, run.Close())
	}
	if delete(s.aside, id); err != nil {
		s.aside[id] = time.Now().Add(asideFor)
	}
	return started, err
}

func (s *Scheduler) start(ctx context.Context, run *runtree.Run) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, ackPatience)
	defer cancel()
	start, err := run.LockStart(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = start.Release() }()
	reader := run.NewReader()
	// A stop that is still in the inbox comes first.
	if err := settle(reader); err != nil {
		return false, err
	}
	if seen, err := reader.Observe(nil); err != nil || seen.Status != state.Queued {
		return false, err
	}
	if err := run.ClaimWorkspace(ctx); err != nil {
		return false, err
	}
	if err := withJournal(reader, func(journal *runtree.Writer) error { return journal.Append(state.Dequeued{Slots: s.slots}) }); err != nil {
		return false, err
	}
	return true, s.launcher.Start(run)
}
