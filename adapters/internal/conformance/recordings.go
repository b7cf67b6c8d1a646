package conformance

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/internal/model/episode"
)

// Recordings is a directory of a CLI's output. After a heading, each line of
// its index.tsv holds a case's name, exit code, outcome ("ok" or a failure
// kind) and a note. A case has a stream, a NAME.stderr, or both.
type Recordings struct {
	// Dir defaults to "testdata".
	Dir string
	// Suffix follows the case's name in its stream's file name. It defaults to ".jsonl".
	Suffix string
}

// Recording is one recorded episode.
type Recording struct {
	Name   string
	Stream []byte
	// Exit is dated 2026-12-25 09:00 UTC, about when the recordings were made.
	Exit adapters.Exit
	// Want is "ok" or a failure kind.
	Want string
}

var recordedAt = time.Date(2026, time.December, 25, 9, 0, 0, 0, time.UTC)

// all reads every case in the index.
func (r Recordings) all(t testing.TB) (all []Recording) {
	t.Helper()
	read := func(name string) ([]byte, bool) {
		content, err := os.ReadFile(filepath.Join(cmp.Or(r.Dir, "testdata"), name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
		return content, err == nil
	}
	index, _ := read("index.tsv")
	for _, row := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		if len(cells) < 3 {
			t.Fatalf("index.tsv: %q lacks a column", row)
		}
		code, err := strconv.Atoi(cells[1])
		if err != nil {
			t.Fatalf("index.tsv: %v", err)
		}
		stream, hasStream := read(cells[0] + cmp.Or(r.Suffix, ".jsonl"))
		stderr, hasStderr := read(cells[0] + ".stderr")
		if !hasStream && !hasStderr {
			t.Fatalf("the case %s has no files", cells[0])
		}
		exit := adapters.Exit{Code: code, Stderr: string(stderr), At: recordedAt}
		all = append(all, Recording{Name: cells[0], Stream: stream, Exit: exit, Want: cells[2]})
	}
	if len(all) == 0 {
		t.Fatal("index.tsv is missing or lists no case")
	}
	return all
}

// Get reads one case.
func (r Recordings) Get(t *testing.T, name string) Recording {
	t.Helper()
	for _, recording := range r.all(t) {
		if recording.Name == name {
			return recording
		}
	}
	t.Fatalf("index.tsv has no case %s", name)
	return Recording{}
}

// Feed gives a decoder a stream and returns its steps. Like a real reader, it
// overwrites each line once the decoder has returned.
func Feed(decoder adapters.Decoder, stream []byte) (steps []episode.Step) {
	for line := range bytes.Lines(stream) {
		lent := bytes.Clone(bytes.TrimSuffix(line, []byte("\n")))
		steps = append(steps, decoder.Line(lent)...)
		clear(lent)
	}
	return steps
}
