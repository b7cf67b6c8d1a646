package mask

import (
	"strings"
	"testing"
)

func TestWhatLooksLikeACredential(t *testing.T) {
	long := strings.Repeat("a1", 20)
	for text, want := range map[string]string{
		"with gho_" + long + ".":                              "with ***.",
		"Authorization: Bearer " + long:                       "Authorization: Bearer ***",
		"postgres://app:" + long + "@db/main":                 "postgres://app:***@db/main",
		"  DEPLOY_TOKEN: " + long:                             "  DEPLOY_TOKEN: ***",
		"-----BEGIN PRIVATE KEY-----\n" + long + "\n-----END": "-----BEGIN PRIVATE KEY-----***-----END",
		"--- PASS: TestTask-runner at " + long:                "--- PASS: TestTask-runner at " + long,
		"GH_TOKEN=$SOME_VARIABLE":                             "GH_TOKEN=$SOME_VARIABLE",
	} {
		if got := Shapes(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
