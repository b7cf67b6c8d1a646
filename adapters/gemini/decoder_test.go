package gemini

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/episode"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, conformance.Suite{Adapter: New(), Escape: escape})
}

func replay(t *testing.T, name string) ([]episode.Step, episode.Outcome) {
	t.Helper()
	recording, d := conformance.Recordings{}.Get(t, name), New().NewDecoder()
	steps := conformance.Feed(d, recording.Stream)
	return steps, d.Outcome(recording.Exit)
}

func TestStepsAndUsage(t *testing.T) {
	steps, outcome := replay(t, "ok_tools")
	var got []string
	for _, step := range steps {
		if step.Kind == episode.Text || step.Kind == episode.ToolCall {
			got = append(got, step.Text)
		}
	}
	if want := []string{"I will create the file.", "touch in", "touch /home/user/outside/o", "hello.txt", "Created hello.txt."}; !slices.Equal(got, want) {
		t.Errorf("got the steps %q", got)
	}
	// Twenty of the output tokens are thinking.
	if want := (episode.Outcome{Answer: "Created hello.txt.", Usage: episode.Usage{InputTokens: 400, CacheReadTokens: 80, OutputTokens: 140}}); !reflect.DeepEqual(outcome, want) {
		t.Errorf("got %+v, want %+v", outcome, want)
	}
	steps, _ = replay(t, "ok_denied")
	if denied := slices.DeleteFunc(steps, func(s episode.Step) bool { return !s.IsError }); len(denied) != 4 {
		t.Errorf("%d calls are shown as denied, want 4", len(denied))
	}
}

func TestFailureDetails(t *testing.T) {
	if _, o := replay(t, "rate_429_long"); o.Failure.RetryAfter != 900*time.Second || strings.Contains(o.Failure.Message, "/auth") || o.Usage != (episode.Usage{}) {
		t.Errorf("got %+v and %+v", o.Failure, o.Usage)
	}
	if _, o := replay(t, "sigterm"); o.Failure.Cause != episode.Killed || !o.Usage.Estimated || o.Usage.InputTokens == 0 || o.Usage.CostUSD != nil {
		t.Errorf("a cut stream gives %+v and %+v, want an estimate with no cost", o.Failure, o.Usage)
	}
	if _, o := replay(t, "no_answer"); o.Failure.Cause != episode.EmptyAnswer || o.Usage.InputTokens != 400 {
		t.Errorf("an empty reply gives %+v and %+v", o.Failure, o.Usage)
	}
}

func TestUnfamiliarErrors(t *testing.T) {
	for _, c := range []struct {
		message string
		code    int
		want    episode.FailureKind
	}{
		{"[API Error: Who are you?]", 401 % 256, episode.Authentication},
		{"[API Error: Oops.]", 502 % 256, episode.Network},
		{"[API Error: Oops.]", 400 % 256, episode.Other},
		{"[API Error: terminated]", 1, episode.Network},
		{"[API Error: Slow down.]" + quotaAdvice + " Request a quota increase", 429 % 256, episode.RateLimit},
		{"[API Error: You have exhausted your capacity on this model. Your quota will reset after 6h22m0s.]", 429 % 256, episode.RateLimit},
	} {
		d := New().NewDecoder()
		d.Line(fmt.Appendf(nil, `{"type":"result","status":"error","error":{"message":%q}}`, c.message))
		if got := d.Outcome(adapters.Exit{Code: c.code}).Failure; got.Kind != c.want || got.Cause != "" {
			t.Errorf("%q gives %+v, want %s", c.message, got, c.want)
		}
	}
}

func TestAnEndlessAnswerKeepsItsEnd(t *testing.T) {
	d := New().NewDecoder()
	say := func(text string) {
		d.Line(fmt.Appendf(nil, `{"type":"message","role":"assistant","content":%q}`, text))
	}
	for range 5 {
		say(strings.Repeat("x", maxAnswer/2))
	}
	say("the verdict")
	d.Line([]byte(`{"type":"result","status":"success"}`))
	if answer := d.Outcome(adapters.Exit{}).Answer; len(answer) > 2*maxAnswer || !strings.HasSuffix(answer, "xthe verdict") {
		t.Errorf("the answer has %d bytes, or lacks its end", len(answer))
	}
}

func FuzzDecoder(f *testing.F) { conformance.Fuzz(f, conformance.Suite{Adapter: New()}) }
