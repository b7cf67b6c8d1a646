package runner

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/vigil/vigil/internal/model/episode"
)

func replay(t *testing.T, stream string) Result {
	t.Helper()
	result, err := Replay(tiny, strings.NewReader(stream), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAHugeLineStillGivesItsResult(t *testing.T) {
	tr := newTrial(t, "huge:6")
	tr.streamCap = 3 << 20
	result := tr.play(t)
	answer := result.Outcome.Answer
	if !strings.HasPrefix(answer, "first words") || !strings.HasSuffix(answer, "the verdict") || !gapMark.MatchString(answer) {
		t.Fatalf("got %d bytes, failure %+v", len(answer), result.Outcome.Failure)
	}
	if stream, steps := len(tr.stream.String()), len(tr.steps.String()); stream > 4<<20 || steps > 2*stepLength {
		t.Errorf("stored %d bytes of stream and %d of steps", stream, steps)
	}
	wantAnswer(t, replay(t, tr.stream.String()), answer)
}

func TestAStreamPastItsCapReplaysTruly(t *testing.T) {
	filler := strings.Repeat(line("text", strings.Repeat("x", 50)), 2000)
	for name, c := range map[string]struct {
		stream, answer string
		closed         bool
	}{
		"result at the end":         {filler + line("tokens", "7") + line("result", "last"), "last", false},
		"result with no line end":   {filler + line("tokens", "7") + strings.TrimSpace(line("result", "last")), "last", true},
		"work goes on after result": {filler + line("result", "first") + filler, "", false},
		"too many results to store": {filler + strings.Repeat(line("result", "early"), 2000) + line("result", "last"), "", true},
	} {
		for _, chunk := range []int{13, 1 << 20} {
			var stored bytes.Buffer
			const limit = 16 << 10
			out := newCapture(Job{Adapter: tiny, Stream: &stored}, tuning{streamCap: limit})
			for piece := range slices.Chunk([]byte(c.stream), chunk) {
				out.record(piece)
			}
			if c.closed {
				must(out.close())
			}
			got := replay(t, stored.String())
			if got.Cut != (c.answer == "") || got.Outcome.Answer != c.answer || !got.Cut && got.Outcome.Usage.OutputTokens != 7 {
				t.Errorf("%s, in pieces of %d: got %+v", name, chunk, got)
			}
			if !strings.HasPrefix(stored.String(), filler[:limit]) || stored.Len() > limit*3/2+len(truncatedMark)+1 {
				t.Errorf("%s, in pieces of %d: stored %d bytes, or not the first ones", name, chunk, stored.Len())
			}
		}
	}
}

func TestStderrAndStepsAreCapped(t *testing.T) {
	tr := newTrial(t, "flood:1 noise:1 complain:cause exit:1")
	tr.stderrCap, tr.stepsCap = 1000, 1000
	result := tr.play(t)
	wantFailure(t, result, episode.Other, "noise\ncause")
	stderr := tr.stderr.String()
	if len(result.Outcome.Failure.Message) != len("exit 1: ")+stderrTail || len(stderr) > 1100+stderrTail ||
		!strings.HasSuffix(stderr, "cause") || !gapMark.MatchString(stderr) {
		t.Errorf("%d bytes in the message, %d stored", len(result.Outcome.Failure.Message), len(stderr))
	}
	if steps := tr.steps.String(); strings.Count(steps, "\n") != 2 || !strings.Contains(steps, "Later steps are not stored") {
		t.Errorf("%d bytes of steps", len(steps))
	}
}

func TestStepsAreClipped(t *testing.T) {
	long := "start" + strings.Repeat("世", 40_000) + "end"
	for input, opening := range map[string]string{
		`{"path":"a.go","content":"` + long + `"}`: `{"path":"a.go","content":"start世`,
		"[" + strings.Repeat("1,", 40_000) + "1]":  `"[1,1,`,
		"{\n\"short\": true}":                      `{"short":true}`,
		"not JSON":                                 `"not JSON"`,
	} {
		var stored bytes.Buffer
		must(newStepLog(&stored, 1<<20).add(episode.Step{Kind: episode.ToolCall, Text: long, Input: []byte(input)}))
		var step episode.Step
		must(json.Unmarshal(stored.Bytes(), &step))
		wantHeadAndTail(t, step.Text, long)
		if stored.Len() > 2*stepLength+200 || strings.Count(stored.String(), "\n") != 1 ||
			!utf8.Valid(stored.Bytes()) || !strings.HasPrefix(string(step.Input), opening) {
			t.Errorf("%d bytes, input %.60s", stored.Len(), step.Input)
		}
	}
}

// BenchmarkFlood reports the peak memory of the whole process, so run one case at a time.
func BenchmarkFlood(b *testing.B) {
	for name, script := range map[string]string{
		"200MB": "flood:200 result:done", "73MB-line": "huge:73", "widest-lines": "wide:200 result:done",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tr := newTrial(b, script)
				tr.Stream, tr.Steps = io.Discard, io.Discard
				if result := tr.play(b); result.Outcome.Answer == "" {
					b.Fatalf("no answer: %+v", result.Outcome.Failure)
				}
			}
			status, _ := os.ReadFile("/proc/self/status")
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			var kilobytes float64
			if _, err := fmt.Sscan(peak, &kilobytes); err == nil {
				b.ReportMetric(kilobytes/1024, "peak-RSS-MB")
			}
		})
	}
}
