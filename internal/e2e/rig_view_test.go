//go:build unix

package e2e

import (
	"os"
	"testing"

	"github.com/vigil/vigil/internal/confine/sandbox"
)

// hasView reports whether runs on this machine get a private view.
func hasView() bool { return sandbox.Probe().Available && sandbox.ProbeView(os.TempDir()).Available }

// newRigWithoutView is a machine that allows no namespaces, where an auditor writes the real workspace.
func newRigWithoutView(t *testing.T) *rig {
	t.Helper()
	r := newRig(t)
	r.noView = true
	return r
}

// inBothSandboxes runs a test with a private view, and with Landlock alone.
func inBothSandboxes(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Helper()
	needSandbox(t)
	t.Run("view", func(t *testing.T) {
		if !hasView() {
			t.Skip(sandbox.ProbeView(os.TempDir()).Why)
		}
		test(t, newRig(t))
	})
	t.Run("landlock", func(t *testing.T) { test(t, newRigWithoutView(t)) })
}
