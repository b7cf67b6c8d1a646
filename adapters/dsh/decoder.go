package dsh

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

// decoder reads the session log.
type decoder struct {
	started bool
	closing decode.Closing
	// offered names the tools of the latest request.
	offered []string
	end     *turnEnd
	usage   episode.Usage
}

func (d *decoder) Done() bool { return d.end != nil }

func (d *decoder) FailedServers(declared []string, _ string) []string {
	return slices.DeleteFunc(declared, func(name string) bool {
		return d.offered == nil || slices.ContainsFunc(d.offered, func(tool string) bool { return strings.HasPrefix(tool, "mcp__"+name+"__") })
	})
}

// failedCommand ends the output of a command that failed, which is no error to the CLI.
var failedCommand = match.Regexp(`\[exit code: [1-9]\d*\]$`)

func (d *decoder) Line(line []byte) (steps []episode.Step) {
	var r record
	if !decode.JSON(line, &r) {
		return nil
	}
	switch r.Type {
	case "turn/start":
		d.started, d.end = true, nil
		d.closing.Reset()
	case "request/header":
		d.offered = nil
		for _, tool := range r.Data.Header.Tools {
			d.offered = append(d.offered, tool.Name)
		}
	case "assistant/message":
		if text := textOf(r.Data.Message.Content); text != "" {
			d.closing.Add(text)
			steps = append(steps, episode.Step{Kind: episode.Text, Text: text})
		} else if !slices.ContainsFunc(r.Data.Message.Content, func(b block) bool { return b.Type == "tool-call" }) {
			d.closing.Reset()
		}
		return append(steps, d.count(r.Data.Usage)...)
	case "compaction/summary":
		return append(d.count(r.Data.Usage), episode.Step{Kind: episode.Notice, Text: "The conversation was compacted."})
	case "tool/call":
		// A model may tick off its to-do list after its verdict.
		if r.Data.Name != "todo_write" {
			d.closing.Reset()
		}
		return []episode.Step{r.toolCall()}
	case "tool/result":
		results := r.Data.Message.Content
		if r.Data.Message.ToolCallID != "" {
			results = []block{r.Data.Message}
		}
		for _, result := range results {
			text := textOf(result.Content)
			failed := result.IsError || failedCommand().MatchString(text[max(0, len(text)-32):])
			steps = append(steps, episode.Step{Kind: episode.ToolResult, CallID: result.ToolCallID, Text: text, IsError: failed})
		}
	case "llm/retry":
		return []episode.Step{{Kind: episode.Notice, Text: fmt.Sprintf("Retry %d: %s", r.Data.Retry, diagnose.Message(r.Data.Failure.Message))}}
	case "turn/end":
		d.end = &r.Data.Reason
	}
	return steps
}

func (d *decoder) count(used *tokens) []episode.Step {
	if used == nil {
		return nil
	}
	d.usage = d.usage.Plus(episode.Usage{
		InputTokens: used.InputTokens, OutputTokens: used.OutputTokens,
		CacheReadTokens: used.CacheReadTokens, CacheWriteTokens: used.CacheWriteTokens,
	})
	return []episode.Step{decode.UsageStep(d.usage)}
}
