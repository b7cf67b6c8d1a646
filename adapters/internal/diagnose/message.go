package diagnose

import (
	"strings"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
	"github.com/vigil/vigil/internal/text/match"
)

const (
	// MaxMessage is the most bytes in a failure's message.
	MaxMessage = 2000
	// maxRead bounds the text that is searched for phrases.
	maxRead = 16 << 10
)

var colour = match.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)

// Message makes a CLI's words fit to store: valid UTF-8 with no colour codes,
// and at most MaxMessage bytes, from their start and their end.
func Message(text string) string { return clip.Middle(strings.TrimSpace(plain(text)), MaxMessage) }

// Notice is the step that shows a CLI's words, or none if it said nothing.
func Notice(text string) []episode.Step {
	text = Message(text)
	if text == "" {
		return nil
	}
	return []episode.Step{{Kind: episode.Notice, Text: text}}
}

func plain(text string) string {
	return strings.ReplaceAll(colour().ReplaceAllString(strings.ToValidUTF8(text, "\uFFFD"), ""), "\r\n", "\n")
}
