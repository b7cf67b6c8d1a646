// Package fakecli plays scripted agents, for tests and the demo. One Script
// drives either a fake CLI process (Main) or a model server that a real CLI
// talks to (package modelserver). A prompt that no rule matches is an error,
// never a made-up answer.
package fakecli

import (
	"encoding/json"
	"time"
)

// Script says how to answer each episode. It is stored as JSON.
type Script struct {
	// Rules are tried in order, and the first that matches plays.
	Rules []Rule `json:"rules"`
	// Dir holds the use counts and the log of invocations, so that they last across
	// processes and kills. A fake CLI needs it for any rule with Times.
	Dir string `json:"dir,omitempty"`
	// Workspace is where a server resolves relative paths. A fake CLI uses its
	// working directory.
	Workspace string `json:"workspace,omitempty"`
}

// Rule is one scripted episode and the conditions under which it plays. A
// condition left at zero matches anything.
type Rule struct {
	// Role and Round come from the prompt's "Role: x. Round: n." line.
	Role  string `json:"role,omitempty"`
	Round int    `json:"round,omitempty"`
	// Contains must be in the prompt, and Lacks must not.
	Contains string `json:"contains,omitempty"`
	Lacks    string `json:"lacks,omitempty"`
	// IfFile must exist in the workspace, and UnlessFile must not.
	IfFile     string `json:"if_file,omitempty"`
	UnlessFile string `json:"unless_file,omitempty"`
	// Times limits how many episodes the rule plays. On a server, a rule with a
	// Fault counts failed requests instead, since a real CLI retries by itself.
	Times int `json:"times,omitempty"`

	Steps  []Step `json:"steps,omitempty"`
	Answer string `json:"answer,omitempty"`
	// Fault comes after the steps, in place of the answer.
	Fault *Fault `json:"fault,omitempty"`

	// The cost and tokens are the episode's totals, spread evenly over its model
	// replies: one for each tool call, and the answer. With no tokens given, each
	// reply takes 100 in and 20 out. A real CLI works out its own cost.
	CostUSD      float64 `json:"cost_usd,omitempty"`
	InputTokens  int64   `json:"input_tokens,omitempty"`
	OutputTokens int64   `json:"output_tokens,omitempty"`
	// Overage serves the episode at extra cost from a usage window that is spent
	// for another hour. Only Claude reports it, and the real one only under OAuth.
	Overage bool `json:"overage,omitempty"`
}

// Step is one thing the agent does. It pauses, waits and speaks, in that order,
// and then makes at most one of the five kinds of tool call.
type Step struct {
	Pause time.Duration `json:"pause_ns,omitempty"`
	// AwaitFile blocks until that file exists.
	AwaitFile string `json:"await_file,omitempty"`
	Say       string `json:"say,omitempty"`

	Write *File  `json:"write,omitempty"`
	Read  string `json:"read,omitempty"`
	Shell string `json:"shell,omitempty"`
	// Run is a command that a fake CLI starts without a shell.
	Run  []string `json:"run,omitempty"`
	Tool *AnyTool `json:"tool,omitempty"`
}

// File is a file to write.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// AnyTool is a call of any tool. A server completes the bare name of an MCP tool with the
// prefix that the CLI gave it. A fake CLI reports the call and does nothing.
type AnyTool struct {
	Name string `json:"name"`
	// Input is a JSON object, or a JSON string for a tool that takes free text.
	Input json.RawMessage `json:"input,omitempty"`
}

// Fault is a failure of the provider or of the CLI itself.
type Fault struct {
	Kind FaultKind `json:"kind"`
	// RetryAfter is the delay that a RateLimit asks for.
	RetryAfter time.Duration `json:"retry_after_ns,omitempty"`
	// ResetIn is how long a UsageLimit lasts; an hour by default.
	ResetIn time.Duration `json:"reset_in_ns,omitempty"`
	// Message replaces the usual words.
	Message string `json:"message,omitempty"`
}

// FaultKind names a way to fail.
type FaultKind string

// The faults.
const (
	RateLimit  FaultKind = "rate_limit"
	Overloaded FaultKind = "overloaded"
	// UsageLimit is a spent subscription window or daily quota.
	UsageLimit      FaultKind = "usage_limit"
	BadKey          FaultKind = "bad_key"
	NoCredit        FaultKind = "no_credit"
	UnknownModel    FaultKind = "unknown_model"
	ContextOverflow FaultKind = "context_overflow"
	ServerError     FaultKind = "server_error"
	// Drop cuts the connection in the middle of a reply.
	Drop FaultKind = "drop"
	// Hang goes silent for good.
	Hang FaultKind = "hang"
	// Crash kills the process that called Main. A server cannot play it.
	Crash FaultKind = "crash"
)
