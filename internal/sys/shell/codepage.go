package shell

import (
	"io"
	"slices"
	"unicode/utf8"
)

// newCodePageFilter decodes the lines that are not UTF-8. cmd writes in the console's
// code page, and many of the programs that it starts write UTF-8 all the same.
// Changing the code page instead would change it for the user's terminal too.
func newCodePageFilter(next io.WriteCloser, decode func([]byte) []byte) *lineFilter {
	return &lineFilter{next: next, ready: safeToDecode, convert: func(line []byte) []byte {
		if utf8.Valid(line) {
			return line
		}
		return decode(line)
	}}
}

// safeToDecode keeps an unfinished line back only from its first byte beyond ASCII.
func safeToDecode(unfinished []byte) int {
	ascii := slices.IndexFunc(unfinished, func(b byte) bool { return b >= utf8.RuneSelf })
	switch {
	case ascii < 0:
		return len(unfinished)
	case len(unfinished) <= longestHeld:
		return ascii
	}
	lastRune := len(unfinished) - 1
	for len(unfinished)-lastRune < utf8.UTFMax && !utf8.RuneStart(unfinished[lastRune]) {
		lastRune--
	}
	return lastRune
}
