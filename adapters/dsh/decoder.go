package dsh

import (
	"encoding/json"
	"fmt"

	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/match"
)

// decoder reads the session log.
type decoder struct {
	started bool
	// answer is the text of the last reply, even if that had none.
	answer string
	end    *turnEnd
	usage  episode.Usage
}

func (d *decoder) Done() bool { return d.end != nil }

// failedCommand ends the output of a command that failed, which is no error to the CLI.
var failedCommand = match.Regexp(`\[exit code: [1-9]\d*\]$`)

func (d *decoder) Line(line []byte) (steps []episode.Step) {
	var r record
	if json.Unmarshal(line, &r) != nil {
		return nil
	}
	switch r.Type {
	case "turn/start":
		d.started, d.answer, d.end = true, "", nil
	case "assistant/message":
		d.answer = textOf(r.Data.Message.Content)
		if d.answer != "" {
			steps = append(steps, episode.Step{Kind: episode.Text, Text: d.answer})
		}
		return append(steps, d.count(r.Data.Usage)...)
	case "compaction/summary":
		return append(d.count(r.Data.Usage), episode.Step{Kind: episode.Notice, Text: "The conversation was compacted."})
	case "tool/call":
		return []episode.Step{r.toolCall()}
	case "tool/result":
		for _, result := range r.Data.Message.Content {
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
