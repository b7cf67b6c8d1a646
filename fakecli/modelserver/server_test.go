package modelserver

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/fakecli"
)

// client is the least that a CLI sends on one API. Body takes the prompt and
// then the results; result takes a call's id and its output.
type client struct{ path, body, result, shell string }

var clients = map[string]client{
	"messages": {
		"/v1/messages?beta=true",
		`{"model":"m","stream":true,"tools":[{"name":"Bash"}],"messages":[{"role":"user","content":[{"type":"text","text":"preamble"},{"type":"text","text":%s}]}RESULTS]}`,
		`,{"role":"user","content":[{"type":"tool_result","tool_use_id":%s,"content":%s}]}`, "Bash",
	},
	"chat": {
		"/chat/completions",
		`{"model":"m","stream":true,"tools":[{"function":{"name":"bash"}}],"messages":[{"role":"user","content":%s}RESULTS]}`,
		`,{"role":"tool","tool_call_id":%s,"content":%s}`, "bash",
	},
	"responses": {
		"/v1/responses",
		`{"model":"m","tools":[{"type":"function","name":"exec_command"}],"input":[{"role":"user","content":[{"text":%s}]}RESULTS]}`,
		`,{"type":"function_call_output","call_id":%s,"output":%s}`, "exec_command",
	},
	"gemini": {
		"/v1beta/models/m:streamGenerateContent?alt=sse",
		`{"tools":[{"functionDeclarations":[{"name":"run_shell_command"}]}],"contents":[{"role":"user","parts":[{"text":%s}]}RESULTS]}`,
		`,{"role":"user","parts":[{"functionResponse":{"id":%s,"response":{"output":%s}}}]}`, "run_shell_command",
	},
}

type response struct {
	status int
	header http.Header
	body   string
	err    error
}

// ask starts an episode, or goes on from the replies that called a tool.
func (c client) ask(s *Server, earlier ...response) response {
	var results []byte
	for _, r := range earlier {
		results = append(results, fakecli.JSONf(c.result, ruleInCallID().FindString(r.body), "output")...)
	}
	body := bytes.Replace(fakecli.JSONf(c.body, prompt), []byte("RESULTS"), results, 1)
	got, err := http.Post(s.URL+c.path, "application/json", bytes.NewReader(body))
	if err != nil {
		return response{err: err}
	}
	defer got.Body.Close()
	body, err = io.ReadAll(got.Body)
	return response{got.StatusCode, got.Header, string(body), err}
}

var eventData = regexp.MustCompile(`(?m)^(?:data: )?(\{.*)$`)

func (r response) want(t *testing.T, status int, parts ...string) {
	t.Helper()
	if r.err != nil || r.status != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(r.body, part) }) {
		t.Errorf("got %d (%v) %s\nwant %d with %q", r.status, r.err, r.body, status, parts)
	}
	for _, data := range eventData.FindAllStringSubmatch(r.body, -1) {
		if !json.Valid([]byte(data[1])) {
			t.Errorf("not JSON: %s", data[1])
		}
	}
}

func serve(t *testing.T, rules ...fakecli.Rule) *Server {
	s := New(fakecli.Script{Rules: rules})
	t.Cleanup(s.Close)
	return s
}

func onEveryAPI(t *testing.T, test func(*testing.T, client)) {
	for name, c := range clients {
		t.Run(name, func(t *testing.T) { test(t, c) })
	}
}

func TestAnEpisodeStaysOnItsRule(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, c client) {
		s := serve(t, fakecli.Rule{Times: 1, Steps: []fakecli.Step{{Say: "Looking.", Run: []string{"ls", "a b"}}}, Answer: "first"}, fakecli.Rule{Answer: "second"})
		call := c.ask(s)
		call.want(t, http.StatusOK, "Looking.", `"`+c.shell+`"`, "ls 'a b'")
		c.ask(s).want(t, http.StatusOK, "second")
		c.ask(s, call).want(t, http.StatusOK, "first")

		last := s.Requests()[2]
		if last.Model != "m" || last.Prompt != prompt || last.Side || !slices.Equal(last.Tools, []string{c.shell}) || !slices.Equal(last.Results, []string{"output"}) {
			t.Errorf("recorded %+v", last)
		}
	})
}

