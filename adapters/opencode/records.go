package opencode

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/vigil/vigil/adapters/internal/decode"
	"github.com/vigil/vigil/internal/model/episode"
)

// record is one line of the stream, with the fields of every type that is read.
type record struct {
	Type  string
	Part  part
	Error fault
	// Attempt and WaitMs belong to the "retry" records that plugin.js prints.
	Attempt int
	WaitMs  float64
	// Server belongs to its "server_failed" records.
	Server string
}

type part struct {
	Text string
	// Synthetic text is the CLI's, not the model's.
	Synthetic bool

	Tool, CallID string
	State        struct {
		Status, Output, Error string
		Input                 json.RawMessage
		Metadata              struct{ Exit json.RawMessage }
		Attachments           []struct{ URL string }
	}

	Reason string
	Tokens struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
	Cost float64
}

type fault struct {
	Name string
	Data struct {
		Message, ResponseBody string
		StatusCode            int
		IsRetryable           bool
		ResponseHeaders       map[string]string
	}
}

// toolSteps gives the call and its result together, as the CLI reports them.
func (p part) toolSteps() []episode.Step {
	exit := string(p.State.Metadata.Exit)
	failed := p.State.Status == "error" || (exit != "" && exit != "0")
	return []episode.Step{
		{Kind: episode.ToolCall, CallID: p.CallID, Tool: p.Tool, Text: decode.Subject(p.State.Input), Input: p.State.Input},
		{Kind: episode.ToolResult, CallID: p.CallID, Tool: p.Tool, Text: cmp.Or(p.State.Output, p.State.Error), IsError: failed, Attached: p.images()},
	}
}

func (p part) images() (encoded []string) {
	for _, attachment := range p.State.Attachments {
		if kind, data, ok := strings.Cut(attachment.URL, ";base64,"); ok && strings.HasPrefix(kind, "data:image/") {
			encoded = append(encoded, data)
		}
	}
	return encoded
}

// usage leaves a cost of zero unknown: that is what the CLI reports for a model
// that has no price in its catalog.
func (p part) usage() episode.Usage {
	usage := episode.Usage{
		InputTokens: p.Tokens.Input, OutputTokens: p.Tokens.Output + p.Tokens.Reasoning,
		CacheReadTokens: p.Tokens.Cache.Read, CacheWriteTokens: p.Tokens.Cache.Write,
	}
	if p.Cost > 0 {
		usage.CostUSD = &p.Cost
	}
	return usage
}
