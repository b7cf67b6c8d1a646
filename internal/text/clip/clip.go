// Package clip shortens texts and streams for showing. The result is bounded,
// never splits a character, and shows that something was left out.
package clip

import (
	"strings"
	"unicode/utf8"
)

const gap = "\n[... cut ...]\n"

// Middle keeps the start and the end of text, which usually say the most, in at most limit bytes.
func Middle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	room := limit - len(gap)
	if room <= 0 {
		return head(text, limit)
	}
	return head(text, room/2) + gap + tail(text, room-room/2)
}

// Line puts text on one line of at most limit bytes.
func Line(text string, limit int) string {
	const ellipsis = "..."
	line := strings.Join(strings.Fields(text), " ")
	if len(line) <= limit {
		return line
	}
	if limit <= len(ellipsis) {
		return head(line, limit)
	}
	return head(line, limit-len(ellipsis)) + ellipsis
}

func head(text string, size int) string {
	size = max(size, 0)
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

func tail(text string, size int) string {
	start := len(text) - size
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}
