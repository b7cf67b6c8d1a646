package acp

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/conformance"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
)

// session is one conversation of the bridge with an agent that plays lines.
type session struct {
	request adapters.Request
	// cancelAt is text that the agent hears just before the episode is stopped.
	cancelAt string
	cancel   func()

	mu      sync.Mutex
	heard   bytes.Buffer
	decoder adapters.Decoder
}

func (s *session) Write(heard []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heard.Write(heard); s.cancelAt != "" && strings.Contains(s.heard.String(), s.cancelAt) {
		s.cancel()
	}
	return len(heard), nil
}

func (s *session) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heard.String()
}

func (s *session) play(t *testing.T, lines ...string) episode.Outcome {
	t.Helper()
	self, _ := os.Executable()
	s.request.Prompt, s.request.Workspace = "Do it.", t.TempDir()
	s.request.Hook = &adapters.Hook{Argv: []string{self, "hook"}, Loaded: []string{self, "loaded"}, Timeout: time.Minute}
	launch, err := New().Launch(s.request)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.cancel, s.decoder = cancel, New().NewDecoder()
	var stream bytes.Buffer
	code := Bridge(ctx, append([]string{self, "agent"}, lines...), strings.NewReader(launch.Stdin), &stream, s)
	conformance.Feed(s.decoder, stream.Bytes())
	return s.decoder.Outcome(adapters.Exit{Code: code, Stderr: s.text()})
}

// wantHeard waits, as the agent's stderr is copied beside the conversation.
func (s *session) wantHeard(t *testing.T, parts ...string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		missing := slices.IndexFunc(parts, func(part string) bool { return !strings.Contains(s.text(), part) })
		if missing < 0 {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the agent never heard %s, only:\n%s", parts[missing], s.text())
		}
	}
}

func TestAPermissionIsGivenOnceOrNotAtAll(t *testing.T) {
	for name, c := range map[string]struct{ request, want string }{
		"allowed":             {asks("make", "allow_always", "allow_once", "reject_once"), `"optionId":"allow_once"`},
		"denied":              {asks("forbidden", "allow_once", "reject_always", "reject_once"), `"optionId":"reject_once"`},
		"no answer":           {asks("silence", "allow_once", "reject_once"), `"optionId":"reject_once"`},
		"only for good":       {asks("make", "allow_always", "reject_once"), `"optionId":"reject_once"`},
		"no way to say no":    {asks("forbidden", "allow_once"), `"outcome":"cancelled"`},
		"a file, not offered": {`"method":"fs/write_text_file","params":{"path":"x","content":""}`, `"code":-32601`},
	} {
		t.Run(name, func(t *testing.T) {
			var s session
			if outcome := s.play(t, c.request, says("Done"), says("."), endTurn); outcome.Answer != "Done." {
				t.Errorf("got %+v", outcome)
			}
			s.wantHeard(t, c.want)
		})
	}
}

func TestAnAgentThatStopsAtADenialIsToldWhyAndGoesOn(t *testing.T) {
	var s session
	if outcome := s.play(t, says("Trying."), asks("forbidden", "reject_once"), endTurn, says("Done."), endTurn); outcome.Answer != "Done." {
		t.Errorf("got %+v", outcome)
	}
	s.wantHeard(t, "not even in part. Not that.")
}

func TestCallsThatRanUnaskedAreReported(t *testing.T) {
	outcome := new(session).play(t, asks("make", "allow_once"), ran("execute", "make"), ran("read", "a.go"), ran("execute", "curl x"), ran("edit", "b.go"), says("Done."), endTurn)
	if want := []string{"execute curl x", "edit b.go"}; !slices.Equal(outcome.Unasked, want) {
		t.Errorf("got %q, want %q", outcome.Unasked, want)
	}
	if !outcome.Usage.Estimated || outcome.Usage.Tokens() == 0 {
		t.Errorf("an agent that reports no usage is taken to have used %+v", outcome.Usage)
	}
}

func TestEveryOtherEndIsAFailure(t *testing.T) {
	for line, want := range map[string]episode.FailureKind{
		`"error":{"code":401,"message":"No."}`:                                           episode.Authentication,
		`"error":{"code":-32000,"message":"No."}`:                                        episode.Authentication,
		`"error":{"code":429,"message":"No."}`:                                           episode.RateLimit,
		`"error":{"code":-32603,"message":"Internal","data":{"d":"insufficient_quota"}}`: episode.Quota,
		`"result":{"stopReason":"refusal"}`:                                              episode.Other,
		"crash":                                                                          episode.Other,
	} {
		outcome := new(session).play(t, says("Half"), line)
		if outcome.Failure == nil || outcome.Failure.Kind != want || (line == "crash") != strings.Contains(outcome.Failure.Message, "out of memory") {
			t.Errorf("%s gave %+v, want %s", line, outcome.Failure, want)
		}
	}
	if outcome := new(session).play(t, endTurn); outcome.Failure == nil {
		t.Error("an empty turn was a success")
	}
}

func TestAStopCancelsTheTurnAndWaitsForNoAnswer(t *testing.T) {
	t.Parallel()
	s := session{cancelAt: "session/prompt"}
	if outcome := s.play(t, says("Half")); outcome.Failure == nil || s.decoder.Done() {
		t.Errorf("got %+v", outcome)
	}
	s.wantHeard(t, `"session/cancel"`)
}

func TestTheModelAndServersArePassedOnOrTheUserIsTold(t *testing.T) {
	self, _ := os.Executable()
	s := session{request: adapters.Request{Model: "m2", MCP: []settings.MCPServer{
		{Name: "db", Command: self, Env: map[string]string{"A": "b"}}, {Name: "gone", Command: "no-such-program"}, {Name: "far", URL: "http://example.com"},
	}}}
	s.play(t, says("Done."), endTurn)
	s.wantHeard(t, `"modelId":"m2"`, `"name":"db"`, `{"name":"A","value":"b"}`)
	if got := s.decoder.(adapters.ServerWatcher).FailedServers(nil, ""); !slices.Equal(got, []string{"gone", "far"}) {
		t.Errorf("the failed servers are %q", got)
	}
	s = session{request: adapters.Request{Effort: "high"}}
	if failure := s.play(t, says("Done."), endTurn).Failure; failure == nil || !strings.Contains(failure.Message, `the effort "high"`) {
		t.Errorf("an effort that the agent cannot take gave %+v", failure)
	}
}

func TestAReplyThatIsCutOffIsContinued(t *testing.T) {
	const cut = `"result":{"stopReason":"max_tokens"}`
	outcome := new(session).play(t, says("One,"), cut, says(" two."), cut)
	if outcome.Failure != nil || strings.Join(outcome.Earlier, "")+outcome.Answer != "One, two." {
		t.Errorf("got %+v", outcome)
	}
}

func TestACostInAnyCurrencyCounts(t *testing.T) {
	for currency, estimated := range map[string]bool{"USD": false, "EUR": true} {
		usage := new(session).play(t, `"sessionUpdate":"usage_update","cost":{"amount":30,"currency":"`+currency+`"}`, says("Done."), endTurn).Usage
		if usage.KnownCost() != 30 || usage.Estimated != estimated {
			t.Errorf("%s gave %+v", currency, usage)
		}
	}
}
