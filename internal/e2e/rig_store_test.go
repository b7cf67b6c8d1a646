//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"syscall"

	"github.com/vigil/vigil/fakecli"
)

// newStore makes an empty one, which this machine asks for news often.
func (r *rig) newStore() string {
	store := filepath.Join(r.root, "store.git")
	r.git("init", "-q", "--bare", store)
	r.set("run.store_poll", "100ms")
	r.env["VIGIL_MACHINE"] = "first"
	return store
}

// machine is another one, with no checkout. Its agent plays the same script, and keeps the same count.
func (r *rig) machine(name string) *rig {
	m := newSerialRig(r.t)
	m.side, m.env["VIGIL_MACHINE"] = r.side, name
	for key, value := range r.config {
		m.set(key, value)
	}
	return m
}

// powerOff kills every process of the machine.
func (r *rig) powerOff() {
	r.waitFor("the machine's end", func() bool {
		left := r.processes()
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
			for _, m := range left {
				r.trySignal(m.pid, signal)
			}
		}
		return len(left) == 0
	})
}

// everythingIn is the content of every object that a store has.
func (r *rig) everythingIn(store string) string {
	return r.git("--git-dir="+store, "cat-file", "--batch-all-objects", "--batch")
}

// rolesFor lists the starts of the agent whose prompts have some words.
func (r *rig) rolesFor(words string) string {
	var roles []string
	for _, call := range r.calls("") {
		if strings.Contains(call.Prompt, words) {
			roles = append(roles, call.Role)
		}
	}
	return strings.Join(roles, " ")
}

var hangs = fault(fakecli.Hang)
