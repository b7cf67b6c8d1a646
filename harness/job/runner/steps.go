package runner

import (
	"encoding/json"
	"io"

	"github.com/vigil/vigil/internal/model/episode"
	"github.com/vigil/vigil/internal/text/clip"
)

// stepLength bounds a stored step's text, and its input.
const stepLength = 16 << 10

var inputLimits = shrinkLimits{whole: 6 << 10, head: 2 << 10, tail: 3 << 10, line: stepLength}

// stepLog stores steps for people to read, up to a cap.
type stepLog struct {
	to      io.Writer
	encoder *json.Encoder
	room    int
	input   shrinker
}

func newStepLog(to io.Writer, limit int) *stepLog {
	log := &stepLog{to: to, room: limit, input: shrinker{shrinkLimits: inputLimits}}
	log.encoder = json.NewEncoder(log)
	log.encoder.SetEscapeHTML(false)
	return log
}

func (l *stepLog) Write(line []byte) (int, error) {
	l.room -= len(line)
	return l.to.Write(line)
}

func (l *stepLog) add(step episode.Step) error {
	if l.room <= 0 {
		return nil
	}
	step.CallID, step.Tool = shorten(step.CallID, stepLength), shorten(step.Tool, stepLength)
	step.Text, step.Input = shorten(step.Text, stepLength), l.clipInput(step.Input)
	if err := l.encoder.Encode(step); err != nil || l.room > 0 {
		return err
	}
	return l.encoder.Encode(episode.Step{Kind: episode.Notice, Text: "Later steps are not stored: there are too many."})
}

// clipInput keeps the input's shape if shrinking its strings is enough, and
// otherwise turns it into one string.
func (l *stepLog) clipInput(input json.RawMessage) json.RawMessage {
	if len(input) == 0 || (len(input) <= stepLength && json.Valid(input)) {
		return input
	}
	l.input.add(input)
	if shrunk, kept := l.input.finish(); kept && json.Valid(shrunk) {
		return shrunk
	}
	quoted, _ := json.Marshal(shorten(string(input), stepLength)) // a string always encodes
	return quoted
}

// shorten keeps about limit bytes of text: its start, and more of its end.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	ends := clip.Buffer{Head: limit / 3, Tail: limit - limit/3}
	_, _ = io.WriteString(&ends, text)
	return ends.String()
}
