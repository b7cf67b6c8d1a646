package runner

import (
	"fmt"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/when"
)

const (
	shortestTick = 5 * time.Millisecond
	longestTick  = 500 * time.Millisecond
)

// watchdog decides when an episode has run or been silent for too long. It
// counts ticks, because on some systems even the monotonic clock runs on while
// the machine sleeps.
type watchdog struct {
	// tick is how often advance is to be called.
	tick              time.Duration
	limits            settings.Watchdog
	timeout, exitWait time.Duration
	traits            adapters.Traits

	elapsed, silence time.Duration
	everHadOutput    bool
}

// observation is the state of the output at a tick.
type observation struct {
	// hadOutput means that there was output since the last tick.
	hadOutput, toolOpen, done bool
}

func newWatchdog(limits settings.Watchdog, timeout, exitWait time.Duration, traits adapters.Traits) *watchdog {
	tick := longestTick
	for _, limit := range []time.Duration{limits.FirstOutput, limits.Idle, limits.ToolIdle, timeout, exitWait} {
		if limit > 0 {
			tick = min(tick, max(limit/10, shortestTick))
		}
	}
	return &watchdog{tick: tick, limits: limits, timeout: timeout, exitWait: exitWait, traits: traits}
}

// expiry is a limit that has been reached.
type expiry struct {
	// words is a sentence that names it. It is empty while there is none.
	words string
	// idle means that the CLI was silent with no tool at work.
	idle bool
}

// advance takes the time since the last call.
func (w *watchdog) advance(gap time.Duration, seen observation) expiry {
	gap = min(max(gap, 0), 2*w.tick)
	w.elapsed += gap
	w.silence += gap
	if seen.hadOutput {
		w.silence, w.everHadOutput = 0, true
	}
	if w.timeout > 0 && w.elapsed >= w.timeout {
		return expiry{words: fmt.Sprintf("the episode reached its timeout of %s", when.Duration(w.timeout))}
	}
	if limit, name, idle := w.silenceLimit(seen); limit > 0 && w.silence >= limit {
		return expiry{fmt.Sprintf("the agent printed nothing for %s (%s)", when.Duration(limit), name), idle}
	}
	return expiry{}
}

func (w *watchdog) silenceLimit(seen observation) (limit time.Duration, name string, idle bool) {
	// A plain command may say nothing until it ends.
	plain := !w.traits.ShowsOpenTools && !w.traits.ReportsTokens
	switch {
	case seen.done:
		return w.exitWait, "the wait for it to exit", true
	case !w.everHadOutput && !plain:
		return w.limits.FirstOutput, "the first-output limit", true
	case seen.toolOpen || !w.traits.ShowsOpenTools:
		return w.limits.ToolIdle, "the tool idle limit", false
	default:
		return w.limits.Idle, "the idle limit", true
	}
}
