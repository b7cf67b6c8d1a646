package runner

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/model/settings"
	"github.com/vigil/vigil/internal/sys/ostest"
	"github.com/vigil/vigil/internal/sys/proc"
)

var self, _ = os.Executable()

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "fake" {
		act(os.Args[2:])
		syscall.Exit(0)
	}
	os.Exit(m.Run())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// record is a line of the tiny CLI's stream.
type record struct{ Type, Text string }

func line(kind, text string) string {
	encoded, _ := json.Marshal(record{kind, text})
	return string(encoded) + "\n"
}

// act plays a script as the tiny CLI. A word that it does not know is a record to print.
func act(script []string) {
	out := io.Writer(os.Stdout)
	// Nothing ends a Windows program that does not listen, where Ctrl-Break cannot be delivered.
	if ostest.Windows && !slices.ContainsFunc(script, func(step string) bool { return step == "deaf" || strings.HasPrefix(step, "onterm") }) {
		onEndRequest(func() { _ = proc.Self().Kill() })
	}
	for _, step := range script {
		word, arg, _ := strings.Cut(step, ":")
		n, _ := strconv.Atoi(arg)
		switch word {
		case "stay":
			time.Sleep(time.Minute)
		case "pause":
			time.Sleep(time.Duration(n) * time.Millisecond)
		case "await":
			for _, err := os.Stat(arg); err != nil; _, err = os.Stat(arg) {
				time.Sleep(time.Millisecond)
			}
		case "chatter":
			for range 6000 {
				fmt.Fprint(os.Stderr, "retrying\n")
				time.Sleep(10 * time.Millisecond)
			}
		case "deaf":
			onEndRequest(func() {})
		case "onterm":
			onEndRequest(func() { fmt.Print(line(arg, "at the end")); syscall.Exit(1) })
		case "daemon":
			fmt.Print(line("text", startDaemon()))
		case "announce":
			must(json.NewEncoder(os.Stderr).Encode(proc.Self()))
		case "digest":
			input, _ := io.ReadAll(os.Stdin)
			fmt.Print(line("result", fmt.Sprintf("%x", sha256.Sum256(input))))
		case "env":
			fmt.Print(line("result", strings.Join(os.Environ(), "\n")))
		case "huge":
			fmt.Print(`{"Type":"result","Text":"first words`)
			flood(os.Stdout, strings.Repeat(`é\"\n line`, 4096), n)
			fmt.Println(`the verdict"}`)
		case "flood":
			flood(os.Stdout, line("text", strings.Repeat("x", 32<<10)), n)
		case "wide":
			text := strings.Repeat("x", streamLimits.whole)
			flood(os.Stdout, `{"Type":"text","Text":"`+text+`","Copy":"`+text+`","Another":"`+text+"\"}\n", n)
		case "noise":
			flood(os.Stderr, strings.Repeat("noise\n", 1024), n)
		case "complain":
			fmt.Fprint(os.Stderr, arg)
		case "log":
			path := filepath.Join(os.Getenv("TMPDIR"), arg)
			must(os.MkdirAll(filepath.Dir(path), 0o700))
			out, _ = os.Create(path)
		case "die":
			must(proc.Self().Kill())
		case "exit":
			syscall.Exit(n)
		default:
			fmt.Fprint(out, line(word, arg))
		}
	}
}

// startDaemon gives the identity, as JSON, of a detached process that holds this one's output open.
func startDaemon() string {
	cmd := exec.Command(self, "fake", "announce", "stay")
	cmd.Stdout, cmd.SysProcAttr = os.Stdout, ostest.Detached()
	announcement, err := cmd.StderrPipe()
	must(errors.Join(err, cmd.Start()))
	identity, err := bufio.NewReader(announcement).ReadString('\n')
	must(err)
	return identity
}

func onEndRequest(do func()) {
	asked, _, err := proc.NotifyEnd()
	must(err)
	context.AfterFunc(asked, do)
}

func flood(to io.Writer, piece string, megabytes int) {
	for sent := 0; sent < megabytes<<20; sent += len(piece) {
		fmt.Fprint(to, piece)
	}
}

type tinyAdapter struct {
	adapters.Adapter
	traits adapters.Traits
}

var tiny = tinyAdapter{traits: adapters.Traits{Name: "tiny", ShowsOpenTools: true, ReportsTokens: true}}

func (a tinyAdapter) Traits() adapters.Traits    { return a.traits }
func (tinyAdapter) NewDecoder() adapters.Decoder { return &tinyDecoder{} }

// tinyDecoder is done while the last record is a result or an error.
type tinyDecoder struct {
	last  record
	usage episode.Usage
}

