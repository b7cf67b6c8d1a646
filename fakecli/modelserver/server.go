// Package modelserver is a scripted model provider for tests of the real CLIs. It
// listens only on loopback, and the shipped binary does not link it.
package modelserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/internal/text/match"
)

// Server is a model provider on loopback that plays a Script. It speaks
// Anthropic Messages, OpenAI chat completions, OpenAI Responses and Gemini,
// under any path prefix, and takes any key.
type Server struct {
	// URL has no path and no final slash.
	URL string

	player *fakecli.Player
	http   *httptest.Server
	stop   context.CancelFunc
	serial atomic.Int64

	mu       sync.Mutex
	requests []Request
}

// Request is one model request as the server received it.
type Request struct {
	Path   string
	Header http.Header
	Body   []byte
	Model  string
	// Prompt is the user text that has the "Role:" line, or else all user text.
	Prompt string
	// Tools names the tools on offer, with those that Codex offers inside a script.
	Tools []string
	// Results holds the output of each tool call so far.
	Results []string
	// Side marks the CLI's own business, such as a title, which no rule answers.
	Side bool
}

// conversation is a request with what the server needs to answer it.
type conversation struct {
	Request
	userText   texts
	offer      offer
	lastCallID string
	stream     bool
	// searched is set when the last thing the model did was look a tool up.
	searched bool
}

func (c *conversation) addResult(callID, output string) {
	c.lastCallID, c.Results = callID, append(c.Results, output)
}

// reply is one model response.
type reply struct {
	id   string
	text []string
	call *fakecli.ToolCall
	fakecli.Usage
	overage bool
}

// wireAPI is one provider's protocol.
type wireAPI interface {
	parse(*conversation) error
	call(*conversation, fakecli.Step) fakecli.ToolCall
	reply(http.ResponseWriter, *conversation, reply)
	fail(http.ResponseWriter, fakecli.Fault)
}

// New starts a server. Like httptest.NewServer, it panics if it cannot listen.
func New(script fakecli.Script) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{player: fakecli.NewPlayer(script), stop: stop}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.http.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	s.http.Start()
	s.URL = s.http.URL
	return s
}

// Close stops the server, and cuts off any request that is waiting.
func (s *Server) Close() {
	s.stop()
	s.http.Close()
}

// Requests returns the model requests so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func apiAt(path string) wireAPI {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return messagesAPI{}
	case strings.HasSuffix(path, "/chat/completions"):
		return chatAPI{}
	case strings.HasSuffix(path, "/responses"):
		return responsesAPI{}
	case geminiPath().MatchString(path):
		return geminiAPI{}
	}
	return nil
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	api := apiAt(r.URL.Path)
	switch {
	case r.Header.Get("Upgrade") != "":
		// Codex tries a WebSocket first, and this status makes it fall back.
		w.WriteHeader(http.StatusUpgradeRequired)
	case api == nil || r.Method != http.MethodPost:
		http.NotFound(w, r)
	default:
		c, err := s.receive(api, r)
		if err == nil {
			err = s.answer(r.Context(), w, api, c)
		}
		if r.Context().Err() != nil {
			panic(http.ErrAbortHandler)
		}
		if err != nil {
			// No CLI backs off on a 400, so the mistake shows at once.
			sendJSON(w, http.StatusBadRequest, fakecli.JSONf(`{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, "fakecli: "+err.Error()))
		}
	}
}

func (s *Server) receive(api wireAPI, r *http.Request) (*conversation, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	c := &conversation{Request: Request{Path: r.URL.Path, Header: r.Header, Body: body}}
	err = api.parse(c)
	c.Prompt = c.userText.String()
	if at := slices.IndexFunc(c.userText, fakecli.RoleLine().MatchString); at >= 0 {
		c.Prompt = c.userText[at]
	}
	for _, t := range c.offer {
		c.Tools = append(c.Tools, t.name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, c.Request)
	return c, err
}

// sideAnswer is short enough for a title, and is what Gemini's helpers expect.
const sideAnswer = `{"complexity_reasoning":"scripted","complexity_score":1,"reasoning":"scripted","next_speaker":"user"}`

func (s *Server) answer(ctx context.Context, w http.ResponseWriter, api wireAPI, c *conversation) error {
	out := reply{id: strconv.FormatInt(s.serial.Add(1), 10)}
	if c.Side {
		out.text = []string{sideAnswer}
		api.reply(w, c, out)
		return nil
	}
	index, err := s.ruleFor(c)
	if err != nil {
		return err
	}
	rule := s.player.Rules[index]
	turn := turnFor(rule, c)
	for _, step := range turn.Steps {
		if err := s.player.Wait(ctx, step); err != nil {
			return err
		}
		if step.Say != "" {
			out.text = append(out.text, step.Say)
		}
	}
	switch {
	case turn.Action != nil:
		out.call = new(api.call(c, *turn.Action))
		out.call.ID = fmt.Sprintf("call_%s_rule%d", out.id, index)
	case rule.Fault != nil:
		return playFault(ctx, w, api, *rule.Fault)
	case rule.Answer != "":
		out.text = append(out.text, rule.Answer)
	}
	out.Usage, out.overage = turn.Usage, rule.Overage
	api.reply(w, c, out)
	return nil
}

func turnFor(rule fakecli.Rule, c *conversation) fakecli.Turn {
	turns := rule.Turns()
	return turns[min(len(c.Results), len(turns)-1)]
}

var ruleInCallID = match.Regexp(`call_\d+_rule(\d+)`)

// ruleFor keeps an episode on the rule that began it, even if its steps have
// since changed what would match. The ids of its tool calls carry the rule.
func (s *Server) ruleFor(c *conversation) (int, error) {
	if err := s.player.Check(); err != nil {
		return 0, err
	}
	if s.player.Workspace == "" && slices.ContainsFunc(s.player.Rules, func(r fakecli.Rule) bool { return r.IfFile != "" || r.UnlessFile != "" }) {
		return 0, errors.New("IfFile and UnlessFile need Script.Workspace")
	}
	failsNow := func(rule fakecli.Rule) bool { return rule.Fault != nil && turnFor(rule, c).Action == nil }
	if match := ruleInCallID().FindStringSubmatch(c.lastCallID); match != nil {
		if index, err := strconv.Atoi(match[1]); err == nil && index < len(s.player.Rules) {
			if !failsNow(s.player.Rules[index]) {
				return index, nil
			}
			if left, err := s.player.Use(index, true); left || err != nil {
				return index, err
			}
		}
	}
	return s.player.Pick(c.Prompt, func(rule fakecli.Rule) bool { return rule.Fault == nil || failsNow(rule) })
}

func playFault(ctx context.Context, w http.ResponseWriter, api wireAPI, fault fakecli.Fault) error {
	switch fault.Kind {
	case fakecli.Crash:
		return errors.New("only a fake CLI can play a Crash; use Drop")
	case fakecli.Hang:
		<-ctx.Done()
	case fakecli.Drop:
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: {")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	default:
		if fault.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.FormatInt(fault.RetrySeconds(), 10))
		}
		api.fail(w, fault)
	}
	return nil
}

func sendJSON(w http.ResponseWriter, status int, body json.RawMessage) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, "%s", body)
}

// sendEvent writes one server-sent event, named after its type if it has one.
func sendEvent(w http.ResponseWriter, data json.RawMessage) {
	w.Header().Set("Content-Type", "text/event-stream")
	var event struct{ Type string }
	if json.Unmarshal(data, &event) == nil && event.Type != "" {
		fmt.Fprintf(w, "event: %s\n", event.Type)
	}
	fmt.Fprintf(w, "data: %s\n\n", data)
}
