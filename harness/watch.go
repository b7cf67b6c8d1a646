package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/git/checkpoint"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// watchedChildren follows the journals of the children that are running.
type watchedChildren struct {
	byID map[string]*watchedChild
	// news gets a value when any may have changed.
	news chan struct{}
}

type watchedChild struct {
	reader *runtree.Reader
	stamp  runtree.Stamp
	done   chan struct{}
}

func (c *watchedChildren) observe(parent *runtree.Run, id string, each func(state.Record, *state.State)) (runtree.Observation, error) {
	if c.byID == nil {
		c.byID, c.news = map[string]*watchedChild{}, make(chan struct{}, 1)
	}
	// A copy from a store may have been written afresh.
	if child := c.byID[id]; child != nil && parent.Spec().Store != nil && !child.reader.Run().Stamp().Continues(child.stamp) {
		c.forget(id)
	}
	if c.byID[id] == nil {
		run, err := openChild(parent, id)
		if err != nil {
			return runtree.Observation{}, err
		}
		c.byID[id] = &watchedChild{reader: run.NewReader(), stamp: run.Stamp(), done: make(chan struct{})}
		go c.forward(run.WatchJournal(wakeInterval), c.byID[id].done)
	}
	reader := c.byID[id].reader
	if reader.Run().Gone() {
		return runtree.Observation{}, runtree.ErrGone
	}
	return reader.Observe(func(record state.Record) {
		if each != nil {
			each(record, reader.State())
		}
	})
}

func (c *watchedChildren) forward(watch *runtree.Watch, done <-chan struct{}) {
	defer watch.Close()
	for {
		select {
		case <-done:
			return
		case <-watch.C:
		}
		select {
		case c.news <- struct{}{}:
		default:
		}
	}
}

func (c *watchedChildren) forget(id string) {
	if child := c.byID[id]; child != nil {
		close(child.done)
		_ = child.reader.Run().Close()
		delete(c.byID, id)
	}
}

func (c *watchedChildren) keepOnly(ids []string) {
	for id := range c.byID {
		if !slices.Contains(ids, id) {
			c.forget(id)
		}
	}
}

// awaitTasks returns as soon as there is news of a child, and at the latest after wakeInterval.
func (w *worker) awaitTasks(until time.Time) error {
	if changed, err := w.lookAtChildren(); changed || err != nil {
		return err
	}
	select {
	case <-w.children.news:
	case <-w.inbox.C:
	case <-w.terminate:
	case <-alarm(until, wallClock()):
	}
	return nil
}

func (w *worker) lookAtChildren() (changed bool, _ error) {
	defer func() { w.children.keepOnly(w.state.Tasks.Running()) }()
	for _, id := range w.state.Tasks.Running() {
		news, err := w.lookAtChild(id, w.state.Tasks.OfRun(id).WasHalted() && w.state.Commands.Halt != nil)
		if changed = changed || news; err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// lookAtChild journals what is new of a child, and revives it if it has lost its supervisor and is not ending.
func (w *worker) lookAtChild(id string, ending bool) (changed bool, _ error) {
	task, event := *w.state.Tasks.OfRun(id), state.TaskSeen{Run: id}
	seen, err := w.children.observe(w.run, id, func(record state.Record, s *state.State) {
		if line := view.ForParent(record, s); record.Seq > task.Child.Seq && line != "" {
			event.Said = append(event.Said, line)
		}
	})
	if err != nil {
		return true, w.journal.Append(state.TaskSetAside{Run: id, Parked: true, Why: "its run cannot be read: " + err.Error()})
	}
	if !ending && seen.NeedsWorker() && !seen.Processes.Supervised && !seen.InFleet() {
		ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
		defer cancel()
		_ = w.Children.Revive(ctx, w.children.byID[id].reader.Run()) // The next look tries again.
	}
	event.Child = view.ChildOf(seen.State)
	if event.Proof != nil && task.IsAttempt {
		if event.Proof.Lines, err = w.countLines(event.Proof.Work); err != nil {
			return false, err
		}
	}
	// The journal's copy has been through JSON, which this one may not survive unchanged.
	task.Child.Seq = event.Seq
	was, _ := json.Marshal(task.Child)
	now, _ := json.Marshal(event.Child)
	if event.Said == nil && bytes.Equal(was, w.masker.Bytes(now)) {
		return false, nil
	}
	return true, w.journal.Append(event)
}

// countLines counts those that some work adds or removes.
func (w *worker) countLines(work state.Work) (lines int, _ error) {
	options, err := w.storeOptions()
	if err != nil {
		return 0, err
	}
	store := checkpoint.OpenReader(options.Git, w.children.byID[work.Run].reader.Run().StorePath())
	patches, _, err := store.Patches(context.Background(), work.From, work.To, "", checkpoint.Limits{Files: math.MaxInt})
	for _, patch := range patches {
		lines += patch.Added + patch.Removed
	}
	return lines, err
}
