// Package episode is the vocabulary for one run of an agent CLI, shared by the adapters
// that produce it and the run tree that stores it. Its JSON form is part of the
// on-disk format.
package episode

import (
	"encoding/json"
	"time"
)

// Role is the part an agent plays in one episode.
type Role string

// The four roles.
const (
	Manager  Role = "manager"
	Executor Role = "executor"
	Auditor  Role = "auditor"
	Reporter Role = "reporter"
)

// Roles lists every role in the order a run meets them.
func Roles() []Role { return []Role{Manager, Executor, Auditor, Reporter} }

// StepKind says what a Step records.
type StepKind string

// The kinds of step.
const (
	Text       StepKind = "text"
	ToolCall   StepKind = "tool_call"
	ToolResult StepKind = "tool_result"
	UsageStep  StepKind = "usage"
	// Notice is the CLI speaking for itself: a retry, a model switch, a warning.
	Notice StepKind = "notice"
)

// Step is one thing an agent said or did, in the same form for every CLI.
type Step struct {
	Kind StepKind `json:"kind"`
	// CallID pairs a tool result with its call.
	CallID string `json:"call_id,omitempty"`
	Tool   string `json:"tool,omitempty"`
	// Text is the prose, the tool's output, or for a call what a person would
	// want to see of it: the command, or the path.
	Text    string          `json:"text,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	IsError bool            `json:"is_error,omitempty"`
	// Attached holds a tool result's images in base64, as the CLI gave them. Images names those that were kept.
	Attached []string `json:"-"`
	Images   []string `json:"images,omitempty"`
	// Usage is the episode's total so far.
	Usage *Usage `json:"usage,omitempty"`
}

// Outcome is how an episode ended. It succeeded exactly when Failure is nil.
type Outcome struct {
	Answer string `json:"answer,omitempty"`
	// Earlier is the model's messages between its last tool call and the Answer, oldest first.
	Earlier []string `json:"-"`
	Failure *Failure `json:"failure,omitempty"`
	Usage   Usage    `json:"usage,omitzero"`
	// Unasked describes the tool calls that ran with no decision of the policy's.
	Unasked []string `json:"unasked,omitempty"`
	// Overage is set when the usage window is spent and the episode was served at extra cost.
	Overage *Overage `json:"overage,omitempty"`
}

// Overage describes a spent usage window.
type Overage struct {
	ResetAt time.Time `json:"reset_at,omitzero"`
}
