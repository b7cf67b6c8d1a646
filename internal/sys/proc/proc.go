// Package proc starts and ends process trees so that no process is left behind
// and nothing else is touched. A process is never matched by name, and never
// signalled unless its start time is the one on record.
//
// On Windows, and on Linux after Adopt, no descendant can escape. Otherwise
// descendants are found by parent, session and an environment marker, which
// misses one that has shed all three.
//
// A Windows batch file gets its arguments unchanged, or is not started.
package proc

import (
	"os"
	"strconv"
)

// Identity names one process for good.
type Identity struct {
	PID int `json:"pid"`
	// Start tells a reused pid apart, across reboots too. Setting the clock does not move it.
	Start string `json:"start"`
}

// Exit is how a process ended.
type Exit struct {
	// Code is -1 when Signal is set.
	Code int
	// Signal is a name such as "SIGKILL". Windows has no signals, so there it
	// is "SIGKILL" for a kill by this package, or names the exception of a crash.
	Signal string
}

// Self identifies this process.
func Self() Identity {
	p, ok := inspect(os.Getpid())
	if !ok {
		return Identity{PID: os.Getpid()}
	}
	return p.identity()
}

// Alive reports whether this very process still runs. A zombie does not.
func (id Identity) Alive() bool {
	p, ok := inspect(id.PID)
	return ok && !p.zombie && p.identity() == id
}

// Stopped reports whether this very process has been suspended by a signal.
func (id Identity) Stopped() bool {
	p, ok := inspect(id.PID)
	return ok && p.stopped && p.identity() == id
}

// process is what the system said of one process at one moment.
type process struct {
	pid, parent, session int
	// started orders the processes of one boot. Its unit depends on the system.
	started         uint64
	zombie, stopped bool
}

func (p process) identity() Identity {
	return Identity{PID: p.pid, Start: bootID() + ":" + strconv.FormatUint(p.started, 10)}
}

func (p process) same(q process) bool { return p.pid == q.pid && p.started == q.started }
