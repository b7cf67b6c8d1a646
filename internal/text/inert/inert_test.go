package inert

import (
	"encoding/json"
	"testing"
)

func TestText(t *testing.T) {
	for in, want := range map[string]string{
		"plain\n\ttext, ünïcode 日本語": "plain\n\ttext, ünïcode 日本語",
		"\x1b[2Jgone":                `\x1b[2Jgone`,
		"safe\rrm":                   `safe\x0drm`,
		"dos\r\nline":                "dos\nline",
		"\u009b31m":                  `\x9b31m`,
		"abc\u202efed":               `abc\u202efed`,
		"r\u200bm g\u200dit":         `r\u200bm g\u200dit`,
		"می\u200cخواهم":              "می\u200cخواهم",
		"tag\U000e0041":              `tag\U000e0041`,
		"rm\u3164a\u034f":            `rm\u3164a\u034f`,
		"a\ufe01\U000e0100":          `a\ufe01\U000e0100`,
		"\u2714\ufe0f\ufe01":         "\u2714\ufe0f" + `\ufe01`,
		"1\ufe0f\u20e3 \u2764\ufe0f\u200d\U0001f525": "1\ufe0f\u20e3 \u2764\ufe0f\u200d\U0001f525",
	} {
		if got := Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestJSONKeepsItsValues(t *testing.T) {
	const text = "日本 \x1b\r\n\x7f\u009b\u202e\\\u200b\U000e0041"
	encoded, err := json.Marshal(text)
	if err != nil {
		t.Fatal(err)
	}
	got := JSON(string(encoded))
	if want := `"日本 \u001b\r\n\u007f\u009b\u202e\\\u200b\udb40\udc41"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var decoded string
	if err := json.Unmarshal([]byte(got), &decoded); decoded != text {
		t.Errorf("it decodes to %q (%v)", decoded, err)
	}
}
