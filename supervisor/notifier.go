package supervisor

import (
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

const (
	noticeTimeout = 5 * time.Second
	notifierPoll  = time.Second
)

// Notify gives a run that has targets a notifier. That process is not one of
// the run's: it holds neither the workspace nor a slot, and outlasts the others.
// One that finds another at work waits its turn.
func (sp Spawner) Notify(run *runtree.Run) {
	if len(run.Spec().Settings.Notify.Targets) == 0 || run.Gone() {
		return
	}
	child, err := spawn(sp.Notifier, run)
	if err != nil {
		return // A run does not fail for this, and its supervisor tries again.
	}
	for began := time.Now(); !notifying(run) && time.Since(began) < noticeTimeout; {
		select {
		case <-child.Exited():
			return
		case <-time.After(time.Millisecond):
		}
	}
}

func notifying(run *runtree.Run) bool {
	return len(run.Notifiers()) == len(run.Spec().Settings.Notify.Targets)
}

// keepNotifier restarts the notifier whenever it dies, and checks one last time when stop is called.
func (sp Spawner) keepNotifier(run *runtree.Run) (stop func()) {
	if len(run.Spec().Settings.Notify.Targets) == 0 {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for pause, last := notifierPoll, false; !last; {
			select {
			case <-time.After(pause):
			case <-stopping:
				last = true
			}
			if notifying(run) {
				pause = notifierPoll
			} else {
				sp.Notify(run)
				pause *= 2 // A notifier that keeps crashing must not fill the log.
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// sendPendingNotices starts a notifier for each run that went down recently, in case a shutdown lost its last notice. One with
// nothing to send just exits.
func (sp Spawner) sendPendingNotices(home *runtree.Home) {
	runs, _ := home.List()
	for _, summary := range runs {
		if summary.Alive || summary.Status == state.Queued || time.Since(summary.UpdatedAt) > reviveWithin {
			continue
		}
		if run, err := home.Open(summary.ID); err == nil {
			sp.Notify(run)
			_ = run.Close()
		}
	}
}

// AwaitNotices gives the last notification of a run that is down a moment to go
// out, for a command whose exit may take its container with it.
func AwaitNotices(run *runtree.Run) {
	for began := time.Now(); len(run.Notifiers()) > 0 && time.Since(began) < noticeTimeout; {
		time.Sleep(controlPoll)
	}
}
