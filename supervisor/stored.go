package supervisor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/git/runstore"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/paths"
	"github.com/vigil/vigil/runtree"
)

// Machine is what a Spawner needs for a run that a store keeps.
type Machine interface {
	OpenStore(home *runtree.Home, url string) (*runtree.RunStore, error)
	// Arrival gives the record by which this machine takes a run, with its own settings if the run's are foreign.
	Arrival(ctx context.Context, run *runtree.Run, s *state.State, foreign bool) (state.Moved, error)
}

// ExitAway is the exit code of a worker whose run goes on elsewhere.
const ExitAway = 66

// OpenStore opens the one that keeps a run.
func (sp Spawner) OpenStore(run *runtree.Run) (*runtree.RunStore, error) {
	return sp.Machine.OpenStore(run.Home(), run.Spec().Store.URL)
}

// withStore keeps every other process from the run's exchange with its store.
func (sp Spawner) withStore(ctx context.Context, run *runtree.Run, use func(*runtree.RunStore) error) error {
	store, err := sp.OpenStore(run)
	if err != nil {
		return err
	}
	lock, err := run.LockStore(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(store), lock.Release())
}

func unreachable(err error) bool {
	_, is := errors.AsType[*runstore.UnreachableError](err)
	return is
}

// catchUp lets a run that is this machine's go on while its store is down. Its worker then waits, and finds out before it pays for anything.
func catchUp(ctx context.Context, store *runtree.RunStore, run *runtree.Run) error {
	heads, err := store.Heads(ctx, run.ID())
	if err == nil {
		return store.CatchUp(ctx, run, heads[run.ID()])
	} else if unreachable(err) && !run.Foreign() && !run.Spec().InFleet() {
		return nil
	}
	return err
}

// startStored starts a run here, or leaves it to its fleet. The caller holds the start lock.
func (sp Spawner) startStored(run *runtree.Run) error {
	ctx := context.Background()
	return sp.withStore(ctx, run, func(store *runtree.RunStore) error {
		if live, err := run.Liveness(); err != nil || live.Attended() {
			return cmp.Or(err, sp.launch(run))
		} else if run.Spec().InFleet() {
			return store.PushAtRest(ctx, run)
		}
		return sp.takeAndLaunch(ctx, store, run)
	})
}

func (sp Spawner) takeAndLaunch(ctx context.Context, store *runtree.RunStore, run *runtree.Run) error {
	if err := sp.take(ctx, store, run); err != nil {
		return err
	}
	return sp.launch(run)
}

// take makes a run this machine's, here and in the store. From then on the store refuses any other that thinks it has the run.
func (sp Spawner) take(ctx context.Context, store *runtree.RunStore, run *runtree.Run) error {
	wasOurs := true
	err := withJournal(run.NewReader(), func(journal *runtree.Writer) error {
		s := journal.State()
		if !run.Foreign() && !s.Away() && s.Holder.Rest == nil {
			return nil
		}
		moved, err := sp.Machine.Arrival(ctx, run, s, run.Foreign() || s.InFleet())
		if err != nil {
			return err
		}
		wasOurs = moved.Settings == nil && !s.InFleet()
		if moved.Place, moved.Rebuild = store.Here, s.Seq > 0 && (s.Away() || !paths.Exists(s.Workspace)); moved.Rebuild && s.Episodes.Open != nil {
			err = journal.Append(s.LostEpisode())
		}
		if err := cmp.Or(err, journal.Append(moved)); err != nil {
			return err
		}
		return run.Own(s)
	})
	if err == nil {
		if err = store.PushAtRest(ctx, run); unreachable(err) && wasOurs {
			return nil
		}
	}
	return err
}

// Claim takes a run and its children from whatever machine has them, and starts none.
func (sp Spawner) Claim(ctx context.Context, run *runtree.Run) error {
	start, err := run.LockStart(ctx)
	if err != nil {
		return err
	}
	for again := true; again; again = errors.Is(err, runtree.ErrFenced) {
		err = sp.withStore(ctx, run, func(store *runtree.RunStore) error {
			if live, err := run.Liveness(); err != nil || live.Attended() {
				return err
			} else if err := catchUp(ctx, store, run); err != nil {
				return err
			}
			return sp.take(ctx, store, run)
		})
	}
	if err := errors.Join(err, start.Release()); err != nil {
		return err
	}
	return run.EachChild(func(child *runtree.Run) error {
		if seen, err := child.Observe(); err != nil || !seen.HeldElsewhere() {
			return err
		}
		return sp.Claim(ctx, child)
	})
}

