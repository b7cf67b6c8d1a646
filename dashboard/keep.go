package dashboard

import (
	"context"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree/view"
	"github.com/vigil/vigil/supervisor"
)

// keep has a goroutine of its own, as starting a run may wait for a lock.
func (s *server) keep(ctx context.Context) {
	keeper := s.Operator.Launcher.NewKeeper()
	wake, leave := s.wakers.join(listTopic)
	defer leave()
	ticker := time.NewTicker(livePoll)
	defer ticker.Stop()
	// A run that is about to be resumed has no end to tell of.
	_, _, _ = s.board.current(true)
	s.tend(ctx, keeper)
	s.Operator.Launcher.SendOwedNotices(s.Home)
	for {
		s.tend(ctx, keeper)
		s.schedule(ctx, keeper)
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-ticker.C:
		}
	}
}

func (s *server) tend(ctx context.Context, keeper *supervisor.Keeper) {
	for _, summary := range s.board.unsupervised() {
		if ctx.Err() != nil {
			return
		}
		switch done, err := keeper.Tend(ctx, s.Home, summary); {
		case err != nil:
			s.Say("Run " + summary.ID + " is left as it is: " + err.Error())
		case done != "":
			s.Say("Run " + summary.ID + " " + done + ".")
		}
	}
}

// schedule starts the queued runs whose turn has come.
func (s *server) schedule(ctx context.Context, keeper *supervisor.Keeper) {
	if s.Scheduler == nil || !s.Scheduler.Lead() {
		return
	}
	runs := s.runsIfQueued(false)
	if err := s.Scheduler.StayAwake(runs); err != nil {
		s.Say("This machine cannot be kept awake (" + err.Error() + "); the queue pauses if it sleeps.")
	}
	// The board may lag, so it only says when a look at the disk is worth it.
	if len(s.Scheduler.Due(runs)) == 0 {
		return
	}
	// What a crash has just cut off gets its slot and its workspace back first.
	_, _, _ = s.board.current(true)
	s.tend(ctx, keeper)
	for _, id := range s.Scheduler.Due(s.runsIfQueued(true)) {
		if ctx.Err() != nil {
			return
		}
		switch started, err := s.Scheduler.Start(ctx, id); {
		case err != nil:
			s.Say("Run " + id + " could not be started, and will be tried again: " + err.Error())
		case started:
			s.Say("Run " + id + " left the queue.")
		}
		s.board.suspect(id)
	}
}

// runsIfQueued is every run, or none while the queue is empty.
func (s *server) runsIfQueued(fresh bool) []view.Summary {
	rows, _, _ := s.board.current(fresh) // A request for the list reports the error.
	if !slices.ContainsFunc(rows, func(r *row) bool { return r.Status == state.Queued }) {
		return nil
	}
	runs := make([]view.Summary, len(rows))
	for i, row := range rows {
		runs[i] = *row.Summary
	}
	return runs
}
