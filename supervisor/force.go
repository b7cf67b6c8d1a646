package supervisor

import (
	"errors"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// force kills vigil's own processes if they ignore a request to end the run. The worker does that for agents.
type force struct {
	// After ackTimeout the worker is replaced, and its successor checkpoints the work. After endTimeout the supervisor is killed
	// too.
	ackTimeout, endTimeout time.Duration
	replaced               bool
	// spent is the time spent waiting for processes that have since been killed.
	spent time.Duration
}

// forceFor is nil for a command that does not end the run, given the gate that is open.
func forceFor(command state.Command, gate *state.Gate) *force {
	deniesTheRun := command.Deny && gate != nil && gate.ID == command.Gate && gate.Kind != state.ToolGate
	switch {
	case command.Verb == state.Abort:
		return &force{ackTimeout: 2 * time.Second, endTimeout: 10 * time.Second}
	case command.Verb == state.Stop || command.Verb == state.Interrupt || deniesTheRun:
		return &force{ackTimeout: 5 * time.Second, endTimeout: time.Minute}
	}
	return nil
}

func (f *force) apply(seen runtree.Observation, acknowledged bool, waited time.Duration) error {
	waited -= f.spent
	switch {
	case waited > f.endTimeout, !acknowledged && waited > 2*f.ackTimeout:
		// The next holders of the locks get the full timeouts.
		f.spent, f.replaced = f.spent+waited, false
		return kill(seen.Supervisor, seen.Worker)
	case !acknowledged && !f.replaced && waited > f.ackTimeout:
		f.replaced = true
		return kill(seen.Worker)
	}
	return nil
}

// cleaningUp reports that the worker lock is held by a command or a server in CleanUp, which must not be killed.
func cleaningUp(live runtree.Liveness) bool {
	return live.Starter.Held && live.Starter.Process == live.Worker.Process
}

// kill ends lock holders in order, and waits until they are gone. The journal
// makes that safe at any instant.
func kill(holders ...runtree.Holder) error {
	for _, holder := range holders {
		if holder.Process.PID == 0 {
			continue
		}
		if err := holder.Process.Kill(); err != nil {
			return err
		}
		for began := time.Now(); holder.Process.Alive(); time.Sleep(time.Millisecond) {
			if time.Since(began) > ackTimeout {
				return errors.New("one of the run's processes cannot be ended; it may be stuck on a disk or network mount")
			}
		}
	}
	return nil
}
