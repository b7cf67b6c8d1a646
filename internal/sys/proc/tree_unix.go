//go:build unix

package proc

import (
	"errors"
	"math"
	"os/exec"
	"slices"
	"syscall"
)

// rootAttributes let a Resident root outlive this process, to end its tree in good order.
func rootAttributes(resident bool) *syscall.SysProcAttr {
	if resident {
		return newSession()
	}
	return sessionThatDiesWithUs()
}

// membership says how the members are found.
type membership struct {
	// adopted means that every member stays a descendant of this process.
	adopted bool
}

// startRoot needs the lock on tracked.
func (t *Tree) startRoot(cmd *exec.Cmd) (err error) {
	t.adopted = tracked.adopting
	t.root, err = startChild(cmd, nil)
	return err
}

// release has nothing to give back, as membership takes no resource here.
func (t *Tree) release() {}

func (t *Tree) askToExit(p process) {
	_ = p.identity().Terminate() // a refusal is reported when the kill meets it too
}

func (t *Tree) kill(p process) error { return killWithGroup(p) }

func (t *Tree) scan(seen group) (found group, complete bool, err error) {
	// Read first: a root that exits during the scan hands its children over unseen.
	exited := t.root.hasExited()
	tracked.Lock()
	defer tracked.Unlock()
	var now table
	if t.adopted {
		now, err = descendants(math.MaxInt)
	} else {
		now, err = everyProcess()
	}
	if err != nil {
		return nil, false, errors.Join(err, killWithGroup(t.root.process))
	}
	now.reapOrphans()

	others := slices.DeleteFunc(slices.Clone(tracked.trees), func(other *Tree) bool { return other == t })
	// An orphan that no tree can claim goes with the last tree that may have made
	// it. A tree without a marker is taken to be less likely to than one with.
	takesOrphans := !slices.ContainsFunc(others, func(other *Tree) bool { return !other.resident && (other.marker != "" || t.marker == "") })
	found = now.family(func(p process) bool {
		return seen.has(p) || t.claims(p) || (takesOrphans && isOrphan(p))
	}, now.claimedBy(others))
	return found, exited && !now.incomplete, nil
}

// claims reports whether p is evidently of this tree, apart from by descent.
func (t *Tree) claims(p process) bool {
	root := t.root.process
	if p.started < root.started {
		return false
	}
	if p.pid == root.pid || p.session == root.pid {
		// Once the session is empty, its number can go to a stranger.
		leader, ok := inspect(root.pid)
		return !ok || leader.same(root)
	}
	hasOwnParent := t.adopted && !isOrphan(p)
	if hasOwnParent || t.inAnotherTree(p) {
		return false
	}
	return hasMarker(p, t.marker)
}

// inAnotherTree keeps trees that share a marker from claiming each other's sessions.
func (t *Tree) inAnotherTree(p process) bool {
	return slices.ContainsFunc(tracked.trees, func(other *Tree) bool {
		return other != t && other.root.process.pid == p.session
	})
}
