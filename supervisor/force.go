package supervisor

import (
	"errors"
	"time"

	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/runtree"
)

// force deals with vigil's own processes ignoring a request to end the
// run. An agent that ignores it is the worker's business.
type force struct {
	// After toAcknowledge the worker is replaced, and its successor checkpoints the work.
	// After toEnd the supervisor goes too.
	toAcknowledge, toEnd time.Duration
	replaced             bool
	// spent is the wait that went on processes which are now gone.
	spent time.Duration
}

// forceFor is nil for a command that does not end the run, given the gate that is open.
func forceFor(command state.Command, gate *state.Gate) *force {
	deniesTheRun := command.Deny && gate != nil && gate.ID == command.Gate && gate.Kind != state.ToolGate
	switch {
	case command.Verb == state.Abort:
		return &force{toAcknowledge: 2 * time.Second, toEnd: 10 * time.Second}
	case command.Verb == state.Stop || command.Verb == state.Interrupt || deniesTheRun:
		return &force{toAcknowledge: 5 * time.Second, toEnd: time.Minute}
	}
	return nil
}

func (f *force) apply(seen runtree.Observation, acknowledged bool, waited time.Duration) error {
	switch waited -= f.spent; {
	case waited > f.toEnd || !acknowledged && waited > 2*f.toAcknowledge:
		// Whoever takes the locks next has ignored nothing yet.
		f.spent, f.replaced = f.spent+waited, false
		return kill(seen.Supervisor, seen.Worker)
	case !acknowledged && !f.replaced && waited > f.toAcknowledge:
		f.replaced = true
		return kill(seen.Worker)
	}
	return nil
}

// tidying reports that the journal is held by a command or a server that is
// settling the run. That is the operator's own process, and no worker.
func tidying(live runtree.Liveness) bool {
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
			if time.Since(began) > ackPatience {
				return errors.New("one of the run's processes cannot be ended; it may be stuck on a disk or network mount")
			}
		}
	}
	return nil
}
