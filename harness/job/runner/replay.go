package runner

import (
	"fmt"
	"io"
	"time"

	"github.com/vigil/vigil/adapters"
)

// Replay judges a stored stream whose process nobody saw end, as of the time
// at. The Result is Cut unless the stream alone settles the outcome. Its usage
// is as the CLI gave it: see Priced.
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