func (d *tinyDecoder) Line(text []byte) []episode.Step {
	var r record
	if json.Unmarshal(text, &r) != nil {
		return nil
	}
	d.last = r
	switch r.Type {
	case "call":
		return []episode.Step{{Kind: episode.ToolCall, CallID: r.Text, Tool: "Bash", Text: r.Text}}
	case "return":
		return []episode.Step{{Kind: episode.ToolResult, CallID: r.Text}}
	case "tokens":
		d.usage.OutputTokens, _ = strconv.ParseInt(r.Text, 10, 64)
		return []episode.Step{{Kind: episode.UsageStep, Usage: &d.usage}}
	}
	return []episode.Step{{Kind: episode.Text, Text: r.Text}}
}

func (d *tinyDecoder) Done() bool { return d.last.Type == "result" || d.last.Type == "error" }

func (d *tinyDecoder) Outcome(exit adapters.Exit) episode.Outcome {
	switch {
	case d.last.Type == "error":
		return episode.Outcome{Usage: d.usage, Failure: &episode.Failure{Kind: episode.Network, Message: d.last.Text}}
	case d.Done() && (exit.Unknown || exit.Code == 0):
		return episode.Outcome{Usage: d.usage, Answer: d.last.Text}
	}
	message := fmt.Sprintf("exit %d: %s", exit.Code, exit.Stderr)
	return episode.Outcome{Usage: d.usage, Failure: &episode.Failure{Kind: episode.Other, Message: message}}
}

// patient never ends anything by itself, so a test shortens only the wait that it is about.
var patient = tuning{
	stopGrace: time.Hour, leftoverGrace: time.Hour, exitWait: time.Hour,
	streamCap: standard.streamCap, stepsCap: standard.stepsCap, stderrCap: standard.stderrCap,
}

type sharedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *sharedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(data)
}

func (b *sharedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// trial is a job for the tiny CLI, with what it stores.
type trial struct {
	Job
	tuning
	stream, stderr, steps sharedBuffer
	root                  proc.Identity
	stop, abort           chan struct{}
}

var trials atomic.Int64

func newTrial(t testing.TB, script string) *trial {
	tr := &trial{tuning: patient, stop: make(chan struct{}), abort: make(chan struct{})}
	tr.Job = Job{
		Adapter: tiny,
		Request: adapters.Request{
			Workspace: t.TempDir(), Home: t.TempDir(), Temp: t.TempDir(),
			Agent: settings.Agent{Argv: []string{self, "fake"}},
		},
		Launch: adapters.Launch{Args: strings.Fields(script)},
		Marker: fmt.Sprintf("RUNNER_TEST=%d-%d", os.Getpid(), trials.Add(1)),
		Stream: &tr.stream, Stderr: &tr.stderr, Steps: &tr.steps,
		Started: func(id proc.Identity) { tr.root = id },
		Stop:    tr.stop, Abort: tr.abort,
	}
	return tr
}

func (tr *trial) play(t testing.TB) Result {
	t.Helper()
	result, err := tr.run(tr.Job)
	if err != nil {
		t.Fatal(err)
	}
	if tr.root.PID == 0 || tr.root.Alive() {
		t.Errorf("the CLI was not started, or not ended: %+v", tr.root)
	}
	return result
}

// once runs action as soon as a step with this text is stored, and so has been decoded.
func (tr *trial) once(text string, action func()) {
	steps, action := tr.Steps, sync.OnceFunc(action)
	tr.Steps = writerFunc(func(data []byte) {
		_, _ = steps.Write(data)
		if bytes.Contains(data, []byte(text)) {
			action()
		}
	})
}

// watchFrom holds the watchdogs back until a step with this text, however slow the machine.
func (tr *trial) watchFrom(text string) {
	started, ready := tr.Started, make(chan struct{})
	tr.once(text, func() { close(ready) })
	tr.Started = func(id proc.Identity) { started(id); <-ready }
}

func wantAnswer(t testing.TB, result Result, answer string) {
	t.Helper()
	if result.Cut || result.Outcome.Failure != nil || result.Outcome.Answer != answer {
		t.Errorf("got cut %v, failure %+v, answer %.80q; want %q", result.Cut, result.Outcome.Failure, result.Outcome.Answer, answer)
	}
}

func wantFailure(t *testing.T, result Result, kind episode.FailureKind, words string) {
	t.Helper()
	if f := result.Outcome.Failure; result.Cut || f == nil || f.Kind != kind || !strings.Contains(f.Message, words) {
		t.Fatalf("got cut %v, failure %+v; want %s with %q", result.Cut, f, kind, words)
	}
}
