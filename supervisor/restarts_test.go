package supervisor

import (
	"testing"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/state"
)

var midnight = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func TestRestartsBackOffAndThenGiveUp(t *testing.T) {
	var crashes restarts
	for n, want := 1, firstDelay; n <= maxCrashes; n, want = n+1, 2*want {
		if delay, giveUp := crashes.after(midnight, false); delay != want || giveUp != (n == maxCrashes) {
			t.Errorf("crash %d: wait %s, give up: %t", n, delay, giveUp)
		}
	}
}

func TestCrashesAreForgottenAfterProgressOrALongCalm(t *testing.T) {
	for name, c := range map[string]struct {
		calm             time.Duration
		progress, giveUp bool
	}{
		"progress":     {0, true, false},
		"a long calm":  {forgetAfter + time.Second, false, false},
		"a short calm": {forgetAfter - time.Second, false, true},
	} {
		crashes := restarts{count: maxCrashes - 1, last: midnight}
		if delay, giveUp := crashes.after(midnight.Add(c.calm), c.progress); giveUp != c.giveUp || !giveUp && delay != firstDelay {
			t.Errorf("after %s: wait %s, give up: %t", name, delay, giveUp)
		}
	}
}

func TestOnlyWorkThatIsNotRepeatedIsProgress(t *testing.T) {
	for _, c := range []struct {
		event state.Event
		want  bool
	}{
		{state.EpisodeEnded{Role: episode.Executor}, true},
		{state.Checked{}, true},
		{state.EpisodeEnded{Role: episode.Executor, Cut: true}, false},
		// Every new worker writes these, so they would hide a loop.
		{state.WorkerStarted{}, false},
		{state.Checkpointed{}, false},
		{state.EpisodeStarted{}, false},
	} {
		if got := isProgress(c.event); got != c.want {
			t.Errorf("%T %+v is progress: %t", c.event, c.event, got)
		}
	}
}
