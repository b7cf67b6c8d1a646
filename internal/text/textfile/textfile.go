// Package textfile reads text as people save it. Whatever the byte order mark,
// Unicode encoding or line ending, the result is UTF-8 with LF endings; anything
// else is refused rather than guessed at.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Decode returns the text of a file. Its error names the line and the fix.
func Decode(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return "", errors.New("line 1: the file is UTF-32; save it as UTF-8")
	}
	// TextEdit and WordPad save this unless they are told otherwise.
	if bytes.HasPrefix(data, []byte(`{\rtf1`)) {
		return "", errorAfter("", "this is rich text (RTF)")
	}
	text := string(data)
	if order := utf16Order(data); order != nil {
		var err error
		if text, err = fromUTF16(data, order); err != nil {
			return "", err
		}
	}
	text = strings.TrimLeft(text, "\ufeff")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	// A file converted twice ends its lines with CR CR LF.
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n").Replace(text)

	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", errorAfter(text[:at], "a NUL byte, so this is not a text file")
	}
	for at, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], "\ufffd") {
			return "", errorAfter(text[:at], fmt.Sprintf("byte 0x%02X is not valid UTF-8", text[at]))
		}
	}
	return text, nil
}

func errorAfter(good, problem string) error {
	return fmt.Errorf("line %d: %s; save the file as plain text in UTF-8", strings.Count(good, "\n")+1, problem)
}

// utf16Order returns nil unless data is UTF-16.
func utf16Order(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 2 && order.Uint16(data) == 0xfeff || plainlyUTF16(data, order) {
			return order
		}
	}
	return nil
}

// plainlyUTF16 looks for ASCII characters padded to two bytes. They must
// outnumber unpadded pairs, or UTF-8 with a stray NUL would be read as Chinese.
func plainlyUTF16(data []byte, order binary.ByteOrder) bool {
	isText := func(c uint16) bool { return c >= ' ' && c <= '~' || c == '\n' || c == '\r' || c == '\t' }
	var padded, pairs int
	for rest := data; len(rest) >= 2; rest = rest[2:] {
		switch unit := order.Uint16(rest); {
		case isText(unit):
			padded++
		case isText(unit>>8) && isText(unit&0xff):
			pairs++
		}
	}
	return padded >= 2 && padded > pairs && padded*20 >= len(data)
}

func fromUTF16(data []byte, order binary.ByteOrder) (string, error) {
	var text strings.Builder
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); r == utf8.RuneError {
				break
			}
			data = data[2:]
		}
		text.WriteRune(r)
	}
	if len(data) > 0 {
		return "", errorAfter(text.String(), "the UTF-16 text is damaged")
	}
	return text.String(), nil
}
