package codex

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/episode"
)

func TestConformance(t *testing.T) { conformance.Run(t, conformance.Suite{Adapter: New()}) }

func replay(t *testing.T, name string) ([]episode.Step, episode.Outcome) {
	t.Helper()
	recording, d := conformance.Recordings{}.Get(t, name), newDecoder()
	steps := conformance.Feed(d, recording.Stream)
	return steps, d.Outcome(recording.Exit)
}

func TestStepsAndUsage(t *testing.T) {
	steps, outcome := replay(t, "ok_tools")
	want := []episode.Step{
		{Kind: episode.Text, Text: "I will create the file."},
		{Kind: episode.ToolCall, CallID: "item_2", Tool: "shell", Text: "/bin/bash -lc 'echo hi'"},
		{Kind: episode.ToolResult, CallID: "item_2", Tool: "shell", Text: "hi\n"},
		{Kind: episode.ToolCall, CallID: "item_3", Tool: "apply_patch", Text: "/workspace/hello.txt"},
		{Kind: episode.ToolResult, CallID: "item_3", Tool: "apply_patch"},
		{Kind: episode.Text, Text: "Created hello.txt."},
	}
	if got := slices.DeleteFunc(steps, func(s episode.Step) bool { return s.Kind == episode.UsageStep }); !reflect.DeepEqual(got, want) {
		t.Errorf("got the steps %+v", got)
	}
	if want := (episode.Outcome{Answer: "Created hello.txt.", Usage: episode.Usage{InputTokens: 300, CacheReadTokens: 60, OutputTokens: 90}}); !reflect.DeepEqual(outcome, want) {
		t.Errorf("got %+v, want %+v", outcome, want)
	}
}

func TestFailureDetails(t *testing.T) {
	if _, o := replay(t, "usage_limit_later"); !o.Failure.ResetAt.Equal(time.Date(2026, time.December, 28, 9, 0, 0, 0, time.UTC)) {
		t.Errorf("the limit resets at %v", o.Failure.ResetAt)
	}
	if _, o := replay(t, "sigterm"); !o.Usage.Estimated || o.Usage.InputTokens == 0 || o.Usage.OutputTokens == 0 || o.Usage.CostUSD != nil {
		t.Errorf("a cut stream used %+v, want an estimate with no cost", o.Usage)
	}
	if _, o := replay(t, "auth_401"); o.Usage != (episode.Usage{}) {
		t.Errorf("a refused request used %+v", o.Usage)
	}
	if _, o := replay(t, "sandbox_under_landlock"); !strings.Contains(o.Failure.Message, "bwrap: setting up uid map") {
		t.Errorf("the message is %q", o.Failure.Message)
	}
}

func TestStreams(t *testing.T) {
	const (
		said      = `{"type":"item.completed","item":{"id":"a","type":"agent_message","text":"Said."}}`
		called    = `{"type":"item.started","item":{"id":"b","type":"command_execution","command":"x"}}`
		ran       = `{"type":"item.completed","item":{"id":"b","type":"command_execution","aggregated_output":"429 Too Many Requests","status":"failed"}}`
		noSandbox = `{"type":"item.completed","item":{"id":"c","type":"command_execution","aggregated_output":"bwrap: no","status":"failed"}}`
		limited   = `{"type":"error","message":"Reconnecting... 1/2 (rate limit exceeded: Please try again in 900s.)"}`
		dropped   = `{"type":"error","message":"Reconnecting... 1/2 (stream disconnected before completion: reset)"}`
		end       = `{"type":"turn.completed"}`
	)
	for name, c := range map[string]struct {
		lines []string
		done  bool
		kind  episode.FailureKind
		wait  time.Duration
	}{
		"a wait and then an answer":                  {lines: []string{limited, said, end}, done: true},
		"a wait does not end work that was paid for": {lines: []string{called, ran, limited}, kind: episode.RateLimit, wait: 900 * time.Second},
		"a wait for the first reply is given up":     {lines: []string{limited}, done: true, kind: episode.RateLimit, wait: 900 * time.Second},
		"a dropped stream is retried":                {lines: []string{dropped}, kind: episode.Network},
		"an error that passed":                       {lines: []string{dropped, called}, kind: episode.Other},
		"an answer needs the turn":                   {lines: []string{said}, kind: episode.Other},
		"commentary is no answer":                    {lines: []string{said, called, ran, end}, done: true, kind: episode.Other},
		"a tool's output is no error":                {lines: []string{called, ran, said, end}, done: true},
		"the project's own bwrap fails":              {lines: []string{called, ran, noSandbox, said, end}, done: true},
		"an error after the end":                     {lines: []string{said, end, limited}, done: true},
	} {
		d := newDecoder()
		conformance.Feed(d, []byte(strings.Join(c.lines, "\n")))
		var got episode.Failure
		if failure := d.Outcome(adapters.Exit{Code: -1, Unknown: true}).Failure; failure != nil {
			got = *failure
		}
		if d.Done() != c.done || got.Kind != c.kind || got.RetryAfter != c.wait {
			t.Errorf("%s: done %t, %+v", name, d.Done(), got)
		}
	}
}

func FuzzDecoder(f *testing.F) { conformance.Fuzz(f, conformance.Suite{Adapter: New()}) }
