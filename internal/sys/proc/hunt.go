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
	// killPatience bounds the wait for a process that SIGKILL does not end: one
	// stuck in the kernel, or one that became another user.
	killPatience = 10 * time.Second
	firstPause   = 200 * time.Microsecond
	longestPause = 20 * time.Millisecond
)

// hunt ends a set of processes that may change while it is being ended.
type hunt struct {
	// look finds the set as it is now. Those seen earlier stay in it even after
	// they lose the tie they were found by. Sure means that none can be missing.
	look func(seen group) (found group, sure bool, err error)
	// ask is needed only with a grace.
	ask  func(process)
	kill func(process) error
}

func (h hunt) run(grace time.Duration, hurry <-chan struct{}) error {
	seen, asked := group{}, group{}
	killAt, pause := time.Now().Add(grace), firstPause
	wasEmpty := true
	for {
		found, sure, err := h.look(seen)
		if err != nil {
			return err
		}
		left := found.living()
		// A process in mid-fork or mid-exec can hide from one look.
		if len(left) == 0 && sure && wasEmpty {
			return nil
		}
		wasEmpty = len(left) == 0
		maps.Copy(seen, found)

		select {
		case <-hurry:
			killAt, pause, hurry = time.Now(), firstPause, nil
		default:
		}
		var refusal error
		if time.Now().Before(killAt) {
			h.askToEnd(found, asked)
		} else {
			for _, p := range left {
				refusal = cmp.Or(h.kill(p), refusal)
			}
		}
		if time.Since(killAt) > killPatience {
			return survivorsError(left, refusal)
		}
		if !wasEmpty || !sure {
			time.Sleep(pause)
			pause = min(pause+pause/2, longestPause)
		}
	}
}

// askToEnd asks each process once. One that appears later under a living parent
// is left to that parent, which may have started it to clean up.
func (h hunt) askToEnd(found, asked group) {
	first := len(asked) == 0
	for _, p := range found.living() {
		if _, hasParent := found[p.parent]; !asked.has(p) && (first || !hasParent) {
			asked[p.pid] = p
			h.ask(p)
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
	return fmt.Errorf("could not end processes %v: still there %s after being killed", pids, killPatience)
}

// Sweep cleans up after a crash. It kills and waits for every process that
// carries the marker ("NAME=value"), each root that is still the same process,
// every orphan that this process adopted, and their descendants and session
// mates. It spares this process, its ancestors and its live Trees.
func Sweep(marker string, roots ...Identity) error {
	look := func(seen group) (group, bool, error) {
		own.Lock()
		defer own.Unlock()
		now, err := everyProcess()
		if err != nil {
			return nil, false, err
		}
		now.reapOrphans()
		found := now.family(func(p process) bool {
			return seen.has(p) || isOrphan(p) || slices.Contains(roots, p.identity()) || carries(p, marker)
		}, now.claimedBy(own.trees))
		return found, !now.shifting, nil
	}
	return hunt{look: look, kill: killAlone}.run(0, nil)
}

func killAlone(p process) error { return p.identity().Kill() }
