package supervisor

import (
	"context"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// keepPoll is how soon a queued run's time is noticed.
const keepPoll = time.Second

// loop is one server's care of all runs.
type loop struct {
	*Scheduler
	keeper *keeper
	runs   *runtree.Monitor
	say    func(line string)
}

// Keep adopts, revives and schedules runs until ctx ends, and says what it does.
func (s *Scheduler) Keep(ctx context.Context, runs *runtree.Monitor, say func(line string)) {
	loop{Scheduler: s, keeper: s.launcher.newKeeper(), runs: runs, say: say}.run(ctx)
}

func (s loop) run(ctx context.Context) {
	wake, leave := s.runs.Subscribe(runtree.AllRuns)
	defer leave()
	ticker := time.NewTicker(keepPoll)
	defer ticker.Stop()
	// A run that is about to be resumed has no end to tell of.
	_, _, _ = s.runs.Rows(true)
	s.tend(ctx)
	s.launcher.sendOwedNotices(s.home)
	for {
		s.tend(ctx)
		s.schedule(ctx)
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-ticker.C:
		}
	}
}

func (s loop) tend(ctx context.Context) {
	// Of two runs in one workspace, the one that was last at work gets it.
	for _, summary := range s.runs.Unsupervised() {
		if ctx.Err() != nil {
			return
		}
		switch done, err := s.keeper.Tend(ctx, s.home, summary); {
		case err != nil:
			s.say("Run " + summary.ID + " is left as it is: " + err.Error())
		case done != "":
			s.say("Run " + summary.ID + " " + done + ".")
		}
	}
}

// schedule starts the queued runs whose turn has come.
func (s loop) schedule(ctx context.Context) {
	if !s.Lead() {
		return
	}
	runs := s.runsIfQueued(false)
	if err := s.StayAwake(runs); err != nil {
		s.say("This machine cannot be kept awake (" + err.Error() + "); the queue pauses if it sleeps.")
	}
	// The monitor may lag, so it only says when a look at the disk is worth it.
	if len(s.Due(runs)) == 0 {
		return
	}
	// What a crash has just cut off gets its slot and its workspace back first.
	_, _, _ = s.runs.Rows(true)
	s.tend(ctx)
	for _, id := range s.Due(s.runsIfQueued(true)) {
		if ctx.Err() != nil {
			return
		}
		switch started, err := s.Start(ctx, id); {
		case err != nil:
			s.say("Run " + id + " could not be started, and will be tried again: " + err.Error())
		case started:
			s.say("Run " + id + " left the queue.")
		}
		s.runs.Recheck(id)
	}
}

// runsIfQueued is every run, or none while the queue is empty.
func (s loop) runsIfQueued(fresh bool) []view.Summary {
	rows, _, _ := s.runs.Rows(fresh) // A request for the list reports the error.
	if !slices.ContainsFunc(rows, func(r *runtree.Row) bool { return r.Status == state.Queued }) {
		return nil
	}
	runs := make([]view.Summary, len(rows))
	for i, row := range rows {
		runs[i] = *row.Summary
	}
	return runs
}
