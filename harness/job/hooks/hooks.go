// Package hooks runs the operator's own hooks as Claude Code would, whichever
// CLI is at work. A hook ends in bounded time and memory with no process left,
// and can hold something back but never let it through.
package hooks

import (
	"cmp"
	"strings"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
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
}

// Outcome is what a hook made of its event.
type Outcome string

// The outcomes. Failed and TimedOut hold nothing back.
const (
	Passed  Outcome = "passed"
	Blocked Outcome = "blocked"
	// Halted is a Stop hook that wants the run to end, whatever other hooks say.
	Halted Outcome = "halted"
	// Asked is a PreToolUse hook that wants the operator to decide.
	Asked    Outcome = "asked"
	Failed   Outcome = "failed"
	TimedOut Outcome = "timed_out"
)

// Firing is one run of one hook. Its JSON form is part of the on-disk format.
type Firing struct {
	Event   settings.HookEvent `json:"event"`
	Command string             `json:"command"`
	Outcome Outcome            `json:"outcome"`
	// Reason is set exactly when the outcome is not Passed.
	Reason string `json:"reason,omitempty"`
	// Message is for the operator, and Context for the model.
	Message string `json:"message,omitempty"`
	Context string `json:"context,omitempty"`
	// Output is what the hook printed, unless that was a JSON answer.
	Output string        `json:"output,omitempty"`
	Took   time.Duration `json:"took_ns"`
}

// Ending is how a run is about to end.
type Ending struct {
	Status, Reason, Reply string
	// Active means that a Stop hook has already sent the run back to work.
	Active bool
}

// Stop fires the Stop hooks, whose matchers mean nothing.
func (s Site) Stop(in Ending) []Firing {
	return s.fire(settings.StopHook, "", stopInput{
		common: s.common(settings.StopHook), Status: in.Status, Reason: in.Reason, Reply: in.Reply, Active: in.Active,
	})
}

// PreCompact fires the hooks that match the trigger. None is ever Blocked or Halted.
func (s Site) PreCompact(trigger string) []Firing {
	return s.fire(settings.PreCompactHook, trigger, compactInput{common: s.common(settings.PreCompactHook), Trigger: trigger})
}

// PreToolUse fires the hooks that match the tool's name. Every denial is
// Blocked, so none is ever Halted.
func (s Site) PreToolUse(use episode.ToolUse) []Firing {
	if !settings.HasHook(s.Hooks, settings.PreToolUseHook) {
		return nil
	}
	input := toolInput{common: s.common(settings.PreToolUseHook), Name: use.Name, Input: plainObject(use.Input), CallID: use.CallID}
	input.Dir = cmp.Or(use.Dir, s.Workspace)
	return s.fire(settings.PreToolUseHook, use.Name, input)
}

// Blocking gives the reasons of the hooks that blocked, one after another.
// Nothing is blocked if any hook halted.
func Blocking(firings []Firing) (reason string, blocked bool) {
	var reasons []string
	for _, firing := range firings {
		if firing.Outcome == Halted {
			return "", false
		}
		if firing.Outcome == Blocked {
			reasons = append(reasons, firing.Reason)
		}
	}
	return strings.Join(reasons, "\n"), len(reasons) > 0
}
