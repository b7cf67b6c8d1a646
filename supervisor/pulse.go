package supervisor

import (
	"fmt"
	"os"
	"time"

	"github.com/vigil/vigil/internal/sys/proc"
	"github.com/vigil/vigil/runtree"
)

const (
	pulseInterval = 5 * time.Second
	// A worker is replaced once it has been seen stopped, or without a new heartbeat, this many times in a row.
	maxStopped = 2
	maxQuiet   = int(10 * time.Minute / pulseInterval)
)

// pulse judges a worker by looks and not by the clock, which runs on while the machine sleeps.
type pulse struct {
	lastBeat       int64
	stopped, quiet int
}

// look says what is wrong with the worker, if it should now be replaced.
func (p *pulse) look(stopped bool, beat int64) (trouble string) {
	if p.stopped++; !stopped {
		p.stopped = 0
	}
	if p.quiet++; beat != p.lastBeat || beat == 0 {
		p.lastBeat, p.quiet = beat, 0
	}
	switch {
	case p.stopped >= maxStopped:
		return "was stopped by a signal"
	case p.quiet >= maxQuiet:
		return "has hung"
	}
	return ""
}

// killIfStuck watches a worker until stop is called. Its death then gets it a successor, as any crash does.
func killIfStuck(run *runtree.Run, worker proc.Identity) (stop func()) {
	stopping := make(chan struct{})
	go func() {
		for p := (pulse{}); ; {
			select {
			case <-stopping:
				return
			case <-time.After(pulseInterval):
			}
			if trouble := p.look(worker.Stopped(), run.LastBeat()); trouble != "" {
				fmt.Fprintf(os.Stderr, "vigil supervisor: the worker %s, and is replaced\n", trouble)
				// Its agent may have finished meanwhile, and that is lost unless the worker first stores what it printed.
				if worker.Wake() == nil {
					select {
					case <-stopping:
					case <-time.After(time.Second):
					}
				}
				_ = worker.Kill() // The next look tries again.
			}
		}
	}()
	return func() { close(stopping) }
}
