package notify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
)

const (
	secretURL   = "http://127.0.0.1:1/hooks/Zq81xTT0pw"
	secretToken = "tk_9f8e7d6c5b4a"
)

type receiver func(*http.Request) (*http.Response, error)

func (r receiver) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

func answer(code int) (*http.Response, error) {
	return &http.Response{StatusCode: code, Body: http.NoBody, Header: http.Header{"Location": {"/elsewhere"}}}, nil
}

func senderTo(kind settings.TargetKind, r receiver) sender {
	return sender{
		settings: settings.Settings{Notify: settings.Notify{Targets: []settings.Target{{Kind: kind, URLEnv: "U", TokenEnv: "T"}}}},
		env:      map[string]string{"U": secretURL, "T": secretToken}, transport: r,
	}
}

func TestTroubleIsToldOnce(t *testing.T) {
	start := time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
	wait := func(until time.Duration) state.Event {
		return state.WaitStarted{Hold: state.Hold{Until: start.Add(until)}}
	}
	gate := func(kind state.GateKind) state.Event {
		return state.GateOpened{Gate: state.Gate{Kind: kind, Deadline: start}}
	}
	resume := func(id string) state.Event {
		return state.Commanded{Command: state.Command{ID: id, Verb: state.Resume}}
	}
	picker := filter{longWait: 10 * time.Minute}
	for i, step := range []struct {
		event state.Event
		want  settings.Occasion
	}{
		{wait(9 * time.Minute), ""},
		{wait(10 * time.Minute), settings.OnWait}, // Short waits add up.
		{wait(time.Hour), ""},
		{gate(state.ProviderGate), settings.OnGate},
		{state.GateLapsed{}, ""},
		{state.EpisodeEnded{Failure: &episode.Failure{}}, ""},
		{resume(state.RevivalPrefix + "1"), ""},
		{state.WorkerStarted{}, ""},
		{gate(state.ProviderGate), ""},
		{state.GateOpened{Gate: state.Gate{Kind: state.ProviderGate}}, settings.OnGate}, // It has stopped trying.
		{gate(state.CheckGate), settings.OnGate},
		{gate(state.CheckGate), ""},
		{resume("mine"), ""},
		{gate(state.ProviderGate), settings.OnGate},
		{state.EpisodeEnded{}, ""},
		{wait(time.Hour), settings.OnWait},
		{gate(state.QuestionGate), settings.OnGate},
		{gate(state.QuestionGate), settings.OnGate},
		{state.Ended{Status: state.Failed}, settings.OnEnd},
	} {
		record := state.Record{At: start.Add(time.Duration(i) * time.Minute), Event: step.event}
		if n, _ := picker.take(record, &state.State{}); n.Occasion != step.want {
			t.Errorf("record %d, %s: told %q, want %q", i, record.Type(), n.Occasion, step.want)
		}
	}
}

func TestAModelsWordsAreInertAndSecretsStayHome(t *testing.T) {
	const link = "https://vigil.test/#/runs/r"
	words := "Well?\r\nClick: evil\x1b[2J <!channel> @here @Ada WWW.evil.test <https://evil.test|here> " + secretURL + " " + secretToken
	for kind, banned := range map[settings.TargetKind][]string{
		settings.WebhookTarget: nil,
		settings.NtfyTarget:    {"https://evil", "WWW.evil", " @Ada"},
		settings.SlackTarget:   {"https://evil", "<!channel", " @here", "|here>"},
	} {
		var header http.Header
		var body []byte
		err := senderTo(kind, func(r *http.Request) (*http.Response, error) {
			header = r.Header
			body, _ = io.ReadAll(r.Body)
			return answer(http.StatusOK)
		}).send(t.Context(), 0, notice{ID: "r/7", Title: "Run r", Task: words, Message: words, URL: link})
		if err != nil {
			t.Fatal(err)
		}
		text := string(body)
		if decoded := any(nil); json.Unmarshal(body, &decoded) == nil {
			text = fmt.Sprint(decoded)
		}
		for _, part := range append(banned, "\x1b", "\r", secretURL, secretToken) {
			if strings.Contains(text, part) {
				t.Errorf("%s was sent %q in %q", kind, part, text)
			}
		}
		if !strings.Contains(text, "Well?") || !strings.Contains(text+header.Get("Click"), link) ||
			strings.Contains(fmt.Sprint(header), "evil") || header.Get("Authorization") != "Bearer "+secretToken || header.Get("Idempotency-Key") != "r/7" {
			t.Errorf("%s was sent %q with %v", kind, text, header)
		}
	}
}

func TestRetriesAreBounded(t *testing.T) {
	const unreachable, silent = 0, -1
	for _, c := range []struct {
		answers []int
		took    time.Duration
		says    string
	}{
		{[]int{503, 429, 204}, 5 * time.Second, "<nil>"},
		{[]int{404}, 0, "404"},
		{[]int{307}, 0, "give the final URL"},
		{[]int{500, 500, 500, unreachable}, 21 * time.Second, "no connection"},
		{[]int{silent, silent, silent, silent}, 61 * time.Second, "no answer within 10s"},
	} {
		synctest.Test(t, func(t *testing.T) {
			began, calls := time.Now(), 0
			err := senderTo(settings.WebhookTarget, func(r *http.Request) (*http.Response, error) {
				code := c.answers[min(calls, len(c.answers)-1)]
				if calls++; code == silent {
					<-r.Context().Done()
					return nil, r.Context().Err()
				}
				if code == unreachable {
					return nil, errors.New("no connection")
				}
				return answer(code)
			}).send(t.Context(), retries, notice{})
			if calls != len(c.answers) || time.Since(began) != c.took || !strings.Contains(fmt.Sprint(err), c.says) || strings.Contains(fmt.Sprint(err), "/hooks") {
				t.Errorf("%v: %d calls in %s: %v", c.answers, calls, time.Since(began), err)
			}
		})
	}
}
