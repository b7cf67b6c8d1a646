package decode

import (
	"slices"
	"strings"

	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
)

// maxClosing bounds the earlier messages that are kept. The latest stay, as a verdict comes last.
const maxClosing = 2 << 20

// Closing is what the model has said since its last tool call. A verdict may be in any of those messages, or run across them.
type Closing struct {
	messages []string
	size     int
}

// Add takes one more message.
func (c *Closing) Add(message string) {
	if strings.TrimSpace(message) == "" {
		return
	}
	for c.size > maxClosing {
		c.size -= len(c.messages[0])
		c.messages = slices.Clone(c.messages[1:])
	}
	c.messages, c.size = append(c.messages, message), c.size+len(message)
}

// Reset makes what has been said so far commentary.
func (c *Closing) Reset() { *c = Closing{} }

// Last is the latest message, if any.
func (c *Closing) Last() string {
	if len(c.messages) == 0 {
		return ""
	}
	return c.messages[len(c.messages)-1]
}

// Outcome is that of a turn that completed: a success, unless nothing was said.
func (c *Closing) Outcome(usage episode.Usage) episode.Outcome {
	outcome := diagnose.Answered(c.Last(), usage)
	if len(c.messages) > 1 {
		outcome.Earlier = c.messages[:len(c.messages)-1]
	}
	return outcome
}
