package supervisor

import (
	"context"
	"slices"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/runtree/view"
)

// schedulePoll is how soon a queued run's time is noticed.
const schedulePoll = time.Second

// Run adopts, revives and schedules runs until ctx ends, and says what it does.
func (s *Scheduler) Run(ctx context.Context, runs *runtree.Monitor, say func(line string)) {
	s.reviver, s.runs, s.say = s.spawner.newReviver(), runs, say
	wake, leave := s.runs.Subscribe(runtree.AllRuns)
	defer leave()
	ticker := time.NewTicker(schedulePoll)
	defer ticker.Stop()
	// Revive first, so that no notification announces the end of a run that is about to resume.
	_, _, _ = s.runs.Rows(true)
	s.reviveAll(ctx)
	s.spawner.sendPendingNotices(s.home)
	for {
		s.reviveAll(ctx)
		s.schedule(ctx)
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-ticker.C:
		}
	}
}

func (s *Scheduler) reviveAll(ctx context.Context) {
	// Of two runs in one workspace, the one that was last at work gets it.
	for _, summary := range s.runs.Unsupervised() {
		if ctx.Err() != nil {
			return
		}
		switch done, err := s.reviver.check(ctx, s.home, summary); {
		case err != nil:
			s.say("Run " + summary.ID + " is left as it is: " + err.Error())
		case done != "":
			s.say("Run " + summary.ID + " " + done + ".")
		}
	}
}

// schedule starts the queued runs whose turn has come.
func (s *Scheduler) schedule(ctx context.Context) {
	if !s.Lead() {
		return
	}
	runs := s.runsIfQueued(false)
	if err := s.stayAwake(runs); err != nil {
		s.say("This machine cannot be kept awake (" + err.Error() + "); the queue pauses if it sleeps.")
	}
	// The monitor may lag, so it only says when a look at the disk is worth it.
	if len(s.dueNow(runs)) == 0 {
		return
	}
	// A run that has just crashed gets its slot and its workspace back before a queued one can take them.
	_, _, _ = s.runs.Rows(true)
	s.reviveAll(ctx)
	for _, id := range s.dueNow(s.runsIfQueued(true)) {
		if ctx.Err() != nil {
			return
		}
		switch started, err := s.dequeue(ctx, id); {
		case err != nil:
			s.say("Run " + id + " could not be started, and will be tried again: " + err.Error())
		case started:
			s.say("Run " + id + " left the queue.")
		}
		s.runs.Recheck(id)
	}
}

// runsIfQueued is every run, or none while the queue is empty.
func (s *Scheduler) runsIfQueued(fresh bool) []view.Summary {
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
