package claude

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/vigil/vigil/adapters/internal/decode"
)

// record is one line of stream-json. Which fields are set depends on its type.
type record struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`

	Message message `json:"message"`
	// Parent is set on the records of a forked skill.
	Parent string `json:"parent_tool_use_id"`
	apiError
	result
	system
	Window *usageWindow `json:"rate_limit_info"`
}

type message struct {
	ID      string  `json:"id"`
	Model   string  `json:"model"`
	Content []block `json:"content"`
	Usage   tokens  `json:"usage"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	Thinking  string          `json:"thinking"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	// Content is a string or a list of blocks.
	Content json.RawMessage `json:"content"`
	IsError bool            `json:"is_error"`
	Source  struct {
		Data string `json:"data"`
	} `json:"source"`
}

// apiError is the CLI's account of a failed request, on an assistant record of its own making.
type apiError struct {
	IsAPIError bool   `json:"is_api_error_message"`
	Class      string `json:"error"`
	Code       string `json:"api_error"`
	Params     struct {
		ServerMessage string       `json:"server_message"`
		Window        *usageWindow `json:"rate_limit_info"`
	} `json:"api_error_params"`
}

type result struct {
	IsError        bool                   `json:"is_error"`
	Status         int                    `json:"api_error_status"`
	TerminalReason string                 `json:"terminal_reason"`
	Text           string                 `json:"result"`
	Errors         []string               `json:"errors"`
	Turns          *int                   `json:"num_turns"`
	CostUSD        *float64               `json:"total_cost_usd"`
	Usage          tokens                 `json:"usage"`
	ModelUsage     map[string]modelTokens `json:"modelUsage"`
}

type system struct {
	Content     string `json:"content"`
	Attempt     int    `json:"attempt"`
	MaxRetries  int    `json:"max_retries"`
	ErrorStatus int    `json:"error_status"`
	TaskID      string `json:"task_id"`
	Tasks       []struct {
		ID string `json:"task_id"`
	} `json:"tasks"`
	Patch struct {
		Status string `json:"status"`
	} `json:"patch"`
	Servers []struct {
		Name   string `json:"name"`
		Status string `json:"status"`
	} `json:"mcp_servers"`
	PluginErrors []json.RawMessage `json:"plugin_errors"`
}

// usageWindow is the state of a subscription's limit.
type usageWindow struct {
	Status         string  `json:"status"`
	ResetsAt       float64 `json:"resetsAt"`
	IsUsingOverage bool    `json:"isUsingOverage"`
}

// resetAt is zero unless the field is a plausible time in epoch seconds.
func (w usageWindow) resetAt() time.Time {
	if w.ResetsAt <= 0 || w.ResetsAt >= 1e10 {
		return time.Time{}
	}
	return time.Unix(int64(w.ResetsAt), 0).UTC()
}

func textOf(blocks []block) string {
	parts := make([]string, len(blocks))
	for i, b := range blocks {
		parts[i] = b.Text
		if b.Type != "text" {
			parts[i] = "[" + b.Type + "]"
		}
	}
	return strings.Join(parts, "\n")
}

func (b block) output() string {
	var text string
	if json.Unmarshal(b.Content, &text) == nil {
		return text
	}
	var blocks []block
	decode.JSON(b.Content, &blocks)
	return textOf(blocks)
}

func (b block) images() (encoded []string) {
	var blocks []block
	decode.JSON(b.Content, &blocks)
	for _, inner := range blocks {
		if inner.Type == "image" && inner.Source.Data != "" {
			encoded = append(encoded, inner.Source.Data)
		}
	}
	return encoded
}
