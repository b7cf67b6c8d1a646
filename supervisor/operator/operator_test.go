package operator

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

// fromPowerShell is what its > operator writes.
func fromPowerShell(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func TestATaskIsTheSameHoweverItWasSaved(t *testing.T) {
	largest := strings.Repeat("a\n", maxTextSize/2-1) + "ab"
	for _, want := range []string{"  - почини café\u00a0日本語 🙂  \n\n    מבחן", largest} {
		for name, saved := range map[string]string{
			"Notepad":     "\ufeff" + strings.ReplaceAll(want, "\n", "\r\n"),
			"PowerShell":  fromPowerShell(want + "\n"),
			"blank lines": "\n\n" + want + "\n \n",
		} {
			if got, err := Text("task", "task.md", []byte(saved)); got != want || err != nil {
				t.Errorf("%s: got %.60q, %v; want %.60q", name, got, err, want)
			}
		}
	}
	for saved, want := range map[string]string{
		largest + "c":                       "over 256 KB",
		fromPowerShell(largest + "c"):       "over 256 KB",
		"one\ncaf\xe9":                      "task.md: line 2: byte 0xE9",
		"PK\x03\x04\x14\x00\x06\x00":        "not a text file",
		fromPowerShell("Fix the tests")[2:]: "without a byte order mark",
	} {
		if _, err := Text("task", "task.md", []byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", saved, err, want)
		}
	}
}
