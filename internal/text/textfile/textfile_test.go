package textfile

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	for _, want := range []string{"[run]\nmodel = \"é 日本 🙂 \ufffd\"\n", "почини все тесты\nи сборку\n", "ok", ""} {
		crlf := strings.ReplaceAll(want, "\n", "\r\n")
		for name, saved := range map[string]string{
			"plain":        want,
			"BOM":          "\ufeff" + want,
			"CRLF":         crlf,
			"CR":           strings.ReplaceAll(want, "\n", "\r"),
			"CRCRLF":       strings.ReplaceAll(want, "\n", "\r\r\n"),
			"UTF-16LE BOM": inUTF16("\ufeff"+crlf, binary.LittleEndian),
			"UTF-16BE BOM": inUTF16("\ufeff"+crlf, binary.BigEndian),
		} {
			if got, err := Decode([]byte(saved)); got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
			}
		}
	}
}

func TestWhatIsNotTextIsRefusedWithLineAndFix(t *testing.T) {
	for saved, want := range map[string]string{
		"one\r\ncaf\xe9\n":              "line 2: byte 0xE9",
		"one\ntwo\nabc\x00def\x00":      "line 3: a NUL",
		"\x7fELF\x02\x01\x01\x00\x00":   "line 1: a NUL",
		"\xff\xfea\x00\n\x00b":          "line 2: the UTF-16 text is damaged",
		"\xff\xfe\x3d\xd8a\x00":         "line 1: the UTF-16 text is damaged",
		"\xff\xfe\x00\x00a\x00\x00\x00": "UTF-32",
		"\x00\x00\xfe\xff\x00\x00\x00a": "UTF-32",
		"\ufeffone\rcaf\xe9":            "line 2: byte 0xE9",
		"\xff\xfe\xfd\xff\x3d\xd8":      "line 1: the UTF-16 text is damaged",
		"\xfe\xff\xdc\x00\xdc\x00\x00a": "line 1: the UTF-16 text is damaged",
		inUTF16("почини все тесты\r\n", binary.LittleEndian): "UTF-16 without a byte order mark",
		inUTF16("[run]\n", binary.BigEndian):                 "UTF-16 without a byte order mark",
	} {
		_, err := Decode([]byte(saved))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "save") {
			t.Errorf("%q: got %v; want %q and a fix", saved, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\x3d\xd8"))
	f.Add([]byte("a\r\nb"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := Decode(data); err == nil && (!utf8.ValidString(text) || strings.ContainsRune(text, 0)) {
			t.Errorf("accepted %q", text)
		}
	})
}
