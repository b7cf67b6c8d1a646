package main

import (
	"testing"

	"github.com/vigil/vigil/internal/confine/policy"
)

func TestPolicyCheckReadsTheSystemsUsualShell(t *testing.T) {
	for system, want := range map[string]policy.Dialect{"windows": policy.PowerShell, "linux": policy.Posix, "darwin": policy.Posix} {
		if got := usualDialect(system); got != want {
			t.Errorf("%s: got %s", system, got)
		}
	}
}
