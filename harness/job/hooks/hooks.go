// Package hooks runs the operator's own hooks as Claude Code would, whichever
// CLI is at work. A hook ends in bounded time and memory with no process left,
// and can block something but never allow it.
package hooks

import (
	"cmp"
	"slices"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

// Site is what all of a run's hooks have in common. It is safe for concurrent use.
type Site struct {
	Hooks                        []settings.Hook
	Shell                        settings.Shell
	Mode                         settings.Mode
	RunID, Workspace, Transcript string
	// Env is the hooks' whole environment, apart from CLAUDE_PROJECT_DIR.
	Env map[string]string
	// Marker is the "NAME=value" that the hooks' processes are known by.
	Marker string
	// Closing Abort kills the hooks that are running. They count as Failed.
	Abort <-chan struct{}
	// Background, if set, runs the async hooks of a tool call. Any others are waited for, as the run is about to go on or end.
	Background func(hook func(abort <-chan struct{}) state.HookResult)
}

// Ending is how a run is about to end.
type Ending struct {
	Status, Reason, Reply string
	// Active means that a Stop hook has already sent the run back to work.
	Active bool
}

// Stop fires the Stop hooks, whose matchers mean nothing.
func (s Site) Stop(in Ending) []state.HookResult {
	return s.fire(settings.StopHook, "", stopInput{
		commonInput: s.commonInput(settings.StopHook), Status: in.Status, Reason: in.Reason, Reply: in.Reply, Active: in.Active,
	})
}

// PreCompact fires the hooks that match the trigger. None is ever Blocked or Halted.
func (s Site) PreCompact(trigger string) []state.HookResult {
	return s.fire(settings.PreCompactHook, trigger, compactInput{commonInput: s.commonInput(settings.PreCompactHook), Trigger: trigger})
}

// PreToolUse fires the hooks that match the call, once for each file of a patch.
// Every denial is Blocked, so none is ever Halted.
func (s Site) PreToolUse(use episode.ToolUse) (firings []state.HookResult) {
	if !settings.HasHook(s.Hooks, settings.PreToolUseHook) {
		return nil
	}
	calls := use.Parts
	if calls == nil {
		calls = []episode.ToolUse{use}
	}
	for _, call := range calls {
		input := toolInput{commonInput: s.commonInput(settings.PreToolUseHook), Name: call.Name, Input: plainObject(call.Input), CallID: use.CallID}
		input.Dir = cmp.Or(use.Dir, s.Workspace)
		concerned := s
		concerned.Hooks = slices.DeleteFunc(slices.Clone(s.Hooks), func(hook settings.Hook) bool { return !s.meets(hook.If, call) })
		firings = append(firings, concerned.fire(settings.PreToolUseHook, call.Name, input)...)
		if _, blocked := state.Blocking(firings); blocked {
			break
		}
	}
	return firings
}
