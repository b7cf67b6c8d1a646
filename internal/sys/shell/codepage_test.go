package shell

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func from437(line []byte) []byte {
	text, _ := charmap.CodePage437.NewDecoder().Bytes(line)
	return text
}

func TestLinesInACodePageBecomeUTF8(t *testing.T) {
	long := strings.Repeat("🌙", longestHeld/2)
	for _, c := range []struct {
		text, want string
		piece      int
	}{
		{"caf\x82\r\ncafé 🌙\nna\x8bve", "café\r\ncafé 🌙\nnaïve", 1},
		{"caf\x82\r\ncafé 🌙\nna\x8bve", "café\r\ncafé 🌙\nnaïve", 100},
		{long, long, 4001},
		{strings.Repeat("\x82", 2*longestHeld), strings.Repeat("é", 2*longestHeld), 4001},
	} {
		var got collector
		r := newCodePageFilter(&got, from437)
		for data := range slices.Chunk([]byte(c.text), c.piece) {
			if n, err := r.Write(data); n != len(data) || err != nil || len(r.held) > longestHeld {
				t.Fatalf("wrote %d of %d and holds %d: %v", n, len(data), len(r.held), err)
			}
		}
		if err := r.Close(); err != nil || got.String() != c.want {
			t.Errorf("%.30q in pieces of %d: got %.30q, %v", c.text, c.piece, got.String(), err)
		}
	}
}

func TestAnUnfinishedLineOfASCIIIsNotKeptBack(t *testing.T) {
	var got collector
	if _, err := newCodePageFilter(&got, from437).Write([]byte("listening")); err != nil || got.String() != "listening" {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
