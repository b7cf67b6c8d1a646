//go:build realcli

package clitest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/fakecli"
	"github.com/vigil/vigil/fakecli/modelserver"
	"github.com/vigil/vigil/harness/job/runner"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/proc"
)

// OldestCLIs is set when the CLIs are the oldest that vigil accepts.
var OldestCLIs = os.Getenv("VIGIL_CLIS") == "oldest"

// Backend says how to point one adapter at the scripted server.
type Backend struct {
	Adapter adapters.Adapter
	// KeyVariable is set to Key.
	KeyVariable string
	// URLSuffix follows the server's address in the base URL, as in "/v1".
	URLSuffix     string
	Model, Effort string

	// WireModel is the model's name in a request, if that is not Model.
	WireModel string
	// WireEffort is the JSON that Effort puts in a request, as in `"effort":"low"`.
	WireEffort string
	// Unescape undoes what the adapter does to keep the CLI from interpreting a prompt.
	Unescape func(string) string
	// KeepsEditTools is set when the CLI cannot run commands without also offering its edit tools.
	KeepsEditTools bool
	// ManifestsNeedShell is set when the CLI's edit tools refuse go.mod.
	ManifestsNeedShell bool
	// HidesImages is set when the CLI leaves a tool's images out of its stream.
	HidesImages bool
}

// Episode is one run of a CLI.
type Episode struct {
	Rules  []fakecli.Rule
	Access adapters.Access
	// Prompt defaults to a short one for the executor.
	Prompt string
	// Adjust may change the request before the adapter sees it.
	Adjust func(*adapters.Request)
	// Decide answers the hook of a Hooked adapter: "" allows, and anything else
	// is the reason for a denial. Without it every call is allowed.
	Decide func(episode.ToolUse) (denial string)
	// Unwatched lets the episode go on although its hook never loaded, so that
	// the CLI's own defences can be seen.
	Unwatched bool
	// NoSandbox runs the episode as on a system that has none.
	NoSandbox bool
}

// Result is all that could be seen of an episode.
type Result struct {
	Request adapters.Request
	Launch  adapters.Launch
	Outcome episode.Outcome
	Steps   []episode.Step
	// Images are those kept from tool results.
	Images        [][]byte
	FailedServers []string
	// Calls are those that reached the hook.
	Calls []episode.ToolUse
	// Requests are those the server got, apart from side requests.
	Requests       []modelserver.Request
	Stream, Stderr string
}

// Run plays one episode to its end as a run would: under the sandbox, and with
// the hook if the adapter is Hooked. If the test fails, it logs what the CLI said.
func (a *Account) Run(t *testing.T, b Backend, e Episode) Result {
	t.Helper()
	server := modelserver.New(fakecli.Script{Rules: e.Rules, Workspace: a.Workspace})
	defer server.Close()

	request := a.request(t, b, e, server.URL)
	hooked, isHooked := b.Adapter.(adapters.Hooked)
	worker, hook := a.newHookServer(t)
	if isHooked {
		request.Hook = hook
	}
	if e.Adjust != nil {
		e.Adjust(&request)
	}
	launch, err := b.Adapter.Launch(request)
	must(t, err)
	var stream, stderr, steps bytes.Buffer
	var images [][]byte
	job := runner.Job{
		Adapter: b.Adapter, Request: request, Launch: launch,
		Marker: "VIGIL_EPISODE=" + rand.Text(),
		Stream: &stream, Stderr: &stderr, Steps: &steps,
		Timeout: 5*time.Minute + *slowAnswer,
		KeepImage: func(_ string, data []byte) error {
			images = append(images, data)
			return nil
		},
	}
	if request.Sandboxed {
		job.Sandbox = a.confine(t, request, launch, worker.socket)
	}
	worker.listen(t, hooked, request, e.Decide)
	if request.Hook != nil && !e.Unwatched {
		job.HookLoaded = worker.server.Loaded
	}
	ran, err := runner.Run(job)
	worker.server.Close()
	must(t, err)

	if ran.Cut {
		t.Error("the episode was cut short")
	}

	result := Result{
		Request: request, Launch: launch, Outcome: ran.Outcome, Calls: worker.calls, Images: images, FailedServers: ran.FailedServers,
		Requests: slices.DeleteFunc(server.Requests(), func(r modelserver.Request) bool { return r.Side }),
		Stream:   stream.String(), Stderr: stderr.String(),
	}
	for decoder := json.NewDecoder(&steps); decoder.More(); {
		var step episode.Step
		must(t, decoder.Decode(&step))
		result.Steps = append(result.Steps, step)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("arguments: %q\nfailure: %+v\ntool results: %.1000q\nstderr: %s\nstream: %s",
				launch.Args, result.Outcome.Failure, result.ToolResults(), tail(result.Stderr), tail(result.Stream))
		}
	})
	return result
}

func (a *Account) request(t *testing.T, b Backend, e Episode, url string) adapters.Request {
	t.Helper()
	traits := b.Adapter.Traits()
	program, err := proc.LookPath(traits.Program, a.Env["PATH"])
	must(t, err)
	request := adapters.Request{
		Prompt:    cmp.Or(e.Prompt, "Role: executor. Round: 1.\nDo the task.\n"),
		Workspace: a.Workspace,
		Access:    e.Access,
		Agent:     settings.Agent{Kind: traits.Name, Argv: []string{program}, BaseURL: url + b.URLSuffix},
		Model:     b.Model,
		Effort:    b.Effort,
		Env:       maps.Clone(a.Env),
		Home:      a.dir(t, "state", "work", "run", traits.Name),
		Temp:      a.dir(t, "state", "work", "run", rand.Text()[:8]),
		Private:   []string{a.dir(t, "state", "runs")},
		Sandboxed: hasSandbox && !e.NoSandbox,
	}
	request.Env["TMPDIR"] = request.Temp
	if b.KeyVariable != "" {
		request.Env[b.KeyVariable] = Key
	}
	if OldestCLIs {
		request.Agent.Version = traits.OldestVersion
	}
	request.Agent.Payer = b.Adapter.Bill(request.Agent, request.Model, request.Env).Payer
	return request
}

// ToolResults is the output of each tool call, as the model got it.
func (r Result) ToolResults() []string {
	if len(r.Requests) == 0 {
		return nil
	}
	return r.Requests[len(r.Requests)-1].Results
}

// RequireAnswer ends the test unless the episode succeeded with this answer.
func (r Result) RequireAnswer(t *testing.T, want string) {
	t.Helper()
	if r.Outcome.Failure != nil || r.Outcome.Answer != want {
		t.Fatalf("got the answer %q and the failure %+v, want the answer %q", r.Outcome.Answer, r.Outcome.Failure, want)
	}
}

func tail(text string) string { return text[max(0, len(text)-4000):] }

// WantResults wants the first tool calls to have given these words, in order. A call that gave no result fails it.
func (r Result) WantResults(t *testing.T, wants ...string) {
	t.Helper()
	for call, want := range wants {
		wantResult(t, r, call, want)
	}
}

func wantResult(t *testing.T, r Result, call int, want string) {
	t.Helper()
	if results := r.ToolResults(); call >= len(results) || !strings.Contains(results[call], want) {
		t.Errorf("the result of tool call %d lacks %q; the results are %.300q", call, want, results)
	}
}
