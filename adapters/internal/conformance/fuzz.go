package conformance

import (
	"bytes"
	"math"
	"regexp"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
)

var figure = regexp.MustCompile(`": ?([1-9]\d*|0\.\d+)(\.\d+)?`)

// Fuzz holds the decoder to the rules that hold of any stream, starting from its recordings.
func Fuzz(f *testing.F, s Suite) {
	for _, recording := range s.Recordings.all(f) {
		f.Add(recording.Stream, recording.Exit.Stderr, uint8(recording.Exit.Code))
		if recording.Want == "ok" {
			// Mutating bytes seldom makes a number absurd and leaves its record whole.
			for _, absurd := range []string{`":-$1`, `":9000000000000000000`} {
				f.Add(figure.ReplaceAll(recording.Stream, []byte(absurd)), "", uint8(0))
			}
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte, stderr string, code uint8) {
		recording := Recording{Stream: stream, Exit: adapters.Exit{Code: int(code), Stderr: stderr, At: recordedAt}}
		decoder := s.Adapter.NewDecoder()
		steps := Feed(decoder, stream)
		outcome := judge(t, decoder, recording.Exit)
		if decoder.Done() && outcome.Failure == nil {
			// A crash loses the exit, and must not make a finished episode be paid for again.
			if alone := judge(t, decoder, unknown(recording.Exit)); alone.Failure != nil || alone.Answer != outcome.Answer {
				t.Errorf("the stream alone gives %+v, but with its exit %+v", alone, outcome)
			}
		}
		s.checkLinesNotKept(t, recording, steps, outcome)
		checkUsage(t, outcome.Usage)
		for _, step := range steps {
			if step.Usage != nil {
				checkUsage(t, *step.Usage)
			}
		}
		if outcome.Failure == nil && !bytes.Contains(stream, []byte("{")) {
			t.Errorf("a stream with no record gave the answer %.80q", outcome.Answer)
		}
	})
}

// checkUsage refuses figures that would give a budget back.
func checkUsage(t *testing.T, u episode.Usage) {
	t.Helper()
	if cost := u.KnownCost(); min(u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens, u.Tokens()) < 0 || cost < 0 || math.IsNaN(cost) {
		t.Errorf("the usage is %+v, at a cost of %g", u, cost)
	}
}
