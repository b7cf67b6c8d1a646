package proc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// killTimeout bounds the wait for a process that SIGKILL does not end: one
	// stuck in the kernel, or one that became another user.
	killTimeout  = 10 * time.Second
	firstPause   = 200 * time.Microsecond
	longestPause = 20 * time.Millisecond
)

// terminator ends a set of processes that may change while it is being ended.
type terminator struct {
	// scan finds the set as it is now. Those seen earlier stay in it even after
	// they lose the tie they were found by. Complete means that none can be missing.
	scan func(seen group) (found group, complete bool, err error)
	// askToExit is needed only with a grace.
	askToExit func(process)
	kill      func(process) error
}

func (h terminator) run(grace time.Duration, abort <-chan struct{}) error {
	seen, asked := group{}, group{}
	killAt, pause := time.Now().Add(grace), firstPause
	wasEmpty := true
	for {
		found, complete, err := h.scan(seen)
		if err != nil {
			return err
		}
		left := found.living()
		// A process in mid-fork or mid-exec can hide from one scan.
		if len(left) == 0 && complete && wasEmpty {
			return nil
		}
		wasEmpty = len(left) == 0
		maps.Copy(seen, found)

		select {
		case <-abort:
			killAt, pause, abort = time.Now(), firstPause, nil
		default:
		}
		var refusal error
		if time.Now().Before(killAt) {
			h.askEachToExit(found, asked)
		} else {
			for _, p := range left {
				refusal = cmp.Or(h.kill(p), refusal)
			}
		}
		if time.Since(killAt) > killTimeout {
			return survivorsError(left, refusal)
		}
		if !wasEmpty || !complete {
			time.Sleep(pause)
			pause = min(pause+pause/2, longestPause)
		}
	}
}

// askEachToExit asks each process once. One that appears later under a living parent
// is left to that parent, which may have started it to clean up.
func (h terminator) askEachToExit(found, asked group) {
	first := len(asked) == 0
	for _, p := range found.living() {
		if _, hasParent := found[p.parent]; !asked.has(p) && (first || !hasParent) {
			asked[p.pid] = p
			h.askToExit(p)
		}
	}
}

func survivorsError(left []process, refusal error) error {
	if len(left) == 0 {
		return errors.New("could not make sure that every process has ended")
	}
	pids := make([]int, len(left))
	for i, p := range left {
		pids[i] = p.pid
	}
	slices.Sort(pids)
	if refusal != nil {
		return fmt.Errorf("could not end processes %v: %w", pids, refusal)
	}
	return fmt.Errorf("could not end processes %v: still there %s after being killed", pids, killTimeout)
}

// Sweep cleans up after a crash. It kills and waits for every process that
// carries the marker ("NAME=value"), each root that is still the same process,
// every orphan that this process adopted, and their descendants and session
// peers. It spares this process, its ancestors and its live Trees.
func Sweep(marker string, roots ...Identity) error { return SweepSparing(nil, marker, roots...) }

// SweepSparing is Sweep that also spares some orphans, with their descendants.
func SweepSparing(spared []Identity, marker string, roots ...Identity) error {
	scan := func(seen group) (group, bool, error) {
		tracked.Lock()
		defer tracked.Unlock()
		now, err := everyProcess()
		if err != nil {
			return nil, false, err
		}
		now.reapOrphans()
		found := now.family(func(p process) bool {
			return seen.has(p) || (isOrphan(p) && !slices.Contains(spared, p.identity())) || slices.Contains(roots, p.identity()) || hasMarker(p, marker)
		}, now.claimedBy(tracked.trees))
		return found, !now.incomplete, nil
	}
	return terminator{scan: scan, kill: killProcess}.run(0, nil)
}

func killProcess(p process) error { return p.identity().Kill() }
