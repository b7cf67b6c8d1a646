package opencode

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/episode"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, conformance.Suite{Adapter: New(), Prepare: func(r *adapters.Request) { r.Model = "deepseek/deepseek-v4-pro" }})
}

func replay(t *testing.T, name string) ([]episode.Step, episode.Outcome) {
	t.Helper()
	recording, d := conformance.Recordings{}.Get(t, name), New().NewDecoder()
	return conformance.Feed(d, recording.Stream), d.Outcome(recording.Exit)
}

func TestStepsAndUsage(t *testing.T) {
	steps, outcome := replay(t, "ok_tools")
	var got []string
	for _, step := range steps {
		if step.Kind != episode.UsageStep {
			got = append(got, fmt.Sprint(step.Kind, " ", step.Text))
		}
	}
	want := []string{
		"text Let me look.", "tool_call echo hi; pwd", "tool_result hi\n/workspace\n",
		"tool_call /workspace/a.txt", "tool_result Wrote file successfully.", "text All done.",
	}
	if !reflect.DeepEqual(got, want) || outcome.Answer != "All done." {
		t.Errorf("got the steps %q and the answer %q", got, outcome.Answer)
	}
	u := outcome.Usage
	if u.InputTokens != 1800 || u.OutputTokens != 150 || u.CacheReadTokens != 1200 || u.Estimated || math.Abs(u.KnownCost()-0.00222) > 1e-9 {
		t.Errorf("got the usage %+v, costing %v", u, u.KnownCost())
	}
}

func TestRefusedAndFailedCallsAreErrors(t *testing.T) {
	steps, _ := replay(t, "ok_rule_denied")
	failed := 0
	for _, step := range steps {
		if step.IsError {
			failed++
		}
	}
	if failed != 2 {
		t.Errorf("%d results are errors, want 2: %+v", failed, steps)
	}
}

func TestRecordedDetails(t *testing.T) {
	for _, name := range []string{"ok_after_compaction", "ok_after_stream_eof"} {
		if _, outcome := replay(t, name); outcome.Answer != "All done." {
			t.Errorf("%s: got the answer %q", name, outcome.Answer)
		}
	}
	if _, outcome := replay(t, "no_key_builtin_provider"); !strings.Contains(outcome.Failure.Message, "Model not found: deepseek/deepseek-v4-pro") ||
		!strings.Contains(outcome.Failure.Message, "no key") {
		t.Errorf("a missing key reads %q", outcome.Failure.Message)
	}
	if _, outcome := replay(t, "sigterm"); outcome.Failure.Cause != episode.Killed || !outcome.Usage.Estimated {
		t.Errorf("SIGTERM gives %+v with the usage %+v", outcome.Failure, outcome.Usage)
	}
}

const (
	start     = `{"type":"step_start"}` + "\n"
	toolUse   = `{"type":"tool_use","part":{"tool":"bash","state":{"status":"completed"}}}` + "\n"
	synthetic = `{"type":"text","part":{"text":"Continue.","synthetic":true}}` + "\n"
)

func says(text, reason string) string {
	return fmt.Sprintf(`{"type":"text","part":{"text":%q}}`+"\n"+`{"type":"step_finish","part":{"reason":%q,"tokens":{"input":5},"cost":0}}`+"\n", text, reason)
}

func failure(name string) string {
	return fmt.Sprintf(`{"type":"error","error":{"name":%q,"data":{"message":"Trouble."}}}`+"\n", name)
}

func retry(attempt, waitMs int, data string) string {
	return fmt.Sprintf(`{"type":"retry","attempt":%d,"waitMs":%d,"error":{"name":"APIError","data":{"message":"No.","isRetryable":true%s}}}`+"\n", attempt, waitMs, data)
}

