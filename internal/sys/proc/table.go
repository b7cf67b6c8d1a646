package proc

import (
	"maps"
	"os"
	"slices"
	"sync"
)

// tracked records what this process started. It is global because parenthood is.
// The lock is held from a fork until the child is on record, and over every use
// of a table, so that a new child is never taken for an orphan.
var tracked struct {
	sync.Mutex
	adopting bool
	// children are those not yet waited for, and trees those not yet ended.
	children []*Child
	trees    []*Tree
}

// table is one scan of the system's processes.
type table struct {
	processes []process
	// incomplete means that a process may have slipped past this scan.
	incomplete bool
}

// group is a set of processes by pid.
type group map[int]process

func (g group) has(p process) bool {
	member, ok := g[p.pid]
	return ok && member.same(p)
}

func (g group) living() []process {
	return slices.DeleteFunc(slices.Collect(maps.Values(g)), func(p process) bool { return p.zombie })
}

// isOrphan reports whether p became our child by adoption. Whatever Start and
// Spawn make is in another session and can never join ours, where the children
// of os/exec are.
func isOrphan(p process) bool {
	return tracked.adopting && p.parent == os.Getpid() && p.session != ownSession() &&
		!slices.ContainsFunc(tracked.children, func(c *Child) bool { return c.process.same(p) })
}

func hasMarker(p process, marker string) bool {
	return marker != "" && slices.Contains(environment(p.pid), marker)
}

// reapOrphans collects the dead ones. Each may have forked just before it died.
func (t *table) reapOrphans() {
	for _, p := range t.processes {
		if p.zombie && isOrphan(p) && reap(p.pid) {
			t.incomplete = true
		}
	}
}

// selfAndAncestors is this process and its ancestors.
func (t *table) selfAndAncestors() group {
	all, line := t.byPID(), group{}
	for p, ok := all[os.Getpid()]; ok && !line.has(p); p, ok = all[p.parent] {
		line[p.pid] = p
	}
	return line
}

func (t *table) byPID() group {
	all := make(group, len(t.processes))
	for _, p := range t.processes {
		all[p.pid] = p
	}
	return all
}

// family gathers the processes that match, with their descendants and session
// peers. It never takes or passes through a spared process or our own ancestors, and
// never spreads over a session that they are in or that an outsider leads.
func (t *table) family(matches func(process) bool, spared group) group {
	all, excluded := t.byPID(), t.selfAndAncestors()
	maps.Copy(excluded, spared)
	excludedSessions := map[int]bool{ownSession(): true}
	for _, p := range excluded {
		excludedSessions[p.session] = true
	}

	members, sessions := group{}, map[int]bool{}
	admit := func(p process) {
		members[p.pid] = p
		leader, led := all[p.session]
		if p.session > 0 && !excludedSessions[p.session] && (!led || leader.zombie || p.same(leader)) {
			sessions[p.session] = true
		}
	}
	for _, p := range t.processes {
		if !excluded.has(p) && matches(p) {
			admit(p)
		}
	}
	for size := 0; size != len(members); {
		size = len(members)
		for _, p := range t.processes {
			_, descends := members[p.parent]
			if (descends || sessions[p.session]) && !excluded.has(p) {
				admit(p)
			}
		}
	}
	return members
}
