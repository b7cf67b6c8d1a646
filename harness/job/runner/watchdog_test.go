package runner

import (
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
)

var limits = settings.Watchdog{FirstOutput: 2 * time.Minute, Idle: 10 * time.Minute, ToolIdle: 30 * time.Minute}

// untilFired ticks for at most a day.
func untilFired(dog *watchdog, seen observation) (time.Duration, string) {
	for waited := dog.tick; waited < 24*time.Hour; waited += dog.tick {
		if message := dog.advance(dog.tick, seen).words; message != "" {
			return waited, message
		}
	}
	return 0, ""
}

func TestWatchdogPicksTheLimit(t *testing.T) {
	tokensOnly := adapters.Traits{ReportsTokens: true}
	for name, c := range map[string]struct {
		limits    settings.Watchdog
		traits    adapters.Traits
		hadOutput bool
		seen      observation
		after     time.Duration
		words     string
	}{
		"never speaks":           {limits, tiny.traits, false, observation{}, 2 * time.Minute, "2m (the first-output limit)"},
		"falls silent":           {limits, tiny.traits, true, observation{}, 10 * time.Minute, "10m (the idle limit)"},
		"long build":             {limits, tiny.traits, true, observation{toolOpen: true}, 30 * time.Minute, "tool idle"},
		"hides its tools":        {limits, tokensOnly, true, observation{}, 30 * time.Minute, "tool idle"},
		"hides tools, no output": {limits, tokensOnly, false, observation{}, 2 * time.Minute, "first-output"},
		"plain command":          {limits, adapters.Traits{}, false, observation{}, 30 * time.Minute, "tool idle"},
		"done":                   {limits, tiny.traits, true, observation{done: true}, 5 * time.Second, "to exit"},
		"never stops talking":    {limits, tiny.traits, false, observation{hadOutput: true}, time.Hour, "timeout of 1h"},
		"limits turned off":      {settings.Watchdog{}, tiny.traits, false, observation{}, time.Hour, "timeout"},
		"under a second":         {settings.Watchdog{Idle: 80 * time.Millisecond}, tiny.traits, true, observation{}, 80 * time.Millisecond, "80ms"},
	} {
		dog := newWatchdog(c.limits, time.Hour, 5*time.Second, c.traits)
		dog.advance(0, observation{hadOutput: c.hadOutput})
		if after, message := untilFired(dog, c.seen); after != c.after || !strings.Contains(message, c.words) {
			t.Errorf("%s: %q after %s, want %q after %s", name, message, after, c.words, c.after)
		}
	}
}

func TestWatchdogCountsAwakeTime(t *testing.T) {
	dog := newWatchdog(limits, time.Hour, 0, tiny.traits)
	if message := dog.advance(8*time.Hour, observation{}).words; message != "" {
		t.Fatalf("a night's sleep fired it: %s", message)
	}
	if after, _ := untilFired(dog, observation{}); after != limits.FirstOutput-time.Second {
		t.Errorf("fired %s after waking", after)
	}
}

func TestOpenCallsAndActions(t *testing.T) {
	tr := newTranscript(tiny)
	feed := func(kind, text string) { tr.feed([]byte(line(kind, text))) }
	feed("call", "a")
	feed("call", "b")
	if feed("return", "a"); !tr.toolOpen.Load() {
		t.Error("one result closed two calls")
	}
	if feed("return", "b"); tr.toolOpen.Load() {
		t.Error("a call stayed open")
	}
	for range 30 {
		feed("call", "cat <<END\n\x1b"+strings.Repeat("é", 5000))
	}
	if want := "Bash cat <<END " + strings.Repeat("é", 91) + "..."; len(tr.actions) != keptActions || tr.actions[0] != want {
		t.Errorf("%d actions, the first %q", len(tr.actions), tr.actions[0])
	}
}
