package runner

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
)

const (
	keptActions  = 20
	actionLength = 200
	// maxOpenCalls bounds memory when a CLI never closes its calls.
	maxOpenCalls = 1024
)

// transcript follows a stream through its decoder, live or stored. Its atomic
// fields may be used while another goroutine feeds it.
type transcript struct {
	decoder   adapters.Decoder
	actions   []string
	openCalls map[string]bool
	// modelSpoke is set by the first text, tool call or token of output.
	modelSpoke bool

	done, toolOpen, frozen atomic.Bool
	// gaveUp is closed when the decoder wants the process ended.
	gaveUp chan struct{}
}

func newTranscript(adapter adapters.Adapter) *transcript {
	return &transcript{decoder: adapter.NewDecoder(), openCalls: map[string]bool{}, gaveUp: make(chan struct{})}
}

func (t *transcript) feed(line []byte) []episode.Step {
	if t.frozen.Load() && t.done.Load() {
		return nil
	}
	steps := t.decoder.Line(line)
	for _, step := range steps {
		t.modelSpoke = t.modelSpoke || step.Kind == episode.Text || step.Kind == episode.ToolCall || (step.Usage != nil && step.Usage.OutputTokens > 0)
		switch step.Kind {
		case episode.ToolCall:
			t.actions = append(t.actions, oneLine(step.Tool+" "+shorten(step.Text, 4*actionLength)))
			t.actions = t.actions[max(0, len(t.actions)-keptActions):]
			if len(t.openCalls) < maxOpenCalls {
				t.openCalls[shorten(step.CallID, actionLength)] = true
			}
		case episode.ToolResult:
			delete(t.openCalls, shorten(step.CallID, actionLength))
		}
	}
	t.toolOpen.Store(len(t.openCalls) > 0)
	t.done.Store(t.decoder.Done())
	if watcher, ok := t.decoder.(adapters.RetryWatcher); ok && watcher.GaveUp() && t.done.Load() {
		t.freeze()
		close(t.gaveUp)
	}
	return steps
}

// freeze makes a done stream final, so that what a CLI prints as it is being
// ended cannot replace its outcome. It reports whether the stream is done now.
func (t *transcript) freeze() bool {
	t.frozen.Store(true)
	return t.done.Load()
}

func (t *transcript) result(outcome episode.Outcome) Result {
	return Result{Outcome: outcome, UsedTools: len(t.actions) > 0, Actions: t.actions}
}

func (t *transcript) cutResult(outcome episode.Outcome) Result {
	result := t.result(episode.Outcome{Usage: outcome.Usage, Unasked: outcome.Unasked})
	result.Cut = true
	return result
}

// oneLine makes text short and safe to print.
func oneLine(text string) string {
	return clip.Line(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "), actionLength)
}

// Replay judges a stored stream whose process nobody saw end, as of the time
// at. The Result is Cut unless the stream alone settles the outcome. Its usage
// is as the CLI gave it, and may lack a cost.
func Replay(adapter adapters.Adapter, stream io.Reader, at time.Time) (Result, error) {
	tr, complete := newTranscript(adapter), true
	lines := newSplitter(func(line []byte) {
		complete = string(line) != truncatedMark
		if complete {
			tr.feed(line)
		}
	})
	if _, err := io.Copy(writerFunc(lines.write), stream); err != nil {
		return Result{Cut: true}, fmt.Errorf("read the stored stream: %w", err)
	}
	lines.flush()
	done := complete && tr.decoder.Done()
	outcome := tr.decoder.Outcome(adapters.Exit{Code: -1, Unknown: true, At: at})
	if !done {
		return tr.cutResult(outcome), nil
	}
	return tr.result(outcome), nil
}
