package runner

import (
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/price"
	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
)

// capture takes in all that a live CLI prints. Records come from one goroutine
// and the standard error from another, while the watchdog reads from a third.
type capture struct {
	transcript *transcript
	lines      *splitter
	stream     *streamStore
	stderr     *clip.Buffer
	complained atomic.Bool
	steps      *stepLog
	images     imageStore
	// linesAreStored means that the line being gathered is in the stream store already.
	linesAreStored bool

	rate    price.Rate
	onUsage func(episode.Usage)
	// anyOutputCounts is for CLIs whose stream may be silent while they work. For
	// the others, a chatty stderr must not hide a hang.
	anyOutputCounts bool
	hadOutput       atomic.Bool

	// hookNotLoaded is closed when the hook should have loaded and has not.
	hookNotLoaded chan struct{}
	hookLoaded    func() bool

	// failed is closed at the first error.
	failed  chan struct{}
	failing sync.Once
	err     error
}

func newCapture(job Job, t tuning) *capture {
	c := &capture{
		transcript:      newTranscript(job.Adapter),
		stream:          &streamStore{to: orDiscard(job.Stream), limit: t.streamCap},
		stderr:          &clip.Buffer{Tail: stderrTail, Log: orDiscard(job.Stderr), LogLimit: int64(t.stderrCap)},
		steps:           newStepLog(orDiscard(job.Steps), t.stepsCap),
		images:          imageStore{store: job.KeepImage},
		rate:            job.Rate,
		onUsage:         job.Usage,
		anyOutputCounts: !job.Adapter.Traits().ShowsOpenTools,
		hookNotLoaded:   make(chan struct{}),
		hookLoaded:      job.HookLoaded,
		failed:          make(chan struct{}),
	}
	c.lines = newSplitter(c.line)
	return c
}

func (c *capture) record(data []byte) {
	c.hadOutput.Store(true)
	n, err := c.stream.raw(data)
	c.check("stream", err)
	c.linesAreStored = true
	c.lines.write(data[:n])
	c.linesAreStored = !c.stream.pastLimit
	c.lines.write(data[n:])
}

func (c *capture) line(line []byte) {
	wasDone := c.transcript.done.Load()
	steps := c.transcript.feed(line)
	if !c.linesAreStored {
		c.check("stream", c.stream.line(line, wasDone || c.transcript.done.Load()))
	}
	if watcher, ok := c.transcript.decoder.(adapters.HookWatcher); ok && watcher.HookShouldBeLoaded() {
		c.requireHook()
	}
	for _, step := range steps {
		if step.Kind == episode.ToolCall {
			c.requireHook()
		}
		if step.Usage != nil {
			step.Usage = new(c.rate.Fill(*step.Usage))
			if c.onUsage != nil {
				c.onUsage(*step.Usage)
			}
		}
		c.check("images", c.images.keep(&step))
		c.check("steps", c.steps.add(step))
	}
}

func (c *capture) requireHook() {
	if c.hookLoaded != nil && !c.hookLoaded() && !closed(c.hookNotLoaded) {
		close(c.hookNotLoaded)
	}
}

func (c *capture) writeStderr(data []byte) {
	c.noteOtherOutput(data)
	c.complained.Store(true)
	_, err := c.stderr.Write(data)
	c.check("standard error", err)
}

// noteOtherOutput takes output that is no part of the stream.
func (c *capture) noteOtherOutput([]byte) {
	if c.anyOutputCounts {
		c.hadOutput.Store(true)
	}
}

func (c *capture) observe() observation {
	// Done is read first: output that undoes it is then not missed as well.
	done := c.transcript.done.Load()
	return observation{done: done, toolOpen: c.transcript.toolOpen.Load(), hadOutput: c.hadOutput.Swap(false)}
}

// close is called once no more output can come.
func (c *capture) close() error {
	c.lines.flush()
	c.check("stream", c.stream.close())
	c.check("standard error", storeStderrEnd(c.stderr))
	if c.stream.pastLimit {
		// Free the garbage of a huge stream now, before a long answer is copied.
		runtime.GC()
	}
	return c.err
}

func (c *capture) check(what string, err error) {
	if err != nil {
		c.fail(fmt.Errorf("store the episode's %s: %w", what, err))
	}
}

func (c *capture) fail(err error) {
	c.failing.Do(func() {
		c.err = err
		close(c.failed)
	})
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return &stickyErrorWriter{to: w}
}

// stickyErrorWriter writes nothing after a failure, so that what is stored has no hole in it.
type stickyErrorWriter struct {
	to  io.Writer
	err error
}

func (w *stickyErrorWriter) Write(data []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.to.Write(data)
	}
	return n, w.err
}
