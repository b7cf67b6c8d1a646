// Package textfile reads text as people save it: UTF-8, or UTF-16 with a byte
// order mark, with any line ending. The result is UTF-8 with LF endings; anything
// else is refused rather than guessed at.
package textfile

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns the text of a file. Its error names the line and the fix.
func Decode(data []byte) (string, error) {
	// The UTF-8 decoder would hide invalid bytes behind U+FFFD, so they are passed through and found below.
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", refusal("", err.Error())
	}
	text, isUTF16 := string(decoded), startsWithUnit(data, 0xfe, 0xff)
	offset := 2 // of r in UTF-16 data
	for at, r := range text {
		switch {
		case r == 0:
			return "", refusal(text[:at], "a NUL byte, so this is not a text file, or is UTF-32, or UTF-16 without a byte order mark")
		case r != utf8.RuneError:
		case !strings.HasPrefix(text[at:], "\ufffd"):
			return "", refusal(text[:at], fmt.Sprintf("byte 0x%02X is not valid UTF-8", text[at]))
		case isUTF16 && !startsWithUnit(data[offset:], 0xff, 0xfd):
			return "", refusal(text[:at], "the UTF-16 text is damaged")
		}
		offset += 2 * utf16.RuneLen(r)
	}
	return withLF(strings.TrimLeft(text, "\ufeff")), nil
}

// startsWithUnit looks for a UTF-16 code unit in either byte order.
func startsWithUnit(data []byte, high, low byte) bool {
	return bytes.HasPrefix(data, []byte{high, low}) || bytes.HasPrefix(data, []byte{low, high})
}

func withLF(text string) string {
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	// A file converted twice ends its lines with CR CR LF.
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n").Replace(text)
}

func refusal(before, problem string) error {
	return fmt.Errorf("line %d: %s; save the file as plain text in UTF-8", strings.Count(withLF(before), "\n")+1, problem)
}
