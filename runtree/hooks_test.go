package runtree

import (
	"slices"
	"testing"
	"time"

	"github.com/vigil/vigil/harness/job/hooks"
	"github.com/vigil/vigil/internal/model/settings"
)

func TestCompletingOverAStopHookIsACaveat(t *testing.T) {
	blocked := hooks.Firing{Outcome: hooks.Blocked, Reason: "lint fails"}
	for name, c := range map[string]struct {
		firings []hooks.Firing
		status  Status
		want    []string
	}{
		"overruled":          {[]hooks.Firing{blocked}, Completed, []string{"The run completed although a Stop hook still objects: lint fails"}},
		"another hook halts": {[]hooks.Firing{blocked, {Outcome: hooks.Halted}}, Completed, nil},
		"stopped":            {[]hooks.Firing{blocked}, Stopped, nil},
	} {
		var s State
		HooksFired{Event: settings.StopHook, Firings: c.firings}.apply(&s, time.Time{})
		Ended{Status: c.status}.apply(&s, time.Time{})
		if got := s.Caveats(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		RoundStarted{Round: 2}.apply(&s, time.Time{})
		if got := s.Caveats(); got != nil {
			t.Errorf("%s, in a later round: got %q", name, got)
		}
	}
}
