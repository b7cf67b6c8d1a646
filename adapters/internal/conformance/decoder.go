package conformance

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
)

func verdict(outcome episode.Outcome) string {
	if outcome.Failure == nil {
		return "ok"
	}
	return string(outcome.Failure.Kind)
}

func unknown(exit adapters.Exit) adapters.Exit {
	return adapters.Exit{Code: -1, Unknown: true, Stderr: exit.Stderr, At: exit.At}
}

// judge returns the outcome, having checked what must hold of every one.
func judge(t *testing.T, decoder adapters.Decoder, exit adapters.Exit) episode.Outcome {
	t.Helper()
	outcome := decoder.Outcome(exit)
	switch failure := outcome.Failure; {
	case failure == nil && strings.TrimSpace(outcome.Answer) == "":
		t.Error("a success has no answer")
	case failure == nil && exit.Unknown && !decoder.Done():
		t.Error("a stream that is not done succeeded with no exit to vouch for it")
	case failure == nil:
	case failure.Kind == "" || failure.Kind == episode.Timeout:
		t.Errorf("a decoder may not give the failure kind %q", failure.Kind)
	case strings.TrimSpace(failure.Message) == "" || len(failure.Message) > diagnose.MaxMessage:
		t.Errorf("a failure has a message of %d bytes", len(failure.Message))
	}
	if _, err := json.Marshal(outcome); err != nil {
		t.Errorf("the outcome cannot be stored: %v", err)
	}
	return outcome
}

func (s Suite) checkGarbage(t *testing.T) {
	streams := map[string]string{
		"empty":      "",
		"blank":      "\n \n\t\n",
		"prose":      "Error: 429 rate limit\nAll done.\n",
		"binary":     "\x00\xff\xfe\x1b[31m\n{\"\xc3\n",
		"other JSON": "null\n[]\n7\n\"text\"\n{}\n{\"type\":null}\n{\"type\":7}\n{\"type\":\"unheard of\"}\n",
		"deep":       strings.Repeat("[", 100_000),
	}
	// Every record type of the CLI's, with nothing else or with the wrong shapes in it.
	for _, recording := range s.Recordings.all(t) {
		for line := range bytes.Lines(recording.Stream) {
			var record struct{ Type json.RawMessage }
			if json.Unmarshal(line, &record) == nil && record.Type != nil {
				start := `{"type":` + string(record.Type)
				streams["hollow "+string(record.Type)] = start + "}\n" +
					start + `,"message":7,"data":[],"item":"","part":0,"error":true,"usage":"","result":{}}` + "\n"
			}
		}
	}
	for name, stream := range streams {
		exits := []adapters.Exit{{}, {Code: 1}, {Code: -1, Signal: "killed"}, {Code: -1, Unknown: true}}
		if stream == "" {
			exits = append(exits, adapters.Exit{Code: 1, Stderr: strings.Repeat("noise \xff", diagnose.MaxMessage/5)})
		}
		t.Run(name, func(t *testing.T) {
			for _, exit := range exits {
				decoder := s.Adapter.NewDecoder()
				Feed(decoder, []byte(stream))
				exit.At = recordedAt
				mayAnswer := s.PlainText && exit.Code == 0
				if outcome := judge(t, decoder, exit); outcome.Failure == nil && !mayAnswer {
					t.Errorf("succeeded at exit code %d with the answer %.80q", exit.Code, outcome.Answer)
				}
			}
		})
	}
}

func (s Suite) checkRecordings(t *testing.T) {
	for _, recording := range s.Recordings.all(t) {
		t.Run(recording.Name, func(t *testing.T) {
			decoder := s.Adapter.NewDecoder()
			steps := Feed(decoder, recording.Stream)
			outcome := judge(t, decoder, recording.Exit)
			if verdict(outcome) != recording.Want {
				t.Fatalf("got %s (%+v), want %s", verdict(outcome), outcome.Failure, recording.Want)
			}
			s.checkSettled(t, decoder, recording.Exit, outcome)
			s.checkLinesNotKept(t, recording, steps, outcome)
			s.checkTruncated(t, recording)
		})
	}
}

func (s Suite) checkSettled(t *testing.T, decoder adapters.Decoder, exit adapters.Exit, outcome episode.Outcome) {
	switch done := decoder.Done(); {
	case done && s.PlainText:
		t.Error("plain text is done before the exit")
	case done:
		alone := judge(t, decoder, unknown(exit))
		if verdict(alone) != verdict(outcome) || alone.Answer != outcome.Answer || !reflect.DeepEqual(alone.Usage, outcome.Usage) {
			t.Errorf("the stream alone gives %+v (%s), but with its exit %+v (%s)", alone, verdict(alone), outcome, verdict(outcome))
		}
	case outcome.Failure == nil && !s.PlainText:
		t.Error("a successful stream is not done")
	}
}

// checkLinesNotKept decodes again without overwriting the lines, which must change nothing.
func (s Suite) checkLinesNotKept(t *testing.T, recording Recording, steps []episode.Step, outcome episode.Outcome) {
	decoder := s.Adapter.NewDecoder()
	var again []episode.Step
	for line := range bytes.Lines(recording.Stream) {
		again = append(again, decoder.Line(bytes.TrimSuffix(line, []byte("\n")))...)
	}
	if !reflect.DeepEqual(steps, again) || !reflect.DeepEqual(outcome, decoder.Outcome(recording.Exit)) {
		t.Error("the decoder keeps the line it was lent, or is not repeatable")
	}
	if _, err := json.Marshal(steps); err != nil {
		t.Errorf("the steps cannot be stored: %v", err)
	}
}

// checkTruncated judges the stream as if it were cut in the middle and at the end of every line.
func (s Suite) checkTruncated(t *testing.T, recording Recording) {
	decoder := s.Adapter.NewDecoder()
	for line := range bytes.Lines(recording.Stream) {
		for _, part := range [][]byte{line[:len(line)/2], line} {
			Feed(decoder, part)
			judge(t, decoder, adapters.Exit{At: recordedAt})
			judge(t, decoder, adapters.Exit{Code: -1, Unknown: true, At: recordedAt})
		}
	}
}
