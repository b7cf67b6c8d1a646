// Package estimate works out tokens from the text that passes through a stream,
// for CLIs that report usage only at the end. An episode in which the model never
// replied is estimated at nothing, and no estimate has a cost.
package estimate

import "github.com/vigil/vigil/internal/model/episode"

const bytesPerToken = 4

// Meter follows one conversation. It takes each reply to have read what is new
// since the last one at the full price, and the rest from the provider's cache.
type Meter struct {
	// Sizes are in bytes. The model has yet to read pending.
	pending, input, cached, output int64
	replying                       bool
}

// Sent counts text on its way to the model: a prompt, or a tool's output.
func (m *Meter) Sent(bytes int) {
	m.pending += int64(bytes)
	m.replying = false
}

// Said counts text from the model: prose, or a tool call.
func (m *Meter) Said(bytes int) {
	if !m.replying {
		m.cached += m.input + m.output
		m.input += m.pending
		m.pending, m.replying = 0, true
	}
	m.output += int64(bytes)
}

// Usage is the total so far.
func (m *Meter) Usage() episode.Usage {
	if m.output == 0 {
		return episode.Usage{}
	}
	tokens := func(bytes int64) int64 { return (bytes + bytesPerToken - 1) / bytesPerToken }
	return episode.Usage{InputTokens: tokens(m.input), OutputTokens: tokens(m.output), CacheReadTokens: tokens(m.cached), Estimated: true}
}
