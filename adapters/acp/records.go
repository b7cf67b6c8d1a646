package acp

import (
	"cmp"
	"encoding/json"

	"github.com/vigil/vigil/internal/model/episode"
)

// record is one line of the bridge's stream. One field is set.
type record struct {
	// Sent is the size of a prompt.
	Sent int `json:"sent,omitempty"`
	// Unusable names an MCP server that the agent could not be given.
	Unusable string `json:"unusable,omitempty"`
	// Update is the agent's own session update.
	Update json.RawMessage `json:"update,omitempty"`
	// Asked is a call that the agent wanted permission for, and Denial why it got none.
	Asked  *call  `json:"asked,omitempty"`
	Denial string `json:"denial,omitempty"`
	// Reply is the agent's own answer to a prompt. More means that another prompt follows.
	Reply json.RawMessage `json:"reply,omitempty"`
	More  bool            `json:"more,omitempty"`
	Error *fault          `json:"error,omitempty"`
}

type fault struct {
	Code    int             `json:"code,omitempty"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// update has the fields of every kind of session update that is read. The SDK's own types refuse a whole update for one odd field.
type update struct {
	Type string `json:"sessionUpdate"`
	call
	MessageID string `json:"messageId"`
	// Used is the size of the context, in tokens.
	Used int64
	Cost *struct {
		Amount   float64
		Currency string
	}
}

// call is a tool call, as far as the agent has described it.
type call struct {
	ID        string                  `json:"toolCallId"`
	Kind      string                  `json:"kind,omitempty"`
	Title     string                  `json:"title,omitempty"`
	Status    string                  `json:"status,omitempty"`
	Input     json.RawMessage         `json:"rawInput,omitempty"`
	Locations []struct{ Path string } `json:"locations,omitempty"`
	// Content is a list of items for a call, and one block for a piece of a message.
	Content json.RawMessage `json:"content,omitempty"`
}

type block struct{ Type, Text, Data string }

// item is a part of a call's content: a block, or a change to a file.
type item struct {
	Content       block
	Path, NewText string
	OldText       *string
}

func (c call) items() (items []item) {
	_ = json.Unmarshal(c.Content, &items) // What is of another shape says nothing.
	return items
}

// maxCalls bounds memory when calls are never closed.
const maxCalls = 1024

// calls is those that are open, by their ids.
type calls map[string]call

// merge takes an update, which gives only what has changed, and returns the call as it now stands.
func (open calls) merge(next call) call {
	known := open[next.ID]
	next.Kind, next.Title, next.Status = cmp.Or(next.Kind, known.Kind), cmp.Or(next.Title, known.Title), cmp.Or(next.Status, known.Status)
	if len(next.Input) <= len("null") {
		next.Input = known.Input
	}
	if len(next.Locations) == 0 {
		next.Locations = known.Locations
	}
	if next.Content == nil {
		next.Content = known.Content
	}
	if delete(open, next.ID); !next.ended() && len(open) < maxCalls {
		open[next.ID] = next
	}
	return next
}

func (c call) ended() bool { return c.Status == "completed" || c.Status == "failed" }

// promptReply is how a turn ended.
type promptReply struct {
	StopReason string
	Usage      *struct{ InputTokens, OutputTokens, ThoughtTokens, CachedReadTokens, CachedWriteTokens, TotalTokens int64 }
}

// usage takes the total to tell whether the input includes the cache, and the output the thinking.
func (r promptReply) usage() episode.Usage {
	u := r.Usage
	if u == nil {
		return episode.Usage{}
	}
	cached, input, output := u.CachedReadTokens+u.CachedWriteTokens, u.InputTokens, u.OutputTokens
	rest := u.TotalTokens - input - output
	if rest >= cached {
		rest -= cached
	} else if u.TotalTokens > 0 {
		input -= cached
	}
	return episode.Usage{}.Plus(episode.Usage{
		InputTokens: input, OutputTokens: output + min(max(rest, 0), u.ThoughtTokens), CacheReadTokens: u.CachedReadTokens, CacheWriteTokens: u.CachedWriteTokens,
	})
}
