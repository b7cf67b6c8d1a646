package clip

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestResultFitsAndIsWholeCharacters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(0, 60).Draw(t, "limit")
		for _, got := range []string{Middle(text, limit), Line(text, limit)} {
			if len(got) > limit || !utf8.ValidString(got) {
				t.Fatalf("got %q for limit %d", got, limit)
			}
		}
	})
}

func TestWhatIsKept(t *testing.T) {
	long := "start" + strings.Repeat("-", 100) + "end"
	if got, want := Middle(long, 25), "start\n[... cut ...]\n--end"; got != want {
		t.Errorf("Middle = %q, want %q", got, want)
	}
	if got, want := Line("one\n two   three four", 16), "one two three..."; got != want {
		t.Errorf("Line = %q, want %q", got, want)
	}
}