// Settle pushes what has been written to a run that is down. With no store to take it, that is left to the next look at the run.
func (sp Spawner) Settle(ctx context.Context, run *runtree.Run) error {
	if run.Spec().Store == nil {
		return nil
	}
	err := sp.withStore(ctx, run, func(store *runtree.RunStore) error {
		if live, err := run.Liveness(); err != nil || live.Attended() {
			return err
		}
		return store.PushAtRest(ctx, run)
	})
	if unreachable(err) || errors.Is(err, runtree.ErrRemoved) {
		return nil
	}
	return err
}

var errDown = errors.New("the run has no process here")

// storePoll is how often the store is asked whether another machine has taken a command.
const storePoll = 500 * time.Millisecond

// sendStored delivers a command wherever the run is, and waits until the journal has it. With starts, a run that it gives work to goes on.
func (sp Spawner) sendStored(ctx context.Context, run *runtree.Run, command state.Command, starts bool) error {
	command.ID = cmp.Or(command.ID, strings.ToLower(rand.Text()[:12]))
	errand := errand{Spawner: sp, run: run, command: command, starts: starts}
	for began := time.Now(); ; {
		if live, err := run.Liveness(); err != nil {
			return err
		} else if live.Attended() && !cleaningUp(live) {
			// A worker that is about to leave takes no command, and one that has left may have been the last to.
			seen, err := deliver(ctx, run, run.NewReader(), command, func() error { return errDown })
			if !errors.Is(err, errDown) && (err != nil || seen.Supervisor.Held) {
				return err
			}
		}
		done, err := errand.try(ctx)
		switch {
		case errors.Is(err, runtree.ErrFenced):
			continue
		case errors.Is(err, runtree.ErrRemoved):
			return &RefusedError{Reason: err.Error()}
		case done || err != nil:
			return err
		case time.Since(began) > 2*ackTimeout && command.ByParent:
			return nil
		case time.Since(began) > 2*ackTimeout:
			return fmt.Errorf("machine %s has not answered; the command is saved in the store, and applies on whichever machine has the run next. To take it here: vigil resume %s --store %s",
				errand.machine, run.ID(), run.Spec().Store.URL)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(storePoll):
		}
	}
}

// errand is one command on its way to a stored run.
type errand struct {
	Spawner
	run            *runtree.Run
	command        state.Command
	starts, posted bool
	machine        string
}

func (e *errand) try(ctx context.Context) (done bool, _ error) {
	start, err := e.run.LockStart(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = start.Release() }()
	err = e.withStore(ctx, e.run, func(store *runtree.RunStore) error {
		if live, err := e.run.Liveness(); err != nil || live.Attended() {
			return err
		} else if err := catchUp(ctx, store, e.run); err != nil {
			return err
		}
		seen, err := e.run.Observe()
		if err != nil {
			return err
		}
		refusal, applied := seen.Commands.Receipts[e.command.ID]
		if !applied && e.starts {
			refusal = seen.Consider(e.command).Refused
		}
		switch e.machine = seen.Holder.Machine; {
		case refusal != "":
			return &RefusedError{Reason: refusal}
		case !seen.HeldElsewhere():
			done = true
			return e.applyHere(ctx, store)
		case applied:
			done = seen.Commands.Halt == nil
		case e.command.Base != nil:
			return &RefusedError{Reason: "machine " + e.machine + " has the run; stop it before you give it another base"}
		case !e.posted:
			e.posted = true
			return store.Post(ctx, e.run, e.command)
		}
		return nil
	})
	return done, err
}

func (e *errand) applyHere(ctx context.Context, store *runtree.RunStore) error {
	if _, err := e.run.Send(e.command); err != nil {
		return err
	}
	reader := e.run.NewReader()
	if err := cleanUp(reader); err != nil {
		return err
	}
	s, err := reader.State(), error(nil)
	if e.starts && s.NeedsWorker() && !s.InFleet() {
		err = e.takeAndLaunch(ctx, store, e.run)
	} else if err = store.PushAtRest(ctx, e.run); unreachable(err) && !e.run.Foreign() && !s.InFleet() {
		err = nil
	}
	if refusal := s.Commands.Receipts[e.command.ID]; err == nil && refusal != "" {
		return &RefusedError{Reason: refusal}
	} else if err == nil && e.posted {
		store.Acknowledge(ctx, e.run, e.command.ID)
	}
	return err
}
