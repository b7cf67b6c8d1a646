package dsh

import (
	"encoding/json"
	"strings"

	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/internal/model/episode"
)

// record is one line of the session log, with the fields of every type that is read.
type record struct {
	Type string
	Data struct {
		// From format 4 on, a tool's result is the message itself. Before, it is the one block of its content.
		Message block
		Header  struct{ Tools []struct{ Name string } }
		Usage   *tokens

		CallID, Name string
		// Arguments is the model's own text, and so not always JSON.
		Arguments string

		Retry   int
		Failure fault

		Reason turnEnd
	}
}

type block struct {
	Type, Text string
	ToolCallID string
	Content    []block
	IsError    bool
}

// tokens counts cached input apart, and reasoning as output.
type tokens struct{ InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64 }

type turnEnd struct {
	Kind  string
	Error fault
}

type fault struct {
	Code, Message        string
	Status               int
	ProviderRetryAfterMs float64
}

func textOf(blocks []block) string {
	var text strings.Builder
	for _, b := range blocks {
		if b.Type == "text" {
			text.WriteString(b.Text)
		}
	}
	return text.String()
}

func (r record) toolCall() episode.Step {
	step := episode.Step{Kind: episode.ToolCall, CallID: r.Data.CallID, Tool: r.Data.Name, Text: r.Data.Arguments}
	if input := []byte(r.Data.Arguments); json.Valid(input) {
		step.Input, step.Text = input, decode.Subject(input)
	}
	return step
}
