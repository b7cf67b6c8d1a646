package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

// temporalLog says the SDK's errors as the worker says its own.
type temporalLog struct {
	say func(format string, args ...any)
}

func (temporalLog) Debug(string, ...any) {}
func (temporalLog) Info(string, ...any)  {}
func (temporalLog) Warn(string, ...any)  {}

func (l temporalLog) Error(message string, pairs ...any) {
	for pair := range slices.Chunk(pairs, 2) {
		if cause, is := pair[len(pair)-1].(error); is && errors.Is(cause, errShiftFailed) {
			return // The shift has said why.
		} else if is {
			message += " (" + cause.Error() + ")"
		}
	}
	l.say("Temporal: %s", message)
}
