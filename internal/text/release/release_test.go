package release

import "testing"

func TestVersionsAreOrdered(t *testing.T) {
	ascending := []string{
		"0.0.9", "0.1.0-1", "0.1.0-alpha", "0.1.0-alpha.1", "0.1.0-alpha.beta", "0.1.0-rc.8", "0.1.0-rc.10",
		"0.1.0", "0.1.1-rc.1", "0.9", "0.10.0", "2.9.5", "2.30", "2.30.1",
	}
	for i, a := range ascending {
		for j, b := range ascending {
			if Older(a, b) != (i < j) {
				t.Errorf("Older(%s, %s) is %v", a, b, Older(a, b))
			}
		}
	}
	if Older("2.30", "2.30.0") || Older("2.30.0", "2.30") {
		t.Error("a missing number is not zero")
	}
}

func TestFindVersion(t *testing.T) {
	for output, want := range map[string]string{
		"2.1.358 (Claude Code)":              "2.1.358",
		"codex-cli 0.177.3":                  "0.177.3",
		"v0.1.0-rc.8+build.5":                "0.1.0-rc.8",
		"git version 2.39.5 (Apple Git-154)": "2.39.5",
		"git version 2.45.1.windows.1":       "2.45.1",
		"Node 18.2.0 is too old\r\n0.72.0\r": "0.72.0",
		"My Own Agent, release 3.4.":         "3.4",
		"usage: agent PROMPT":                "",
	} {
		if got := Find(output); got != want {
			t.Errorf("%q gave %q, want %q", output, got, want)
		}
	}
}
