package clip

import (
	"slices"
	"strings"
	"testing"
)

func TestABufferKeepsBothEndsHoweverTheStreamIsCut(t *testing.T) {
	for _, c := range []struct {
		head, tail int
		text, want string
	}{
		{2, 3, "", ""},
		{2, 3, "abcde", "abcde"},
		{1, 3, "éé", "éé"},
		{2, 3, "abcdefg", "ab\n[... 2 bytes left out ...]\nefg"},
		{1, 16, strings.Repeat("0123456789", 20), "0\n[... 183 bytes left out ...]\n4567890123456789"},
		{2, 0, "abcde", "ab\n[... 3 bytes left out ...]\n"},
		{0, 2, "abcde", "\n[... 3 bytes left out ...]\nde"},
		{7, 7, "🌙🌙🌙🌙", "🌙\n[... 8 bytes left out ...]\n🌙"},
	} {
		for _, piece := range []int{1, 3, 100} {
			var log strings.Builder
			b := Buffer{Head: c.head, Tail: c.tail, Log: &log, LogLimit: 4}
			for data := range slices.Chunk([]byte(c.text), piece) {
				if n, err := b.Write(data); n != len(data) || err != nil || len(b.head) > c.head || len(b.tail) > c.tail {
					t.Fatalf("wrote %d of %d, and holds %q and %q: %v", n, len(data), b.head, b.tail, err)
				}
			}
			if b.String() != c.want || b.Size() != int64(len(c.text)) || log.String() != c.text[:min(4, len(c.text))] {
				t.Errorf("%q in pieces of %d: got %q of %d bytes, and logged %q", c.text, piece, b.String(), b.Size(), log.String())
			}
		}
	}
}
