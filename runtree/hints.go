package runtree

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// Change is a hint that a run's files are not as they were.
type Change struct {
	// Run is empty when any run may have changed.
	Run string
	// Steps is set when only an episode's steps have.
	Steps bool
}

// Hints watches many runs through one of the few notification queues that a
// user may have. Hints can be lost, and a process's death gives none, so its user polls too.
type Hints struct {
	runs    string
	watcher *fsnotify.Watcher

	mu    sync.Mutex
	users map[string]int
}

// watchRuns calls changed, which must not block, when a run comes or goes and when a watched one changes.
func (h *Home) watchRuns(changed func(Change)) *Hints {
	hints := &Hints{runs: filepath.Join(h.Path(), runsDir), users: map[string]int{}}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return hints
	}
	if watcher.Add(hints.runs) != nil {
		_ = watcher.Close()
		return hints
	}
	hints.watcher = watcher
	go hints.relay(changed)
	return hints
}

// unavailable reports that the system gives no hints at all.
func (h *Hints) unavailable() bool { return h.watcher == nil }

// Close ends all watching.
func (h *Hints) Close() {
	if !h.unavailable() {
		_ = h.watcher.Close()
	}
}

func (h *Hints) relay(changed func(Change)) {
	for {
		select {
		case event, open := <-h.watcher.Events:
			if !open {
				return
			}
			below, _ := filepath.Rel(h.runs, event.Name)
			id, file, _ := strings.Cut(filepath.ToSlash(below), "/")
			steps := strings.HasSuffix(file, "/"+string(StepsFile))
			if steps || file == "" || file == specFile || file == journalFile || strings.HasSuffix(file, ".lock") {
				changed(Change{Run: id, Steps: steps})
			}
		case _, open := <-h.watcher.Errors:
			if !open {
				return
			}
			changed(Change{})
		}
	}
}

// WatchRun gives hints about a run's journal and locks until release is called.
func (h *Hints) WatchRun(id string) (release func()) {
	return h.watch(filepath.Join(h.runs, id))
}

// WatchSteps gives hints about an episode's steps until release is called.
func (h *Hints) WatchSteps(id string, episode int) (release func()) {
	return h.watch(filepath.Join(h.runs, id, filepath.FromSlash(episodeDir(episode))))
}

func (h *Hints) watch(dir string) (release func()) {
	if h.unavailable() {
		return func() {}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.users[dir]++
	_ = h.watcher.Add(dir) // Polling makes up for a watch that the system refuses.
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.users[dir]--
		if h.users[dir] == 0 {
			delete(h.users, dir)
			_ = h.watcher.Remove(dir)
		}
	}
}

// AllRuns is the topic of the list itself. Any other topic is a run's id.
const AllRuns = "*"

// subscribers tells those who wait on a topic to look again. It carries no data and
// never blocks, so a slow client holds up nobody and costs no memory.
type subscribers struct {
	mu      sync.Mutex
	waiting map[chan struct{}]string
}

// Subscribe gives a channel that is signalled when the topic may have changed.
func (w *subscribers) Subscribe(topic string) (wake <-chan struct{}, leave func()) {
	c := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting == nil {
		w.waiting = map[chan struct{}]string{}
	}
	w.waiting[c] = topic
	return c, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.waiting, c)
	}
}

func (w *subscribers) wake(topic string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for c, wanted := range w.waiting {
		if wanted == topic {
			trySignal(c)
		}
	}
}

func trySignal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
