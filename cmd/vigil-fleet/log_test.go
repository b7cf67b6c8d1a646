package main

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestTemporalsErrorsAreSaidPlainlyAndOnce(t *testing.T) {
	var said []string
	log := temporalLog{say: func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) }}
	log.Error("Activity error.", "Namespace", "default", "Error", errShiftFailed)
	log.Warn("Failed to poll for task.", "Error", errors.New("connection refused"))
	log.Error("Worker failed.", "Namespace", "default", "Error", errors.New("100% full"), "odd")
	if want := []string{"Temporal: Worker failed. (100% full)"}; !slices.Equal(said, want) {
		t.Errorf("got %q", said)
	}
}
