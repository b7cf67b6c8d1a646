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
	// counted in the journal, so restarting the keeper does not start a loop.
	maxRevivals = 3
)

// keeper looks after runs for as long as a server is up. It gives a supervisor
// to a worker that lost its own, and resumes what a crash or a reboot cut off.
// It is not safe for concurrent use.
type keeper struct {
	launcher Launcher
	// since is when the keeper began. A SIGTERM after that was somebody's wish.
	since time.Time
	// passed holds the runs that were left alone, as they then stood.
	passed map[string]view.Summary
	starts map[string]*restarts
}

// newKeeper begins keeping as of now.
func (l Launcher) newKeeper() *keeper {
	return &keeper{launcher: l, since: time.Now(), passed: map[string]view.Summary{}, starts: map[string]*restarts{}}
}

// Tend does for a run whatever it needs, and says what that was, if anything.
func (k *keeper) Tend(ctx context.Context, home *runtree.Home, summary view.Summary) (done string, err error) {
	down := !summary.Alive && (summary.Status == state.Interrupted || summary.Status == state.Waiting)
	orphaned := summary.Alive && !summary.Supervised && !summary.Status.Ended()
	if !orphaned && (!down || time.Since(summary.UpdatedAt) > reviveWithin) {
		return "", nil
	}
	if last, ok := k.passed[summary.ID]; ok && last.UpdatedAt.Equal(summary.UpdatedAt) && last.Alive == summary.Alive {
		return "", nil
	}
	run, err := home.Open(summary.ID)
	if err == nil {
		done, err = k.tend(ctx, run)
		err = errors.Join(err, run.Close())
	}
	if delete(k.passed, summary.ID); down && done == "" || err != nil {
		k.passed[summary.ID] = summary
	}
	return done, err
}

// past is what the journal says of a run's recent life.
type past struct {
	// active is when the run was last at work, or was told to go on or to terminate.
	active time.Time
	// progress is the last work that will not have to be done again.
	progress time.Time
	revivals int
}

func (p *past) note(record state.Record) {
	switch event := record.Event.(type) {
	case state.Ended, state.Opened: // Whoever tidies up may write these, long after.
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

func (k *keeper) tend(ctx context.Context, run *runtree.Run) (string, error) {
	// Looking first spares a run that needs nothing the start lock, which would make it read as alive.
	reader, history := run.NewReader(), past{active: run.Spec().CreatedAt}
	seen, err := reader.Observe(history.note)
	if err != nil || !k.wanted(seen, history) {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, ackPatience)
	defer cancel()
	start, err := run.LockStart(ctx)
	if err != nil {
		return "", err
	}
	defer func() { _ = start.Release() }()
	// A stop that is still in the inbox comes first.
	if err := settle(run.NewReader()); err != nil {
		return "", err
	}
	if seen, err = reader.Observe(history.note); err != nil || !k.wanted(seen, history) {
		return "", err
	}
	if k.starts[run.ID()] == nil {
		k.starts[run.ID()] = &restarts{}
	}
	starts := k.starts[run.ID()]
	if _, giveUp := starts.after(time.Now(), history.progress.After(starts.last)); giveUp || !seen.Worker.Held && history.revivals >= maxRevivals {
		return "", fmt.Errorf("it keeps going down without progress; see %s, then: vigil resume %s", run.LogPath(), run.ID())
	}
	if seen.Worker.Held {
		return "got a new supervisor", k.launcher.Start(run)
	}
	return k.revive(ctx, run, reader)
}

func (k *keeper) wanted(seen runtree.Observation, history past) bool {
	switch {
	case seen.Supervisor.Held:
		return false
	case seen.Worker.Held:
		return seen.NeedsWorker()
	case time.Since(history.active) > reviveWithin:
		return false
	case seen.State.Status == state.Interrupted || seen.Commands.Halt != nil && seen.Commands.Halt.Status == state.Interrupted:
		return history.active.Before(k.since)
	}
	return seen.NeedsWorker()
}

func (k *keeper) revive(ctx context.Context, run *runtree.Run, reader *runtree.Reader) (string, error) {
	if err := run.ClaimWorkspace(ctx); err != nil {
		return "", err
	}
	// A resume would pass the gate, which is for the operator to do.
	if current := reader.State(); current.Status == state.Waiting && !current.AtToolGate() {
		return "got a new supervisor, and waits at its gate", k.launcher.Start(run)
	}
	command := state.Command{ID: state.RevivalPrefix + strings.ToLower(rand.Text()[:12]), Verb: state.Resume, NoWait: reader.State().NoWait}
	seen, err := deliver(ctx, run, reader, command, func() error { return settle(run.NewReader()) })
	if err == nil && seen.NeedsWorker() {
		err = k.launcher.Start(run)
	}
	return "was interrupted, and is resumed", err
}
