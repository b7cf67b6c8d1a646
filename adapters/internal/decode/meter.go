package decode

import "github.com/vigil/vigil/internal/model/episode"

const bytesPerToken = 4

// Meter estimates tokens from the text of one conversation, for CLIs that report
// usage only at the end. It takes each reply to have read what is new since the
// last one at the full price, and the rest from the provider's cache.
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

// Usage is the total so far, with no cost. It is zero if the model never replied.
func (m *Meter) Usage() episode.Usage {
	if m.output == 0 {
		return episode.Usage{}
	}
	tokens := func(bytes int64) int64 { return (bytes + bytesPerToken - 1) / bytesPerToken }
	return episode.Usage{InputTokens: tokens(m.input), OutputTokens: tokens(m.output), CacheReadTokens: tokens(m.cached), Estimated: true}
}
