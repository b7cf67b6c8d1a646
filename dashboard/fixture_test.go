//go:build unix

package dashboard

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/command"
	"github.com/vigil/vigil/harness/config"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/model/state"
	"github.com/vigil/vigil/internal/model/state/statetest"
	"github.com/vigil/vigil/runtree"
	"github.com/vigil/vigil/supervisor"
	"github.com/vigil/vigil/supervisor/operator"
)

const (
	token = "the-token-of-the-tests"
	// idle makes this binary a supervisor that has nothing to do, so the tests write every record themselves.
	idle = "_idle"
	// patience only bounds a test that is going to fail.
	patience = time.Minute
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == idle {
		syscall.Exit(0)
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a state directory and a server over it.
type site struct {
	testing.TB
	Options
	root, url string
	client    *http.Client
	stop      func()
	beside    []func(context.Context, *runtree.Monitor)
}

// newSite also makes a test parallel. Its server is not started.
func newSite(t testing.TB) *site {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	base, self := must(filepath.EvalSymlinks(t.TempDir())), must(os.Executable())
	s := &site{TB: t, root: filepath.Join(base, "root"), client: &http.Client{Transport: &http.Transport{}}, stop: func() {}}
	home, config := must(runtree.OpenHome(filepath.Join(base, "state"))), filepath.Join(base, "config.toml")
	s.put(config, fmt.Sprintf("[run]\nagent = \"mine\"\n[agents.mine]\nkind = \"command\"\nargv = [%q]\n"+
		"[agents.gone]\nkind = \"command\"\nargv = [%q]\n", self, filepath.Join(base, "gone")))
	s.check(os.Mkdir(s.root, 0o700))
	s.Options = Options{
		Home: home, Token: token, Roots: []string{s.root}, Say: func(line string) { t.Log(line) },
		Page: fstest.MapFS{"index.html": {Data: []byte("<!doctype html>")}, "assets/app.js": {Data: []byte("start()")}},
		Operator: operator.Operator{
			Registry: adapters.Registry{command.New()}, ConfigFile: config, Spawner: supervisor.Spawner{Supervisor: []string{idle}},
			Env: map[string]string{"PATH": os.Getenv("PATH"), "VIGIL_HOME": home.Path()},
		},
	}
	t.Cleanup(func() {
		s.stop()
		_ = home.Close()
	})
	return s
}

// serve starts a server that knows nothing of any earlier one.
func (s *site) serve() *site {
	s.stop()
	listening := must(Listen(config.Serve{Listen: "127.0.0.1:0"}, s.Options))
	listening.Options = s.Options
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- listening.Serve(ctx, s.beside...) }()
	s.url = "http://" + listening.listener.Addr().String()
	s.stop = sync.OnceFunc(func() {
		s.client.CloseIdleConnections()
		cancel()
		s.check(<-done)
	})
	return s
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) equal(what string, got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (s *site) put(path, content string) {
	s.Helper()
	s.check(os.MkdirAll(filepath.Dir(path), 0o700))
	s.check(os.WriteFile(path, []byte(content), 0o600))
}

// newRun has these events, and no process.
func (s *site) newRun(id string, events ...state.Event) *runtree.Run {
	s.Helper()
	workspace := filepath.Join(s.root, id)
	s.check(os.MkdirAll(workspace, 0o700))
	config, _, err := s.Operator.Defaults("")
	s.check(err)
	config.Checks = []string{"make test"}
	run, start, err := s.Home.Reserve(s.Context(), state.Spec{ID: id, Task: "Task of " + id, Workspace: workspace, CreatedAt: time.Now().UTC(), Settings: config})
	s.check(err)
	s.Cleanup(func() { _ = run.Close() })
	s.check(start.Release())
	s.write(run, events...)
	return run
}

func (s *site) write(run *runtree.Run, events ...state.Event) {
	s.Helper()
	journal := must(run.OpenWriter(s.Context()))
	s.append(journal, events...)
	s.check(journal.Close())
}

func (s *site) append(journal *runtree.Writer, events ...state.Event) {
	s.Helper()
	for _, event := range events {
		s.check(journal.Append(event))
	}
}

func (s *site) addStep(file *os.File, text string) {
	s.Helper()
	s.check(json.NewEncoder(file).Encode(episode.Step{Kind: episode.Text, Text: text}))
}

var (
	completed = state.Ended{Status: state.Completed, Reason: "proven"}
	proven    = append(statetest.Proof(state.Checkpoint{Tree: "a"}, "make test"), completed)
	question  = state.GateOpened{Gate: state.Gate{ID: "g1", Kind: state.QuestionGate, Message: "Which colour?", Choices: []string{"teal", "amber"}}}
)

func started(n int, role episode.Role) state.EpisodeStarted {
	return state.EpisodeStarted{N: n, Role: role, Choice: settings.Choice{Agent: "mine"}, Guarded: role == episode.Auditor}
}

// wholeRound is a round as a worker journals it, in which every model says the same.
func wholeRound(n int, passed bool, said string) []state.Event {
	cost, tree := episode.Usage{CostUSD: new(0.25), InputTokens: 1000}, state.Checkpoint{N: n, Tree: fmt.Sprintf("%040x", n)}
	verdict, result := state.Met, state.CheckResult{Command: "make test"}
	if !passed {
		verdict, result.ExitCode, result.Output = state.Unmet, 1, said
	}
	plan := &state.Plan{Next: state.Execute, Task: said, Acceptance: []string{said}, Requirements: []state.Requirement{{ID: "R1", Text: said}}}
	audit := &state.Audit{Passed: passed, Integrity: state.Clean, Aligned: true, Summary: said, Findings: []state.Finding{{ID: "R1", Status: verdict, Evidence: said}}}
	return []state.Event{
		state.RoundStarted{Round: n},
		started(3*n-2, episode.Manager), state.EpisodeEnded{N: 3*n - 2, Role: episode.Manager, Usage: cost, Plan: plan},
		started(3*n-1, episode.Executor), state.EpisodeEnded{N: 3*n - 1, Role: episode.Executor, Usage: cost, Text: said},
		state.Checkpointed{Checkpoint: tree, Changed: 1, Paths: []string{"main.go"}},
		state.ChecksStarted{}, state.Checked{Results: []state.CheckResult{result}, Aftermath: state.Aftermath{After: state.Checkpointed{Checkpoint: tree}}},
		started(3*n, episode.Auditor), state.EpisodeEnded{N: 3 * n, Role: episode.Auditor, Usage: cost, Audit: audit},
		state.Checkpointed{Checkpoint: tree}, state.RoundEnded{},
	}
}

// answer is a whole response.
type answer struct {
	site   *site
	status int
	header http.Header
	body   string
}

// request takes a path below /api/v1 unless it starts with a slash. Headers are "Name: value", and an empty value removes one.
func (s *site) request(method, path, body string, headers ...string) *http.Request {
	if !strings.HasPrefix(path, "/") {
		path = apiRoot + "/" + path
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s.Cleanup(cancel)
	r := must(http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body)))
	for _, header := range append([]string{"Authorization: Bearer " + token, "Content-Type: application/json"}, headers...) {
		switch name, value, _ := strings.Cut(header, ": "); {
		case name == "Host":
			r.Host = value
		case value == "":
			r.Header.Del(name)
		default:
			r.Header.Set(name, value)
		}
	}
	return r
}

func (s *site) do(method, path, body string, headers ...string) answer {
	response, err := s.client.Do(s.request(method, path, body, headers...))
	if err != nil {
		return answer{site: s, body: err.Error()}
	}
	defer response.Body.Close()
	return answer{s, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (s *site) get(path string, headers ...string) answer {
	return s.do(http.MethodGet, path, "", headers...)
}

func (s *site) post(path, body string, headers ...string) answer {
	return s.do(http.MethodPost, path, body, headers...)
}

func (a answer) is(status int, words ...string) answer {
	a.site.Helper()
	if a.status != status {
		a.site.Fatalf("got status %d, want %d: %.2000s", a.status, status, a.body)
	}
	for _, word := range words {
		if !strings.Contains(a.body, word) {
			a.site.Fatalf("%q is missing from: %.2000s", word, a.body)
		}
	}
	return a
}

// next is the path of the following page, if there is one.
func (a answer) next() string {
	path, _, _ := strings.Cut(strings.TrimPrefix(a.header.Get("Link"), "<"), ">")
	return path
}

func decode[T any](a answer) (value T) {
	a.site.Helper()
	if a.status/100 != 2 {
		a.is(http.StatusOK)
	}
	a.site.check(json.Unmarshal([]byte(a.body), &value))
	return value
}

// allPages follows a list's links to its end.
func allPages[T any](s *site, path string) (items []T) {
	s.Helper()
	for path != "" {
		page := s.get(path)
		items, path = append(items, decode[[]T](page)...), page.next()
	}
	return items
}

func each[T, U any](items []T, pick func(T) U) (picked []U) {
	for _, item := range items {
		picked = append(picked, pick(item))
	}
	return picked
}

// feed is an open event stream.
type feed struct {
	site  *site
	lines *bufio.Reader
	io.Closer
}

type sent struct{ event, id, data string }

func (s *site) listen(path, lastID string) feed {
	s.Helper()
	response := must(s.client.Do(s.request(http.MethodGet, path, "", "Last-Event-ID: "+lastID))) //nolint:bodyclose // The feed closes it.
	s.Cleanup(func() { _ = response.Body.Close() })
	s.equal("the stream's type", response.Header.Get("Content-Type"), "text/event-stream")
	return feed{s, bufio.NewReader(response.Body), response.Body}
}

func (f feed) next() (e sent) {
	f.site.Helper()
	for {
		line, err := f.lines.ReadString('\n')
		f.site.check(err)
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); field {
		case "event":
			e.event = value
		case "id":
			e.id = value
		case "data":
			e.data = value
		case "":
			if e.event != "" {
				return e
			}
		}
	}
}

// until skips to an event of a kind that has these words.
func (f feed) until(event, words string) sent {
	f.site.Helper()
	for {
		if e := f.next(); e.event == event && strings.Contains(e.data, words) {
			return e
		}
	}
}
