package runtree

import "sync"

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
