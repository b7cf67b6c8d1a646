package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/vigil/vigil/internal/model/state"
)

func TestAReplyMentionsNobodyAndLoadsNothing(t *testing.T) {
	words := "@team, see a@example.com\n```\n![x](https://example.com/x)\n````\n<img src=x> closes #1 " + strings.Repeat("word ", 40) + strings.Repeat("x", 100)
	body := ReplyBody(state.Reply{Outcome: state.Fixed, Words: words}, "night", "abc")
	if live := Unfenced(body); !slices.Equal(live, []string{"Fixed in abc (by vigil run `night`).", "", ""}) || strings.Contains(body, "@team") {
		t.Errorf("got %s", body)
	}
	if !strings.Contains(body, "a@example.com") || strings.Count(body, "word") != 40 || !strings.Contains(body, "word\n"+strings.Repeat("x", 100)+"\n") {
		t.Errorf("the words have changed: %s", body)
	}
}

func TestATemplateIsFilledUnderItsOwnHeadings(t *testing.T) {
	audit := &state.Audited{Audit: state.Audit{Description: []state.Section{{Heading: "## why", Text: "A"}, {Heading: "Tests", Text: "B"}, {Heading: "Not there", Text: "C"}, {Heading: "x", Text: "D"}}}}
	got := filled("Thanks!\n## Why\n```\n# x\n```\n**Tests:**\n- [ ] ran\n", audit)
	if want := "Thanks!\n\n## Why\n```\n# x\n```\n\n```text\nA\n```\n\n**Tests:**\n- [ ] ran\n\n```text\nB\n```\n"; got != want {
		t.Errorf("got %q", got)
	}
}
