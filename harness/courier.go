package harness

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// courier carries a run to its store, and commands from there, beside the worker. It never touches the worker's state.
type courier struct {
	run   *runtree.Run
	store *runtree.RunStore
	// news gets a value after each exchange. lost is closed once the run is no longer this machine's, and why then says so.
	wake, news chan struct{}
	lost       chan struct{}
	why        error
	stop       func()

	mu     sync.Mutex
	wanted consignment
	// pushed is the last record that the store has, and problem why it lacks the rest.
	pushed  int64
	problem error
}

// consignment is all that the courier knows of the run.
type consignment struct {
	runtree.Parcel
	settings settings.Settings
	limits   settings.Budget
	receipts map[string]string
}

func startCourier(run *runtree.Run, store *runtree.RunStore, first consignment) *courier {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	c := &courier{run: run, store: store, wanted: first, wake: make(chan struct{}, 1), news: make(chan struct{}, 1), lost: make(chan struct{})}
	c.stop = func() { cancel(); <-done }
	go func() {
		defer close(done)
		c.work(ctx, first.settings.StoreInterval())
	}()
	return c
}

func (c *courier) offer(next consignment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wanted = next
	// A store that is down is tried at the usual pace.
	if c.problem == nil {
		trySend(c.wake)
	}
}

func trySend(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (c *courier) standing() (pushed int64, problem error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pushed, c.problem
}

func (c *courier) work(ctx context.Context, interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	delivered := map[string]bool{}
	for polls := true; ; {
		c.mu.Lock()
		wanted := c.wanted
		c.mu.Unlock()
		err := c.push(ctx, wanted)
		if err == nil && polls {
			if err = c.collect(ctx, wanted, delivered); !isLost(err) {
				err = nil // The next look tries again.
			}
		}
		if isLost(err) {
			c.why = err
			close(c.lost)
			return
		}
		c.mu.Lock()
		if c.problem = err; err == nil {
			c.pushed = wanted.Seq
		}
		c.mu.Unlock()
		trySend(c.news)
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
			polls = false
		case <-ticker.C:
			polls = true
		}
	}
}

func isLost(err error) bool {
	return errors.Is(err, runtree.ErrFenced) || errors.Is(err, runtree.ErrRemoved) || errors.Is(err, runtree.ErrClash)
}

func (c *courier) push(ctx context.Context, wanted consignment) error {
	if wanted.Seq == 0 {
		return nil
	}
	lock, err := c.run.LockStore(ctx)
	if err != nil {
		return err
	}
	return errors.Join(c.store.Push(ctx, c.run, wanted.Parcel), lock.Release())
}

// collect puts the store's commands in the inbox, and removes those that its journal now has.
func (c *courier) collect(ctx context.Context, pushed consignment, delivered map[string]bool) error {
	commands, err := c.store.Collect(ctx, c.run)
	for _, command := range commands {
		if _, applied := pushed.receipts[command.ID]; applied {
			c.store.Acknowledge(ctx, c.run, command.ID)
		} else if !delivered[command.ID] {
			if command.Settings != nil {
				command.Settings = new(pushed.settings.Adopt(*command.Settings, pushed.limits))
			}
			_, sendErr := c.run.Send(command)
			delivered[command.ID] = sendErr == nil
		}
	}
	if budget := pushed.settings.Budget; err == nil && c.run.Spec().InFleet() && (budget.WholeUSD > 0 || budget.WholeTokens > 0) {
		_ = c.store.SyncKin(ctx, c.run) // Their spending then stands as it was last seen.
	}
	return err
}

func consign(journal *runtree.Writer, secrets []string) consignment {
	s, parcel := journal.State(), journal.Parcel()
	parcel.Secrets = secrets
	return consignment{Parcel: parcel, settings: s.Settings, limits: s.Holder.Limits, receipts: maps.Clone(s.Commands.Receipts)}
}

// milestone changes with all that another machine must not miss, or that a person there is waiting to see.
type milestone struct {
	episodes, commands, gates int
	open, atGate              bool
	status                    state.Status
	head                      string
}

func milestoneOf(s *state.State) milestone {
	return milestone{s.Episodes.Count, len(s.Commands.Receipts), s.Gates.Count, s.Episodes.Open != nil, s.Gates.Open != nil, s.Status, s.Head()}
}
