package harness

import (
	"strings"
	"sync"
	"time"

	"github.com/vigil/vigil/harness/config/agentenv"
	"github.com/vigil/vigil/harness/internal/core"
	"github.com/vigil/vigil/harness/job/hooks"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// hookSite gives the hooks the worker's whole environment: they are the operator's own.
func (w *worker) hookSite() hooks.Site {
	return hooks.Site{
		Hooks: w.state.Settings.Hooks, Mode: w.state.Settings.Mode, RunID: w.run.ID(), Workspace: w.state.Workspace,
		Transcript: w.run.JournalPath(), Shell: w.state.Settings.Shell, Env: agentenv.WithPath(w.state.Settings.Env, w.Env), Marker: w.run.Marker(),
	}
}

// backgroundGrace is how long async hooks may go on once their episode is over.
const backgroundGrace = 5 * time.Second

// inBackground gives the site a place for async hooks, which lasts until end is called. Only their failures are journaled.
func (w *worker) inBackground(site *hooks.Site) (end func()) {
	var running sync.WaitGroup
	aborted, abort := signal()
	site.Background = func(hook func(<-chan struct{}) state.HookResult) {
		running.Go(func() {
			if firing := hook(aborted); firing.Status != state.HookPassed {
				w.report(state.Noted{Text: "an async " + string(firing.Event) + " hook failed: " + firing.Reason})
			}
		})
	}
	return func() {
		defer time.AfterFunc(backgroundGrace, abort).Stop()
		running.Wait()
	}
}

func (w *worker) fire(event settings.HookEvent, run func(hooks.Site) []state.HookResult) (state.HooksFired, error) {
	site, fired := w.hookSite(), state.HooksFired{Event: event}
	err := w.runTask(func(c controls) {
		site.Abort = c.abort
		fired.Firings = run(site)
	})
	return fired, err
}

func (w *worker) fireStop(action core.FireStop) error {
	ending := hooks.Ending{
		Status: string(action.Status), Reason: action.Reason, Reply: closingReply(w.state, action.Status), Active: w.state.StopHooks.SentBack > 0,
	}
	fired, err := w.fire(settings.StopHook, func(site hooks.Site) []state.HookResult { return site.Stop(ending) })
	if err != nil {
		return err
	}
	if reason, blocked := state.Blocking(fired.Firings); blocked && action.MayObject {
		for _, firing := range fired.Firings {
			reason += "\n" + firing.Context
		}
		fired.Objection = strings.TrimSpace(reason)
	}
	return w.journal.Append(fired)
}

func (w *worker) fireCompact() error {
	fired, err := w.fire(settings.PreCompactHook, func(site hooks.Site) []state.HookResult { return site.PreCompact("auto") })
	if err != nil {
		return err
	}
	return w.journal.Append(fired)
}
