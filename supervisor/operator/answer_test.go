package operator

import "testing"

func TestANumberAtAGate(t *testing.T) {
	colours := []string{"teal", "amber"}
	for _, c := range []struct {
		choices    []string
		text, want string
	}{
		{colours, "1", "teal"}, {colours, " 2", "amber"}, {colours, "use 3", "use 3"},
		{colours, "3", ""}, {colours, "0", ""}, {colours, "-1", ""},
		{nil, "8080", "8080"}, {[]string{"2 workers", "4 workers"}, "8", "8"},
	} {
		if got, err := (Answer{Text: c.text}).words(c.choices); (err != nil) != (c.want == "") || err == nil && got != c.want {
			t.Errorf("%q among %q: got %q, %v", c.text, c.choices, got, err)
		}
	}
}
