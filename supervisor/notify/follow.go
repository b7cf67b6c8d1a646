package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

const (
	// Records arrive by file notification. Only the death of the run's processes is found by polling.
	livePoll, endingPoll = time.Second, 10 * time.Millisecond
	// A notice older than staleAfter is dropped if the run has moved on since.
	staleAfter = time.Minute
	// shutdownGrace is how long the notifier outlives a SIGTERM, to send the record of the run's own termination.
	shutdownGrace = 10 * time.Second
	// revivalGrace is how long a server has to resume a run before its crash is told.
	revivalGrace = 10 * time.Second
)

// Follow is the notifier process. It sends what the run's journal calls for, and
// returns once the run is down and all is sent or given up. Failures go to log.
func Follow(ctx context.Context, run *runtree.Run, env map[string]string, log io.Writer) error {
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })()
	env = agentenv.WithPath(run.Spec().Settings.Env, env)
	// Each target locks and reads for itself, so that a dead one delays no other.
	errs := make([]error, len(run.Spec().Settings.Notify.Targets))
	var all sync.WaitGroup
	for n := range errs {
		all.Go(func() { errs[n] = sender{settings: run.Spec().Settings, n: n, env: env}.follow(sending, run, log) })
	}
	all.Wait()
	return errors.Join(errs...)
}

func (s sender) follow(ctx context.Context, run *runtree.Run, log io.Writer) error {
	lock, err := run.LockNotices(ctx, s.n)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Release() }()
	watch := run.WatchJournal(livePoll)
	defer watch.Close()
	reader, picker, told := run.NewReader(), filter{longWait: s.target().LongWait}, run.Notified(s.n)
	var supervised time.Time
	for !run.Gone() {
		var due []notice
		seen, err := reader.Observe(func(record state.Record) {
			if n, ok := picker.take(record, reader.State()); ok && n.seq > told && slices.Contains(s.target().On, n.Occasion) {
				due = append(due, n)
			}
		})
		if err != nil {
			return err
		}
		for i, n := range due {
			if superseded := i < len(due)-1 || n.Status != seen.State.Status; superseded && time.Since(n.At) > staleAfter {
				continue
			}
			s.tell(ctx, run, n, log)
			if ctx.Err() != nil {
				return ctx.Err() // The next notifier sends it.
			}
			_ = run.SetNotified(s.n, n.seq) // A full disk must not stop the notices, one of which may report it.
		}
		// No record tells of a crash, so only the notifier that saw it does.
		crashed := !supervised.IsZero() && seen.Status == state.Interrupted && !seen.State.Status.Ended()
		switch {
		case seen.Supervisor.Held, seen.Worker.Held && !supervised.IsZero():
			supervised = time.Now()
		case seen.Alive(), crashed && serverIsUp(run) && time.Since(supervised) < revivalGrace:
		case len(due) > 0: // Sending took time, so look at the run again.
			continue
		default:
			if crashed && slices.Contains(s.target().On, settings.OnEnd) {
				s.tell(ctx, run, crashNotice(seen), log)
			}
			return nil
		}
		var soon <-chan time.Time
		if !seen.NeedsWorker() {
			soon = time.After(endingPoll)
		}
		select {
		case <-watch.C:
		case <-soon:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

func serverIsUp(run *runtree.Run) bool {
	_, up := run.Home().Server()
	return up
}

func (s sender) tell(ctx context.Context, run *runtree.Run, n notice, log io.Writer) {
	n.URL = s.link(run)
	if err := s.send(ctx, retries, n); err != nil {
		fmt.Fprintf(log, "vigil notify: target %d (%s) was not told %q: %v\n", s.n+1, s.target().Kind, n.Title, err)
	}
}

// link is the run's page, if there is a dashboard to show it.
func (s sender) link(run *runtree.Run) string {
	server, _ := run.Home().Server()
	base := cmp.Or(s.settings.Notify.PublicURL, server)
	if base == "" {
		return ""
	}
	return strings.TrimRight(base, "/") + "/#/runs/" + run.ID()
}
