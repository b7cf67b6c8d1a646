package gemini

import (
	"encoding/json"

	"github.com/vigil/vigil/internal/model/episode"
)

// record is one line of the CLI's stream-json.
type record struct {
	Type    string `json:"type"`
	Session string `json:"session_id"`
	Role    string `json:"role"`
	Content string `json:"content"`

	ToolName   string          `json:"tool_name"`
	ToolID     string          `json:"tool_id"`
	Parameters json.RawMessage `json:"parameters"`
	Output     string          `json:"output"`

	Status   string `json:"status"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Error    struct {
		Message string `json:"message"`
	} `json:"error"`
	Stats *stats `json:"stats"`
}

// stats covers every model that the episode used. Input includes Cached.
type stats struct {
	Total  int64 `json:"total_tokens"`
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
	Cached int64 `json:"cached"`
	// Models is empty if no request was made.
	Models map[string]struct{} `json:"models"`
}

// usage counts thinking, which shows only in the total, as the output it is billed as.
func (s stats) usage() episode.Usage {
	cached := max(s.Cached, 0)
	return episode.Usage{}.Plus(episode.Usage{InputTokens: s.Input - cached, OutputTokens: max(s.Output, s.Total-s.Input), CacheReadTokens: cached})
}
