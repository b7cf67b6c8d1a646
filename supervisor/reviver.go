package supervisor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

const (
	// A run that has been down for longer is left to its operator.
	reviveWithin = 24 * time.Hour
	// maxRevivals bounds the resumes in a row that get a run nowhere. They are
	// counted in the journal, so restarting the reviver does not start a loop.
	maxRevivals = 3
)

// reviver looks after runs for as long as a server is up. It gives a supervisor
// to a worker that lost its own, and resumes what a crash or a reboot cut off.
// It is not safe for concurrent use.
type reviver struct {
	spawner Spawner
	// since is when the server began. A SIGTERM after that was deliberate, and is not undone.
	since time.Time
	// skipped holds the runs that were left alone, which are not read again until they change.
	skipped map[string]view.Summary
	starts  map[string]*restarts
}

func (sp Spawner) newReviver() *reviver {
	return &reviver{spawner: sp, since: time.Now(), skipped: map[string]view.Summary{}, starts: map[string]*restarts{}}
}

// check adopts or revives a run that needs it, and says what it did, if anything.
func (k *reviver) check(ctx context.Context, home *runtree.Home, summary view.Summary) (done string, err error) {
	down := !summary.Alive && (summary.Status == state.Interrupted || summary.Status == state.Waiting)
	orphaned := summary.Alive && !summary.Supervised && !summary.Status.Ended()
	// A child is revived by its parent.
	if summary.Parent != "" || !orphaned && (!down || time.Since(summary.UpdatedAt) > reviveWithin) {
		return "", nil
	}
	if last, ok := k.skipped[summary.ID]; ok && last.UpdatedAt.Equal(summary.UpdatedAt) && last.Alive == summary.Alive {
		return "", nil
	}
	run, err := home.Open(summary.ID)
	if err == nil {
		done, err = k.restart(ctx, run)
		err = errors.Join(err, run.Close())
	}
	delete(k.skipped, summary.ID)
	if err != nil || (down && done == "") {
		k.skipped[summary.ID] = summary
	}
	return done, err
}

// activity is what the journal says of a run's recent life.
type activity struct {
	// active is when the run was last at work, or was told to go on or to terminate.
	active time.Time
	// progress is the last work that will not have to be done again.
	progress time.Time
	revivals int
}

func (p *activity) note(record state.Record) {
	switch event := record.Event.(type) {
	case state.Ended, state.Opened: // A cleanup may write these long after the run went down.
	case state.Commanded:
		switch {
		case event.IsRevival():
			p.revivals++
		case event.Verb == state.Resume || event.Verb == state.Answer:
			p.active, p.revivals = record.At, 0
		case event.Verb == state.Interrupt:
			p.active = record.At
		}
	default:
		p.active = record.At
	}
	if isProgress(record.Event) {
		p.progress, p.revivals = record.At, 0
	}
}

func (k *reviver) restart(ctx context.Context, run *runtree.Run) (string, error) {
	// Look before taking the start lock, which would make a run that needs nothing read as alive.
	reader, history := run.NewReader(), activity{active: run.Spec().CreatedAt}
	seen, err := reader.Observe(history.note)
	if err != nil || !k.needsRestart(seen, history) {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, ackTimeout)
	defer cancel()
	start, err := run.LockStart(ctx)
	if err != nil {
		return "", err
	}
	defer func() { _ = start.Release() }()
	// A stop that is still in the inbox comes first.
	if err := cleanUp(run.NewReader()); err != nil {
		return "", err
	}
	if seen, err = reader.Observe(history.note); err != nil || !k.needsRestart(seen, history) {
		return "", err
	}
	if k.starts[run.ID()] == nil {
		k.starts[run.ID()] = &restarts{}
	}
	starts := k.starts[run.ID()]
	_, giveUp := starts.after(time.Now(), history.progress.After(starts.last))
	if giveUp || (!seen.Worker.Held && history.revivals >= maxRevivals) {
		return "", fmt.Errorf("it keeps going down without progress; see %s, then: vigil resume %s", run.LogPath(), run.ID())
	}
	if seen.Worker.Held {
		return "got a new supervisor", k.spawner.Start(run)
	}
	return k.revive(ctx, run, reader)
}

func (k *reviver) needsRestart(seen runtree.Observation, history activity) bool {
	switch {
	case seen.Supervisor.Held:
		return false
	case seen.Worker.Held:
		return seen.NeedsWorker()
	case time.Since(history.active) > reviveWithin, seen.Archived, seen.Away(), seen.InFleet():
		return false
	case seen.State.Status == state.Interrupted, seen.Commands.Halt != nil && seen.Commands.Halt.Status == state.Interrupted:
		return history.active.Before(k.since)
	}
	return seen.NeedsWorker()
}

func (k *reviver) revive(ctx context.Context, run *runtree.Run, reader *runtree.Reader) (string, error) {
	if err := run.ClaimWorkspace(ctx); err != nil {
		return "", err
	}
	// A resume would pass the gate, which is for the operator to do.
	if current := reader.State(); current.Status == state.Waiting && !current.AtToolGate() {
		return "got a new supervisor, and waits at its gate", k.spawner.Start(run)
	}
	command := state.Command{ID: state.RevivalPrefix + strings.ToLower(rand.Text()[:12]), Verb: state.Resume, NoWait: reader.State().NoWait}
	seen, err := deliver(ctx, run, reader, command, func() error { return cleanUp(run.NewReader()) })
	if err == nil && seen.NeedsWorker() {
		err = k.spawner.Start(run)
	}
	return "was interrupted, and is resumed", err
}
