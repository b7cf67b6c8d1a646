package hooks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/sys/proc"
)

const exitBlock = 2

// answer is what a hook may print. Its suppressOutput needs no field: a firing
// never holds the text of an answer.
type answer struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Decision   string `json:"decision"`
	Reason     string `json:"reason"`
	Message    string `json:"systemMessage"`
	Specific   struct {
		Context          string `json:"additionalContext"`
		Permission       string `json:"permissionDecision"`
		PermissionReason string `json:"permissionDecisionReason"`
	} `json:"hookSpecificOutput"`
}

// resultOf reads a hook that ended by itself.
func resultOf(event settings.HookEvent, exit proc.Exit, stdout, stderr string) state.HookResult {
	firing := read(event, stdout)
	switch {
	case exit.Code == exitBlock && blocks(firing):
		firing = state.HookResult{Status: state.HookBlocked, Reason: cmp.Or(stderr, firing.Reason)}
	case exit.Code == exitBlock:
		firing = state.HookResult{Status: state.HookBlocked, Reason: stderr, Output: firing.Output}
	case exit.Code != 0 && !blocks(firing):
		firing = state.HookResult{Status: state.HookFailed, Reason: describeExit(exit, stderr), Output: firing.Output}
	}
	if !blocks(firing) {
		return firing
	}
	firing.Reason = cmp.Or(strings.TrimSpace(firing.Reason), "the hook gave no reason")
	switch {
	case event == settings.PreCompactHook:
		firing.Status, firing.Reason = state.HookFailed, "a PreCompact hook cannot hold anything back: "+firing.Reason
	case event == settings.PreToolUseHook && firing.Status == state.HookHalted:
		firing.Status = state.HookBlocked
	}
	return firing
}

func blocks(f state.HookResult) bool {
	return f.Status == state.HookBlocked || f.Status == state.HookHalted || f.Status == state.HookAsked
}

func read(event settings.HookEvent, stdout string) state.HookResult {
	if !strings.HasPrefix(stdout, "{") {
		return state.HookResult{Status: state.HookPassed, Output: stdout}
	}
	// A field of the wrong type is skipped, and does not undo a block beside it.
	var a answer
	err := json.Unmarshal([]byte(stdout), &a)
	if event != settings.PreToolUseHook {
		a.Specific.Permission = ""
	}
	firing := state.HookResult{Status: state.HookPassed, Message: a.Message, Context: a.Specific.Context}
	switch permission := a.Specific.Permission; {
	case a.Continue != nil && !*a.Continue:
		firing.Status, firing.Reason = state.HookHalted, cmp.Or(a.StopReason, a.Specific.PermissionReason)
	case permission == "deny" || a.Decision == "block":
		firing.Status, firing.Reason = state.HookBlocked, cmp.Or(a.Specific.PermissionReason, a.Reason)
	case permission == "ask":
		firing.Status, firing.Reason = state.HookAsked, cmp.Or(a.Specific.PermissionReason, a.Reason)
	case err != nil:
		firing.Status, firing.Reason, firing.Output = state.HookFailed, "its JSON answer cannot be read: "+err.Error(), stdout
	case permission != "" && permission != "allow":
		firing.Status, firing.Reason = state.HookFailed, fmt.Sprintf(`its permissionDecision is %q; use "allow", "ask" or "deny"`, permission)
	case a.Decision != "" && a.Decision != "approve" && a.Decision != "allow":
		firing.Status, firing.Reason = state.HookFailed, fmt.Sprintf(`its decision is %q; use "block", or leave it out`, a.Decision)
	}
	return firing
}

// rewritten is the input that a hook wants in place of the call's own, if that differs.
// Not every CLI can be made to run another call than it asked about, and the first must not run instead.
func rewritten(stdin, stdout string) json.RawMessage {
	var call struct {
		Input map[string]any `json:"tool_input"`
	}
	var reply struct {
		Specific struct {
			Input map[string]any `json:"updatedInput"`
		} `json:"hookSpecificOutput"`
	}
	if json.Unmarshal([]byte(stdin), &call) != nil || json.Unmarshal([]byte(stdout), &reply) != nil || call.Input == nil {
		return nil
	}
	for key, value := range reply.Specific.Input {
		if !reflect.DeepEqual(call.Input[key], value) {
			wanted, _ := encode(reply.Specific.Input) // It was just read.
			return json.RawMessage(wanted)
		}
	}
	return nil
}

func describeExit(exit proc.Exit, stderr string) string {
	how := fmt.Sprintf("exit %d", exit.Code)
	if exit.Signal != "" {
		how = "killed by " + exit.Signal
	}
	if stderr == "" {
		return how
	}
	return how + ": " + stderr
}
