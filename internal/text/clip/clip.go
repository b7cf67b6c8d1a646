// Package clip shortens texts and streams for showing. The result is bounded,
// is cut at a line or a word where one is near, and shows that something was left out.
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
	for _, ends := range breaks {
		if at := strings.LastIndexAny(text[:size+1], ends); at >= size-reach(size) && at > 0 {
			return text[:at]
		}
	}
	return text[:size]
}

// breaks is where to cut, the best first.
var breaks = []string{"\n", " \t"}

// reach is how much of a part may be given up for a better place to cut.
func reach(size int) int { return min(size/2, 200) }

func tail(text string, size int) string {
	start := len(text) - size
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	for _, ends := range breaks {
		if at := strings.IndexAny(text[start-1:], ends); at >= 0 && at <= reach(size) {
			return text[start+at:]
		}
	}
	return text[start:]
}
