package runtree

import (
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Without file notification, which has per-user limits, polling does the whole job.
const fallbackPoll = 100 * time.Millisecond

// Watch wakes its user when a directory may have changed.
type Watch struct {
	// C gets a value after a change, and at the polling interval regardless.
	C    <-chan struct{}
	stop chan struct{}
}

// WatchJournal wakes on new records. A process's death shows only by the poll.
func (r *Run) WatchJournal(poll time.Duration) *Watch { return watch(r.Path(), journalFile, poll) }

// WatchInbox wakes on new commands.
func (r *Run) WatchInbox(poll time.Duration) *Watch { return watch(r.pathOf(inboxDir), "", poll) }

// Close ends the watch.
func (w *Watch) Close() { close(w.stop) }

// watch wakes on changes to the named file in dir, or to any if name is empty.
func watch(dir, name string, poll time.Duration) *Watch {
	wake, stop := make(chan struct{}, 1), make(chan struct{})
	var events <-chan fsnotify.Event
	var failures <-chan error
	watcher, err := fsnotify.NewWatcher()
	if err == nil && watcher.Add(dir) == nil {
		events, failures = watcher.Events, watcher.Errors
	} else {
		poll = min(poll, fallbackPoll)
	}
	go func() {
		if watcher != nil {
			defer watcher.Close()
		}
		ticker := time.NewTicker(poll)
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				return
			case event := <-events:
				if name != "" && filepath.Base(event.Name) != name {
					continue
				}
			case <-failures: //nolint:errcheck // Events may have been lost, which is a reason to look.
			case <-ticker.C:
			}
			trySignal(wake)
		}
	}()
	return &Watch{C: wake, stop: stop}
}
