package dsh

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
)

// record is one line of the session log, with the fields of every type that is read.
type record struct {
	Type string
	Data struct {
		Message struct{ Content []block }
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
	step := episode.Step{Kind: episode.ToolCall, CallID: r.Data.CallID, Tool: r.Data.Name}
	var input struct {
		Command, Pattern, Path, Name string
		FilePath                     string `json:"file_path"`
	}
	arguments := []byte(r.Data.Arguments)
	if !json.Valid(arguments) {
		step.Text = r.Data.Arguments
		return step
	}
	_ = json.Unmarshal(arguments, &input) // an MCP tool may give these names other types
	step.Input, step.Text = arguments, cmp.Or(input.Command, input.FilePath, input.Pattern, input.Path, input.Name)
	return step
}
