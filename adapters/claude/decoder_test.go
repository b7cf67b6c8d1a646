package claude

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/episode"
)

var (
	recordings = conformance.Recordings{}
	now        = time.Date(2026, time.January, 10, 12, 0, 0, 0, time.UTC)
	windowEnd  = time.Unix(1798196427, 0)
)

const (
	done     = `{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"Done."}`
	rejected = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1798196427}}`
)

func TestConformance(t *testing.T) {
	conformance.Run(t, conformance.Suite{Adapter: New(), Recordings: recordings})
}

func replay(t *testing.T, name string) ([]episode.Step, episode.Outcome) {
	t.Helper()
	recording, d := recordings.Get(t, name), New().NewDecoder()
	steps := conformance.Feed(d, recording.Stream)
	return steps, d.Outcome(recording.Exit)
}

func outcomeOf(code int, lines ...string) episode.Outcome {
	d := New().NewDecoder()
	conformance.Feed(d, []byte(strings.Join(lines, "\n")))
	return d.Outcome(adapters.Exit{Code: code, At: now})
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestSteps(t *testing.T) {
	for name, want := range map[string][]string{
		"ok_tool":        {"text Running it.", "tool_call toolu_0_0 Bash echo hello", "tool_result toolu_0_0 hello", "text Done."},
		"ok_after_retry": {"notice retry 1 of 10 after HTTP 429", "notice retry 2 of 10 after HTTP 529", "text Done."},
		"no_key":         {"notice Not logged in · Please run /login"},
	} {
		steps, _ := replay(t, name)
		var got []string
		for _, step := range steps {
			if step.Kind != episode.UsageStep {
				got = append(got, strings.Join(strings.Fields(fmt.Sprintln(step.Kind, step.CallID, step.Tool, step.Text)), " "))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestToolOutputInBlocksAndStartupFaults(t *testing.T) {
	steps := conformance.Feed(New().NewDecoder(), []byte(
		`{"type":"system","subtype":"init","mcp_servers":[{"name":"up","status":"connected"},{"name":"down","status":"failed"}]}`+"\n"+
			`{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":[{"type":"text","text":"a"},{"type":"image"}]}]}}`))
	if len(steps) != 2 || !strings.Contains(steps[0].Text, "down") || steps[1].Text != "a\n[image]" || !steps[1].IsError {
		t.Errorf("got %+v", steps)
	}
}

func TestProviderMessagesCountOnlyInErrorRecords(t *testing.T) {
	for message, want := range map[string]struct {
		kind  episode.FailureKind
		reset string
	}{
		"You've hit your limit · resets 5pm (Europe/Vilnius)":                                  {episode.RateLimit, "2026-01-10 15:00:00"},
		"You've hit your session limit · resets 3:40am (America/Denver)":                       {episode.RateLimit, "2026-01-11 10:40:00"},
		"You've hit your limit · resets Jan 15, 8am (Europe/Berlin)":                           {episode.RateLimit, "2026-01-15 07:00:00"},
		"You've hit your usage limit. ... try again at Jun 11th, 2026 12:27 AM.":               {episode.RateLimit, "2026-06-11 00:27:00"},
		"You have exhausted your capacity on this model. Your quota will reset after 6h22m0s.": {episode.RateLimit, "2026-01-10 18:22:00"},
		"Server is temporarily limiting requests (not your usage limit)":                       {kind: episode.RateLimit},
		"API Error: 529": {kind: episode.RateLimit},
		"You've hit your org's monthly usage limit":        {kind: episode.Quota},
		"Your credit balance is too low":                   {kind: episode.Quota},
		"402 Insufficient Balance":                         {kind: episode.Quota},
		"Not logged in":                                    {kind: episode.Authentication},
		"OAuth token has expired":                          {kind: episode.Authentication},
		"OAuth session expired and could not be refreshed": {kind: episode.Authentication},
	} {
		const record = `{"type":"result","subtype":"success","is_error":%t,"result":%q}`
		reset, _ := time.Parse(time.DateTime, want.reset)
		got := outcomeOf(1, fmt.Sprintf(record, true, message)).Failure
		if got == nil || got.Kind != want.kind || got.Message != message || !got.ResetAt.Equal(reset) {
			t.Errorf("%q gives %+v", message, got)
		}
		if quoted := outcomeOf(0, fmt.Sprintf(record, false, message)); quoted.Answer != message {
			t.Errorf("an answer of %q gives %+v", message, quoted.Failure)
		}
	}
}

