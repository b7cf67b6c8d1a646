package dsh

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/episode"
)

var recordings = conformance.Recordings{Suffix: ".session.jsonl"}

func TestConformance(t *testing.T) {
	conformance.Run(t, conformance.Suite{Adapter: New(), Recordings: recordings})
}

func replay(t *testing.T, name string) ([]episode.Step, episode.Outcome) {
	t.Helper()
	recording, d := recordings.Get(t, name), New().NewDecoder()
	return conformance.Feed(d, recording.Stream), d.Outcome(recording.Exit)
}

func TestStepsAndUsage(t *testing.T) {
	steps, outcome := replay(t, "ok_tools")
	var got []string
	for _, step := range steps {
		if step.Kind != episode.UsageStep {
			got = append(got, fmt.Sprintf("%s %s %.12s %v", step.Kind, step.CallID, step.Text, step.IsError))
		}
	}
	want := []string{
		"text  Let me look. false",
		"tool_call call_0 echo hi; pwd false", "tool_result call_0 hi\n/workspac false",
		"tool_call call_1 a.txt false", "tool_result call_1 <path>/works false",
		"tool_call call_2 exit 3 false", "tool_result call_2 (no output)\n true",
		"text  All done. false",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got the steps %q", got)
	}
	usage := episode.Usage{InputTokens: 2400, OutputTokens: 200, CacheReadTokens: 1600}
	if outcome.Answer != "All done." || outcome.Usage != usage {
		t.Errorf("got %+v", outcome)
	}
}

func TestRecordedDetails(t *testing.T) {
	if _, o := replay(t, "sigterm"); o.Failure.Cause != episode.Killed || o.Answer != "" || !o.Usage.Estimated || o.Usage.InputTokens != 600 {
		t.Errorf("SIGTERM gives %+v with %+v", o, o.Failure)
	}
	if _, o := replay(t, "rate_429_long_wait"); o.Failure.RetryAfter != 2*time.Minute {
		t.Errorf("a long wait gives %+v", o.Failure)
	}
	if _, o := replay(t, "dotenv_rejected"); !strings.HasPrefix(o.Failure.Message, `dsh: /workspace/.env sets "DEEPSEEK_BASE_URL"`) {
		t.Errorf("a refused .env gives %+v", o.Failure)
	}
	if steps, _ := replay(t, "ok_after_retry"); steps[0].Kind != episode.Notice || !strings.Contains(steps[0].Text, "overloaded") {
		t.Errorf("a retry shows as %+v", steps[0])
	}
}

const (
	interim   = `{"type":"assistant/message","data":{"message":{"content":[{"type":"text","text":"Working."}]},"usage":{"inputTokens":5}}}` + "\n"
	completed = `{"type":"turn/end","data":{"reason":{"kind":"completed"}}}` + "\n"
)

func TestInterimTextIsNoAnswer(t *testing.T) {
	for name, rest := range map[string]string{
		"a last reply that only thinks": `{"type":"assistant/message","data":{"message":{"content":[{"type":"reasoning","text":"Hm."}]}}}` + "\n" + completed,
		"an aborted turn":               `{"type":"turn/end","data":{"reason":{"kind":"aborted"}}}`,
		"a further turn":                completed + `{"type":"turn/start"}`,
	} {
		d := New().NewDecoder()
		conformance.Feed(d, []byte(interim+rest))
		if outcome := d.Outcome(adapters.Exit{}); outcome.Failure == nil || outcome.Answer != "" {
			t.Errorf("%s: got %+v", name, outcome)
		}
	}
}

func TestUsageCountsCompactionButNotChunks(t *testing.T) {
	d := New().NewDecoder()
	conformance.Feed(d, []byte(`{"type":"assistant/chunk","data":{"usage":{"inputTokens":5}}}`+"\n"+
		`{"type":"compaction/summary","data":{"usage":{"inputTokens":100}}}`+"\n"+interim+completed))
	if usage := d.Outcome(adapters.Exit{}).Usage; usage != (episode.Usage{InputTokens: 105}) {
		t.Errorf("got %+v", usage)
	}
}

func TestArgumentsThatAreNotJSON(t *testing.T) {
	steps := New().NewDecoder().Line([]byte(`{"type":"tool/call","data":{"name":"bash","arguments":"{\"command\": "}}`))
	if len(steps) != 1 || steps[0].Input != nil || steps[0].Text != `{"command": ` {
		t.Errorf("got %+v", steps)
	}
}

func FuzzDecoder(f *testing.F) {
	conformance.Fuzz(f, conformance.Suite{Adapter: New(), Recordings: recordings})
}

func TestLaterLogFormats(t *testing.T) {
	for format, message := range map[string]string{
		"v3": `{"role":"user","content":[{"type":"tool-result","toolCallId":"c","content":[{"type":"text","text":"out"}],"isError":true}]}`,
		"v4": `{"role":"tool","toolCallId":"c","content":[{"type":"text","text":"out"}],"isError":true}`,
	} {
		launch, _ := New().Launch(conformance.Request(t))
		if found, _ := path.Match(launch.Log, "dsh/sessions/a/b/session."+format+".jsonl"); !found {
			t.Errorf("%s does not find a log of %s", launch.Log, format)
		}
		steps := New().NewDecoder().Line([]byte(`{"type":"tool/result","data":{"message":` + message + `}}`))
		if len(steps) != 1 || steps[0].CallID != "c" || steps[0].Text != "out" || !steps[0].IsError {
			t.Errorf("%s: got %+v", format, steps)
		}
	}
}

func TestTheAccountsProviderIsKeptTo(t *testing.T) {
	for text, want := range map[string]string{
		"llm-deepseek:\n  baseURL: http://acme/v1\n": "http://acme/v1", "agent-default-model: {provider: acme}": `the provider "acme"`, "a: [": "not valid YAML",
	} {
		req := conformance.Request(t)
		req.Env["DSH_HOME"] = t.TempDir()
		if err := os.WriteFile(filepath.Join(req.Env["DSH_HOME"], "settings.yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if launch, err := New().Launch(req); !strings.Contains(fmt.Sprint(launch.Env["DEEPSEEK_BASE_URL"], err), want) {
			t.Errorf("%s: got %v, %v", text, launch.Env, err)
		}
	}
}
