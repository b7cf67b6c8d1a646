package settings

import (
	"slices"
	"time"
)

// Policy is what decides on tool calls, beyond the mode.
type Policy struct {
	// NoHardline turns off the refusals that hold in every mode.
	NoHardline bool   `json:"no_hardline,omitempty"`
	Rules      []Rule `json:"rules,omitempty"`
	// Web gives the executor and the auditor their CLI's web tools.
	Web bool `json:"web,omitempty"`
	// ApprovalTimeout is how long a tool call waits for the operator; zero is forever.
	ApprovalTimeout time.Duration `json:"approval_timeout_ns"`
}

// Decision is what becomes of a tool call.
type Decision string

// The decisions.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Rule decides on the calls that match all of its patterns that are set.
type Rule struct {
	ID       string   `json:"id"`
	Decision Decision `json:"decision"`
	Tool     string   `json:"tool,omitempty"`
	Command  string   `json:"command,omitempty"`
	Path     string   `json:"path,omitempty"`
}

// Sandbox adjusts what the kernel lets agents and checks reach. Paths are absolute.
type Sandbox struct {
	Off           bool     `json:"off,omitempty"`
	Writable      []string `json:"writable,omitempty"`
	Readable      []string `json:"readable,omitempty"`
	Sockets       []string `json:"sockets,omitempty"`
	AuditReadOnly bool     `json:"audit_read_only,omitempty"`
	// Network is the hosts that may be reached, beside the agents' providers. It is nil for no limit.
	Network *[]string `json:"network,omitempty"`
}

// HookEvent is when an operator's hook fires.
type HookEvent string

// The events, named as in Claude Code.
const (
	StopHook       HookEvent = "Stop"
	PreCompactHook HookEvent = "PreCompact"
	PreToolUseHook HookEvent = "PreToolUse"
)

// Hook is one of the operator's own commands.
type Hook struct {
	Event HookEvent `json:"event"`
	// Matcher is a regular expression for the tool's name or the trigger; empty matches all.
	Matcher string        `json:"matcher,omitempty"`
	Command string        `json:"command"`
	Timeout time.Duration `json:"timeout_ns"`
	// Args, even when empty, makes Command a program that is run with no shell.
	Args []string `json:"args,omitzero"`
	// Shell is set where the hook chooses another language than the run's.
	Shell Dialect `json:"shell,omitempty"`
	// If is one of Claude Code's permission rules, which the call must match.
	If string `json:"if,omitempty"`
	// Async means that the hook is not waited for, and so decides nothing.
	Async bool `json:"async,omitempty"`
	// FailsClosed means that a hook which fails blocks the call.
	FailsClosed bool `json:"fails_closed,omitempty"`
}

// HasHook reports whether any of the hooks waits for the event.
func HasHook(hooks []Hook, event HookEvent) bool {
	return slices.ContainsFunc(hooks, func(hook Hook) bool { return hook.Event == event })
}
