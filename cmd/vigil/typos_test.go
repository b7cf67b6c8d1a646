package main

import (
	"strings"
	"testing"
)

func TestASlipGetsASuggestion(t *testing.T) {
	for typed, want := range map[string]string{
		"stauts":            `did you mean "status"?`,
		"Run":               `did you mean "run"?`,
		"log":               `did you mean "logs"?`,
		"help,resmue":       `did you mean "resume"?`,
		"xyzzy":             "is not a command; vigil help",
		"fix the tests":     "put run before the task",
		"run,--max-round=3": "did you mean --max-rounds?",
		"run,--checks,true": "did you mean --check?",
		"run,--check it":    "after --",
		"run,--xyzzy":       "see vigil run --help",
	} {
		if err := new(app).dispatch(strings.Split(typed, ",")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", typed, err, want)
		}
	}
}