func TestTimesOnAFaultCountsFailedRequests(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, c client) {
		s := serve(t, fakecli.Rule{Times: 2, Steps: []fakecli.Step{{Shell: "ls"}}, Fault: &fakecli.Fault{Kind: fakecli.RateLimit, RetryAfter: 1500 * time.Millisecond, Message: "slow down"}}, fakecli.Rule{Answer: "recovered"})
		call := c.ask(s)
		for range 2 {
			got := c.ask(s, call)
			got.want(t, http.StatusTooManyRequests, "slow down")
			if after := got.header.Get("Retry-After"); after != "2" {
				t.Errorf("Retry-After is %q", after)
			}
		}
		c.ask(s, call).want(t, http.StatusOK, "recovered")
	})
}

func TestDropAndHangGiveNoReply(t *testing.T) {
	s := serve(t, fakecli.Rule{Times: 1, Fault: &fakecli.Fault{Kind: fakecli.Drop}}, fakecli.Rule{Fault: &fakecli.Fault{Kind: fakecli.Hang}})
	if got := clients["chat"].ask(s); got.status != http.StatusOK || got.err == nil {
		t.Errorf("a drop gave %+v", got)
	}
	hung := make(chan response)
	go func() { hung <- clients["chat"].ask(s) }()
	for len(s.Requests()) < 2 {
		time.Sleep(time.Millisecond)
	}
	s.Close()
	if got := <-hung; got.err == nil {
		t.Errorf("a hang gave %+v", got)
	}
}

func TestASideRequestSpendsNoRule(t *testing.T) {
	s := serve(t, fakecli.Rule{Times: 1, Answer: "real"})
	title := client{path: "/chat/completions", body: `{"messages":[{"role":"user","content":%s}]}`}
	title.ask(s).want(t, http.StatusOK, "scripted")
	clients["chat"].ask(s).want(t, http.StatusOK, "real")
}

func TestServerMistakesAreLoud(t *testing.T) {
	for want, rule := range map[string]fakecli.Rule{
		"no rule matches":       {Role: "manager"},
		"need Script.Workspace": {IfFile: "x"},
		"only a fake CLI":       {Fault: &fakecli.Fault{Kind: fakecli.Crash}},
	} {
		clients["messages"].ask(serve(t, rule)).want(t, http.StatusBadRequest, want)
	}
}

func TestStepsTakeTheShapeOfTheOffer(t *testing.T) {
	write := fakecli.Step{Write: &fakecli.File{Path: "a", Content: "x\n"}}
	opencodeRead := tool{name: "read", schema: fakecli.JSONf(`{"properties":{"filePath":{}}}`)}
	for _, test := range []struct {
		offer offer
		step  fakecli.Step
		want  string
	}{
		{nil, write, `Write {"file_path":"a","content":"x\n"}`},
		{offer{opencodeRead}, write, `write {"filePath":"a","content":"x\n"}`},
		{offer{opencodeRead, {name: "apply_patch"}}, write, `apply_patch {"patchText":"*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\n"}`},
		{offer{{name: "mcp__s__find"}}, fakecli.Step{Tool: &fakecli.AnyTool{Name: "find"}}, `mcp__s__find {}`},
		{offer{{name: "mcp__s__find"}, {name: "find"}}, fakecli.Step{Tool: &fakecli.AnyTool{Name: "find"}}, `find {}`},
	} {
		if call := test.offer.call(test.step, fakecli.ClaudeTools); call.Name+" "+string(call.Input) != test.want {
			t.Errorf("got %s %s, want %s", call.Name, call.Input, test.want)
		}
	}
}

const prompt = "Role: executor. Round: 2.\nDo \"it\", root: \"now\".\n"