func TestFailures(t *testing.T) {
	const (
		apiError = `{"type":"assistant","error":"rate_limit","message":{"model":"<synthetic>","content":[{"type":"text","text":%q}]}}`
		task     = `{"type":"system","subtype":"task_started","task_id":"a"}`
	)
	for name, c := range map[string]struct {
		code  int
		lines []string
		want  episode.Failure
	}{
		"an empty answer":           {0, []string{`{"type":"result","subtype":"success","result":" "}`}, episode.Failure{Kind: episode.Other, Cause: episode.EmptyAnswer}},
		"a status without is_error": {0, []string{`{"type":"result","is_error":false,"api_error_status":429,"result":"Hm."}`}, episode.Failure{Kind: episode.RateLimit}},
		"an error without is_error": {0, []string{fmt.Sprintf(apiError, "Hm."), done}, episode.Failure{Kind: episode.RateLimit}},
		"an error and no result":    {1, []string{fmt.Sprintf(apiError, "You've hit your monthly spend limit")}, episode.Failure{Kind: episode.Quota}},
		"rejected and no result":    {1, []string{rejected}, episode.Failure{Kind: episode.RateLimit, ResetAt: windowEnd}},
		"the epoch beats prose":     {1, []string{rejected, fmt.Sprintf(apiError, "You've hit your limit · resets 5pm")}, episode.Failure{Kind: episode.RateLimit, ResetAt: windowEnd}},
		"rejected hides no login":   {1, []string{rejected, `{"type":"result","is_error":true,"api_error_status":401}`}, episode.Failure{Kind: episode.Authentication}},
		"a slash command":           {0, []string{`{"type":"result","subtype":"success","num_turns":0,"result":"Context: 2%"}`}, episode.Failure{Kind: episode.Other}},
		"interrupted":               {0, []string{`{"type":"result","subtype":"error_during_execution"}`}, episode.Failure{Kind: episode.Other}},
		"killed with a task open":   {137, []string{task, done}, episode.Failure{Kind: episode.Other, Cause: episode.Killed}},
		"a second turn cut short":   {0, []string{done, `{"type":"system","subtype":"init"}`}, episode.Failure{Kind: episode.Other}},
	} {
		got := outcomeOf(c.code, c.lines...).Failure
		if got == nil || got.Kind != c.want.Kind || got.Cause != c.want.Cause || !got.ResetAt.Equal(c.want.ResetAt) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := outcomeOf(0, rejected, task, done); got.Failure != nil {
		t.Errorf("a clean exit after a result gives %+v", got.Failure)
	}
}

func TestRecordedFailuresInDetail(t *testing.T) {
	for name, holds := range map[string]func(episode.Failure) bool{
		"credit_400":            func(f episode.Failure) bool { return f.Message == "Credit balance is too low" },
		"bad_flag":              func(f episode.Failure) bool { return strings.Contains(f.Message, "--no-such-flag") },
		"max_budget":            func(f episode.Failure) bool { return f.Cause == episode.CostLimit },
		"sigterm":               func(f episode.Failure) bool { return f.Cause == episode.Killed },
		"rate_429_retry_after":  func(f episode.Failure) bool { return f.RetryAfter == 0 && f.ResetAt.IsZero() },
		"rate_429_subscription": func(f episode.Failure) bool { return f.ResetAt.Equal(windowEnd) },
	} {
		if _, outcome := replay(t, name); !holds(*outcome.Failure) {
			t.Errorf("%s: got %+v", name, outcome.Failure)
		}
	}
}

func TestOverageKeepsTheAnswer(t *testing.T) {
	if _, got := replay(t, "ok_rate_limit_overage"); got.Answer != "Done." || got.Overage == nil || !got.Overage.ResetAt.Equal(windowEnd) {
		t.Errorf("got %+v", got)
	}
	if _, got := replay(t, "ok_text"); got.Overage != nil {
		t.Errorf("a plain run has %+v", got.Overage)
	}
}

func TestTheLastResultCounts(t *testing.T) {
	d := New().NewDecoder()
	lines := slices.Collect(bytes.Lines(recordings.Get(t, "ok_background_task").Stream))
	for i, line := range lines {
		if d.Line(line); d.Done() != (i == len(lines)-1) {
			t.Errorf("after line %d of %d, Done is %t", i+1, len(lines), d.Done())
		}
	}
	got := d.Outcome(adapters.Exit{})
	if got.Answer != "Second answer." || got.Usage.InputTokens != 300 || !near(got.Usage.KnownCost(), 0.0024) || got.Usage.Estimated {
		t.Errorf("got %+v", got)
	}
}

func replyRecord(id, model string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"model":%q,"content":[{"type":"text","text":"Hi."}],"usage":`+
		`{"input_tokens":1000,"output_tokens":100,"cache_read_input_tokens":50000,"cache_creation_input_tokens":2000}}}`, id, model)
}

func TestACutStreamIsEstimatedAndCountsEachReplyOnce(t *testing.T) {
	a, b := replyRecord("a", "claude-sonnet-5-6"), replyRecord("b", "claude-sonnet-5-6")
	d := New().NewDecoder()
	var running []int64
	for _, step := range conformance.Feed(d, []byte(strings.Join([]string{a, a, b, a, b}, "\n"))) {
		if step.Kind == episode.UsageStep {
			running = append(running, step.Usage.InputTokens)
		}
	}
	got := d.Outcome(adapters.Exit{Code: 137}).Usage
	want := episode.Usage{InputTokens: 2000, OutputTokens: 200, CacheReadTokens: 100_000, CacheWriteTokens: 4000, CostUSD: got.CostUSD, Estimated: true}
	if got != want || !near(got.KnownCost(), 0.026) || !slices.Equal(running, []int64{1000, 2000}) {
		t.Errorf("got %+v at $%v, by way of %v", got, got.KnownCost(), running)
	}
	if unknown := outcomeOf(137, replyRecord("a", "new"), replyRecord("b", "new")).Usage; unknown.KnownCost() <= got.KnownCost() {
		t.Errorf("an unknown model is priced at only $%v", unknown.KnownCost())
	}
	if zeros := outcomeOf(1, a, b, `{"type":"result","is_error":true,"total_cost_usd":0}`).Usage; !near(zeros.KnownCost(), 0.026) {
		t.Errorf("a result of zeros leaves $%v", zeros.KnownCost())
	}
}

func TestMemoryDoesNotGrowWithTheStream(t *testing.T) {
	const replies = 2500
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	d, before := New().NewDecoder(), heap()
	for i := range replies {
		id := fmt.Sprintf("%0500d", i)
		d.Line([]byte(replyRecord(id, "claude-opus-5-6")))
		d.Line([]byte(`{"type":"system","subtype":"task_started","task_id":"` + id + `"}`))
	}
	if grown := heap() - before; grown > 1<<20 {
		t.Errorf("the decoder holds %d bytes", grown)
	}
	if got := d.Outcome(adapters.Exit{Code: 1}).Usage.InputTokens; got != replies*1000 {
		t.Errorf("counted %d input tokens", got)
	}
}

func FuzzDecoder(f *testing.F) {
	conformance.Fuzz(f, conformance.Suite{Adapter: New(), Recordings: recordings})
}

func TestTheClosingMessagesAreKept(t *testing.T) {
	says := func(block string) string { return `{"type":"assistant","message":{"content":[` + block + `]}}` + "\n" }
	d := New().NewDecoder()
	conformance.Feed(d, []byte(says(`{"type":"text","text":"commentary"}`)+says(`{"type":"tool_use"}`)+
		says(`{"type":"text","text":"cut o"}`)+says(`{"type":"text","text":"ff"}`)+`{"type":"result","result":"ff"}`))
	if outcome := d.Outcome(adapters.Exit{}); outcome.Answer != "ff" || !slices.Equal(outcome.Earlier, []string{"cut o"}) {
		t.Errorf("got %+v", outcome)
	}
}
