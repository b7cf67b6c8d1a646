package state

import (
	"time"

	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/text/clip"
)

const maxRoundDenials = 5

// Denials is what the run has refused. Count and Latest are of tool calls.
type Denials struct {
	Count  int
	Latest []string
	// Hosts is where its processes were not let connect.
	Hosts []string
	// Outside is the files of a monorepo, by their paths in it, whose changes were thrown away as they are not in the workspace.
	Outside Names
	// Servers is the MCP servers that an episode has had to do without.
	Servers Names
	// Unasked is the tool calls that no policy could deny, as the agent did not ask.
	Unasked Names
}

// ToolDecided is the policy's or the operator's decision on one tool call. Calls that the mode simply allows are not journaled.
type ToolDecided struct {
	Episode int    `json:"episode"`
	Tool    string `json:"tool"`
	// Call is the command or the path, shortened.
	Call     string            `json:"call"`
	Decision settings.Decision `json:"decision"`
	// Reason is hardline:<what>, user-rule:<id> or mode-preset:<id>, or names a hook.
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

func (e ToolDecided) apply(s *State, _ time.Time) {
	if e.Decision != settings.Deny {
		return
	}
	denial := clip.Line(e.Call, 200) + " (" + e.Reason + ")"
	s.Denials.Count++
	s.Denials.Latest = appendBounded(s.Denials.Latest, denial, maxRoundDenials)
	s.Round.Denied = appendBounded(s.Round.Denied, denial, maxRoundDenials)
}