func TestWhatSettlesAStream(t *testing.T) {
	answer, unended := start+says("Yes.", "stop"), start+says("Ye", "unknown")
	compaction := failure(contextOverflow) + start + says("Summary.", "stop")
	for name, c := range map[string]struct {
		stream       string
		done, gaveUp bool
		want         episode.FailureKind
	}{
		"an answer":                    {stream: answer, done: true},
		"an earlier answer":            {stream: answer + start, want: episode.Other},
		"a blank answer":               {stream: start + says(" ", "stop"), done: true, want: episode.Other},
		"a cut answer":                 {stream: start + says("Ye", "length"), want: episode.Other},
		"a stop with a tool call":      {stream: start + toolUse + says("Looking.", "stop"), want: episode.Other},
		"text before a cut connection": {stream: start + `{"type":"text","part":{"text":"No"}}` + "\n" + answer, done: true},
		"a summary after an overflow":  {stream: compaction, want: episode.Other},
		"a restarted summary":          {stream: failure(contextOverflow) + start + answer, want: episode.Other},
		"a summary made in time":       {stream: start + says("Summary.", "stop") + synthetic, want: episode.Other},
		"an overflow":                  {stream: failure(contextOverflow), want: episode.ContextOverflow},
		"endless compaction":           {stream: strings.Repeat(compaction, 4), done: true, gaveUp: true, want: episode.ContextOverflow},
		"a broken skill":               {stream: failure(unknownError) + answer, done: true},
		"a lost login":                 {stream: failure("ProviderAuthError"), done: true, want: episode.Authentication},
		"scattered unended replies":    {stream: strings.Repeat(unended+unended+start+toolUse+says("", "tool-calls"), 3) + answer, done: true},
		"the re-request loop":          {stream: strings.Repeat(unended, 4) + answer, done: true, gaveUp: true, want: episode.Network},
		"a blip":                       {stream: retry(1, 2000, "") + retry(2, 4000, "") + answer, done: true},
		"a third failed attempt":       {stream: retry(3, 8000, ""), done: true, gaveUp: true, want: episode.Network},
		"a long wait":                  {stream: retry(1, 45000, `,"statusCode":429`), done: true, gaveUp: true, want: episode.RateLimit},
		"a retried quota":              {stream: retry(1, 2000, `,"statusCode":429,"responseBody":"insufficient_quota"`), done: true, gaveUp: true, want: episode.Quota},
	} {
		t.Run(name, func(t *testing.T) {
			d := New().NewDecoder().(adapters.RetryWatcher)
			conformance.Feed(d, []byte(c.stream))
			outcome := d.Outcome(adapters.Exit{})
			if d.Done() != c.done || d.GaveUp() != c.gaveUp {
				t.Errorf("done is %v and gave up is %v", d.Done(), d.GaveUp())
			}
			if f := outcome.Failure; f == nil && (c.want != "" || outcome.Answer != "Yes.") || f != nil && f.Kind != c.want {
				t.Errorf("got the answer %q and the failure %+v, want the kind %q", outcome.Answer, f, c.want)
			}
			if outcome.Usage.CostUSD != nil {
				t.Error("a cost of zero was taken as known")
			}
		})
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, time.December, 25, 9, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		`"retry-after":"45"`:                            45 * time.Second,
		`"retry-after":"2","retry-after-ms":"1500"`:     1500 * time.Millisecond,
		`"retry-after":"Fri, 25 Dec 2026 10:00:00 GMT"`: time.Hour,
		`"retry-after":"soon"`:                          0,
	} {
		d := New().NewDecoder()
		conformance.Feed(d, []byte(retry(3, 0, `,"statusCode":429,"responseHeaders":{`+header+`}`)))
		if got := d.Outcome(adapters.Exit{At: now}).Failure.RetryAfter; got != want {
			t.Errorf("%s: got %v, want %v", header, got, want)
		}
	}
}

func FuzzDecoder(f *testing.F) { conformance.Fuzz(f, conformance.Suite{Adapter: New()}) }
