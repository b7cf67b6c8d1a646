package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// ErrAway means that the run has work left, which is not for this machine to do.
var ErrAway = errors.New("the run is not this machine's")

const (
	// staleAfter is how long the store may lack records that are no milestone.
	staleAfter = 30 * time.Second
	// partingTime is how long a run that was told to end waits for its store.
	partingTime = 15 * time.Second
)

// storeLink is a worker's side of its courier, which is nil for a run that no store keeps.
type storeLink struct {
	*courier
	offered   milestone
	offeredAt time.Time
	seq       int64
}

func (w *worker) linkToStore() error {
	if w.state.Store == nil {
		return nil
	}
	store, err := w.Children.OpenStore(w.run)
	if err == nil {
		w.link.courier = startCourier(w.run, store, consignment{settings: w.state.Settings})
	}
	return err
}

// lostRun is closed once another machine has the run.
func (w *worker) lostRun() <-chan struct{} {
	if w.link.courier == nil {
		return nil
	}
	return w.link.lost
}

// keepStoreCurrent offers the run if it is worth a push, or in any case. It fails once the run is another machine's.
func (w *worker) keepStoreCurrent(always bool) error {
	link, s := &w.link, w.state
	select {
	case <-w.lostRun():
		return link.why
	default:
	}
	if link.courier == nil || s.Seq == link.seq || !s.Portable() {
		return nil
	}
	if now := milestoneOf(s); always || now != link.offered || time.Since(link.offeredAt) > staleAfter {
		link.offered, link.offeredAt, link.seq = now, time.Now(), s.Seq
		link.offer(consign(w.journal, w.secretsToWithhold()))
	}
	return nil
}

// secretsToWithhold includes those of the user's .env files, which a new worker has yet to read.
func (w *worker) secretsToWithhold() []string {
	if !w.knowsFileSecrets {
		return w.link.store.Secrets(w.run, w.state)
	}
	return w.site().Secrets()
}

// awaitStore returns once the store has all that has been journaled, or else when the run is to stop.
func (w *worker) awaitStore() (stored bool, _ error) {
	if err := w.keepStoreCurrent(true); err != nil || w.link.courier == nil {
		return err == nil, err
	}
	link, seq := w.link.courier, w.state.Seq
	err := w.runTask(func(c controls) {
		for said := false; ; {
			pushed, problem := link.standing()
			if stored = pushed >= seq; stored {
				if said {
					w.report(state.StoreOutage{})
				}
				return
			} else if problem != nil && !said {
				said = true
				w.report(state.StoreOutage{Why: problem.Error()})
			}
			select {
			case <-link.news:
			case <-c.stop:
				return
			}
		}
	})
	return stored, err
}

// leaveStore pushes the last records. It waits out a store that is down as it would a provider.
func (w *worker) leaveStore() {
	if w.link.courier == nil {
		return
	}
	defer w.link.stop()
	patience := w.state.Settings.Retry.MaxTotal
	if w.state.Status == state.Stopped || w.state.Status == state.Interrupted {
		patience = partingTime
	}
	said := false
	for giveUp := time.After(patience); w.keepStoreCurrent(true) == nil; w.run.Beat() {
		pushed, problem := w.link.standing()
		if pushed >= w.link.seq {
			return
		} else if problem != nil && !said {
			said = true
			_ = w.journal.Append(state.Noted{Text: "the run's last records wait, as " + problem.Error()}) // They matter more than this one.
			continue
		}
		select {
		case <-w.link.news:
		case <-w.link.lost:
		case <-w.terminate:
			w.terminate, giveUp = nil, time.After(partingTime)
		case <-giveUp:
			fmt.Fprintln(os.Stderr, "vigil worker: the store lacks the run's last records, which the next command on it pushes:", problem)
			return
		}
	}
}

// rest gives up the machine. A parent first makes sure that it has missed no news of its children.
func (w *worker) rest(event state.Rested) error {
	if len(w.state.Tasks.Running()) > 0 {
		var syncErr error
		store, seq, wanted := w.link.store, w.state.Seq, runtree.Unfinished(w.state)
		err := w.runTask(func(c controls) {
			if syncErr = store.SyncChildren(c.ctx, w.run, wanted); syncErr != nil {
				pause(c.ctx, wakeInterval)
			}
		})
		if err != nil || syncErr != nil {
			return err
		} else if _, err := w.lookAtChildren(); err != nil || w.state.Seq != seq {
			return err
		}
	}
	return cmp.Or(w.journal.Append(event), ErrAway)
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
