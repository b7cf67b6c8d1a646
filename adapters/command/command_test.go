package command

import (
	"maps"
	"strings"
	"testing"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/episode"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, conformance.Suite{Adapter: New(), Recordings: conformance.Recordings{Suffix: ".txt"}, PlainText: true})
}

func TestSettingsTravelInTheEnvironment(t *testing.T) {
	req := conformance.Request(t)
	req.Model, req.Agent.BaseURL = "small", "http://127.0.0.1:1"
	launch, err := New().Launch(req)
	want := map[string]string{"VIGIL_AGENT_MODEL": "small", "VIGIL_AGENT_BASE_URL": "http://127.0.0.1:1"}
	if err != nil || !maps.Equal(launch.Env, want) || len(launch.Args) != 0 {
		t.Errorf("got %+v, %v", launch, err)
	}
}

func outcomeOf(stdout string, exit adapters.Exit) episode.Outcome {
	decoder := New().NewDecoder()
	conformance.Feed(decoder, []byte(stdout))
	return decoder.Outcome(exit)
}

func TestTheAnswerIsAllOfTheOutput(t *testing.T) {
	for _, answer := range []string{"  one\n\ntwo", strings.Repeat("日", (headSize+tailSize)/3)} {
		if got := outcomeOf(answer+"\n", adapters.Exit{}).Answer; got != answer {
			t.Errorf("got %.40q (%d bytes), want %d bytes", got, len(got), len(answer))
		}
	}
}

func TestAHugeAnswerKeepsBothEnds(t *testing.T) {
	for name, middle := range map[string]string{
		"many lines": strings.Repeat(strings.Repeat("x", 999)+"\n", 12_000),
		"one line":   strings.Repeat("x", 12_000_000),
	} {
		d := newDecoder()
		conformance.Feed(d, []byte("start\n"+middle+`{"step":"pass"}`))
		got := d.Outcome(adapters.Exit{}).Answer
		if !strings.HasPrefix(got, "start\n") || !strings.HasSuffix(got, `{"step":"pass"}`) || !strings.Contains(got, "bytes left out") {
			t.Errorf("%s: an end or the marker is missing", name)
		}
		if len(got) > headSize+tailSize+100 || len(d.stdout.End()) > 2*tailSize {
			t.Errorf("%s: the answer has %d bytes and the buffer %d", name, len(got), len(d.stdout.End()))
		}
	}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		stdout string
		exit   adapters.Exit
		cause  episode.Cause
		says   string
	}{
		"nothing said":  {"", adapters.Exit{}, episode.EmptyAnswer, "without an answer"},
		"terminated":    {"half", adapters.Exit{Code: 143}, episode.Killed, "143"},
		"exit not seen": {"an answer", adapters.Exit{Code: -1, Unknown: true}, "", "incomplete"},
		"a long answer": {strings.Repeat("I added a rate limit.\n", 50), adapters.Exit{Code: 2}, "", "code 2"},
		"its own words": {"", adapters.Exit{Code: 3, Stderr: "no config\n"}, "", "exit code 3: no config"},
	} {
		got := outcomeOf(c.stdout, c.exit).Failure
		if got == nil || got.Kind != episode.Other || got.Cause != c.cause || !strings.Contains(got.Message, c.says) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
