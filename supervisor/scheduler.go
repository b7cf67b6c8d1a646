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

// A run that could not be started is skipped for this long, so that it keeps no other from its slot.
const retryDelay = 30 * time.Second

// Scheduler starts queued runs. Only one to a state directory does so at a
// time, and any other takes over when it goes. It is not safe for concurrent use.
type Scheduler struct {
	spawner   Spawner
	home      *runtree.Home
	address   string
	variables []string
	slots     int
	lock      *runtree.Lock
	retryAt   map[string]time.Time
	// releaseAwake is set while the machine is wanted awake.
	releaseAwake func()
	warned       bool

	// Run sets these.
	reviver *reviver
	runs    *runtree.Monitor
	say     func(line string)
}

// NewScheduler keeps up to slots runs at work. The address and the environment are its server's.
func (sp Spawner) NewScheduler(home *runtree.Home, address string, env map[string]string, slots int) *Scheduler {
	s := &Scheduler{spawner: sp, home: home, address: address, slots: slots, retryAt: map[string]time.Time{}}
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
	_ = s.stayAwake(nil)
}

// stayAwake keeps the machine from sleeping for as long as a queued run calls
// for it, given every run. Only the first failure is reported.
func (s *Scheduler) stayAwake(runs []view.Summary) error {
	switch wanted := slices.ContainsFunc(upcoming(runs, time.Now()), s.keepsAwake); {
	case wanted && s.releaseAwake == nil:
		var err error
		s.releaseAwake, err = awake.Hold("vigil serve has queued runs")
		if err != nil && !s.warned {
			s.warned = true
			return err
		}
	case !wanted && s.releaseAwake != nil:
		s.releaseAwake()
		s.releaseAwake = nil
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

// dueNow names the runs to start now, given every run.
func (s *Scheduler) dueNow(runs []view.Summary) []string {
	now := time.Now()
	return due(slices.DeleteFunc(slices.Clone(runs), func(run view.Summary) bool {
		return run.Status == state.Queued && now.Before(s.retryAt[run.ID])
	}), s.slots, now)
}

// dequeue takes a run off the queue, if it is still there. One record does that,
// so a crash leaves the run either queued or interrupted, which a reviver resumes.
func (s *Scheduler) dequeue(ctx context.Context, id string) (started bool, err error) {
	run, err := s.home.Open(id)
	if err == nil {
		started, err = s.start(ctx, run)
		err = errors.Join(err, run.Close())
	}
	delete(s.retryAt, id)
	if err != nil {
		s.retryAt[id] = time.Now().Add(retryDelay)
	}
	return started, err
}

func (s *Scheduler) start(ctx context.Context, run *runtree.Run) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, ackTimeout)
	defer cancel()
	start, err := run.LockStart(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = start.Release() }()
	reader := run.NewReader()
	// A stop that is still in the inbox comes first.
	if err := cleanUp(reader); err != nil {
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
	return true, s.spawner.Start(run)
}
