package codex

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
)

// record is one line of `codex exec --json`.
type record struct {
	Type    string  `json:"type"`
	Message string  `json:"message"`
	Error   words   `json:"error"`
	Item    item    `json:"item"`
	Usage   *tokens `json:"usage"`
}

type words struct {
	Message string `json:"message"`
}

type item struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Status  string `json:"status"`
	Text    string `json:"text"`
	Message string `json:"message"`

	Command string `json:"command"`
	Output  string `json:"aggregated_output"`

	Query string `json:"query"`

	Changes []struct {
		Path string `json:"path"`
	} `json:"changes"`

	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Error     words           `json:"error"`
	Result    struct {
		Content []struct {
			Type string `json:"type"`
			Text string `json:"text"`
			Data string `json:"data"`
		} `json:"content"`
	} `json:"result"`
}

const (
	commandItem = "command_execution"
	// searchItem has no status.
	searchItem = "web_search"
)

// call is the item as a tool call, if it is one.
func (i item) call() (episode.Step, bool) {
	step := episode.Step{Kind: episode.ToolCall, CallID: i.ID}
	switch i.Type {
	case commandItem:
		step.Tool, step.Text = "shell", i.Command
	case "file_change":
		var paths []string
		for _, change := range i.Changes {
			paths = append(paths, change.Path)
		}
		step.Tool, step.Text = "apply_patch", strings.Join(paths, " ")
	case searchItem:
		step.Tool, step.Text = searchItem, i.Query
	case "mcp_tool_call":
		step.Tool, step.Input = "mcp__"+i.Server+"__"+i.Tool, i.Arguments
	}
	return step, step.Tool != ""
}

func (i item) output() string {
	var parts []string
	for _, part := range i.Result.Content {
		parts = append(parts, part.Text)
	}
	return cmp.Or(i.Output, i.Error.Message, strings.Join(parts, "\n"))
}

func (i item) images() (encoded []string) {
	for _, part := range i.Result.Content {
		if part.Type == "image" {
			encoded = append(encoded, part.Data)
		}
	}
	return encoded
}

// tokens is a turn's usage. Input includes both kinds of cache, and Output reasoning.
type tokens struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (t tokens) usage() episode.Usage {
	read, write := max(t.CacheRead, 0), max(t.CacheWrite, 0)
	return episode.Usage{InputTokens: max(t.Input-read-write, 0), OutputTokens: max(t.Output, 0), CacheReadTokens: read, CacheWriteTokens: write}
}
