package command

import (
	"fmt"
	"strings"

	"github.com/vigil/vigil/adapters"
	"github.com/vigil/vigil/adapters/internal/diagnose"
	"github.com/vigil/vigil/internal/model/episode"
)

const (
	// The tail is the larger part because a verdict comes last.
	headSize = 1 << 20
	tailSize = 3 << 20
	slack    = 1 << 20
	// Longer output than this is the agent talking, not the program complaining.
	maxComplaint = 500
)

type decoder struct {
	head, tail []byte
	size       int64
}

func (d *decoder) Line(line []byte) []episode.Step {
	d.keep(line)
	d.keep([]byte{'\n'})
	text := strings.ToValidUTF8(string(line), "\uFFFD")
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []episode.Step{{Kind: episode.Text, Text: text}}
}

func (d *decoder) keep(data []byte) {
	d.size += int64(len(data))
	room := min(headSize-len(d.head), len(data))
	d.head = append(d.head, data[:room]...)
	data = lastBytes(data[room:])
	// Sliding only once the slack is used up keeps the copying linear.
	if len(d.tail)+len(data) > tailSize+slack {
		d.tail = append(d.tail[:0], d.tail[len(d.tail)+len(data)-tailSize:]...)
	}
	if len(data) > 0 && d.tail == nil {
		d.tail = make([]byte, 0, tailSize+slack)
	}
	d.tail = append(d.tail, data...)
}

func lastBytes(data []byte) []byte { return data[max(len(data)-tailSize, 0):] }

func (d *decoder) output() string {
	tail, gap := lastBytes(d.tail), ""
	if dropped := d.size - int64(len(d.head)+len(tail)); dropped > 0 {
		gap = fmt.Sprintf("\n[... %d bytes left out ...]\n", dropped)
	}
	return strings.ToValidUTF8(strings.TrimRight(string(d.head)+gap+string(tail), "\r\n"), "\uFFFD")
}

// Done is never true: nothing in the output marks its end.
func (*decoder) Done() bool { return false }

func (d *decoder) Outcome(exit adapters.Exit) episode.Outcome {
	switch {
	case exit.Unknown:
		return episode.Outcome{Failure: &episode.Failure{Kind: episode.Other, Message: "the command was not seen to exit, so its answer may be incomplete"}}
	case exit.Code == 0:
		return diagnose.Answered(d.output(), episode.Usage{})
	case strings.TrimSpace(exit.Stderr) == "" && d.size <= maxComplaint:
		exit.Stderr = d.output()
	}
	failure := diagnose.NoResult(exit)
	if failure.Kind == episode.Other && failure.Cause == "" && strings.TrimSpace(exit.Stderr) != "" {
		failure.Message = diagnose.Message(fmt.Sprintf("exit code %d: %s", exit.Code, failure.Message))
	}
	return episode.Outcome{Failure: failure}
}
