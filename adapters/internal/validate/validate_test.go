package validate

import (
	"strings"
	"testing"
)

func TestRefusals(t *testing.T) {
	levels := []string{"low", "high"}
	for want, err := range map[string]error{
		`write it like "m"`:    Model("--flag", "m"),
		"is not a model name":  Model("a\nb", "m"),
		"use one of low, high": Effort("HIGH", "cli", levels),
		"base_url is not":      BaseURL("localhost:80", "base_url"),
		"holds a credential":   BaseURL("https://user:hidden@example.com", "base_url"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("got %v, want %q and no secret", err, want)
		}
	}
	for _, err := range []error{Model("", "m"), Model("a/b-1", "m"), Effort("", "cli", levels), Effort("low", "cli", levels), BaseURL("", "x"), BaseURL("http://127.0.0.1:1/v1", "x")} {
		if err != nil {
			t.Error(err)
		}
	}
}
