package runner

import (
	"encoding/json"
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/vigil/vigil/internal/model/episode"
)

// stepLength bounds a stored step's text, and its input.
const stepLength = 16 << 10

var inputBounds = bounds{whole: 6 << 10, head: 2 << 10, tail: 3 << 10, line: stepLength}

// stepLog stores steps for people to read, up to a cap.
type stepLog struct {
	to      io.Writer
	encoder *json.Encoder
	room    int
	input   shrinker
}

func newStepLog(to io.Writer, limit int) *stepLog {
	log := &stepLog{to: to, room: limit, input: shrinker{bounds: inputBounds}}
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
	step.CallID, step.Tool = clip(step.CallID, stepLength), clip(step.Tool, stepLength)
	step.Text, step.Input = clip(step.Text, stepLength), l.clipInput(step.Input)
	if err := l.encoder.Encode(step); err != nil || l.room > 0 {
		return err
	}
	return l.encoder.Encode(episode.Step{Kind: episode.Notice, Text: "Later steps are not stored: there are too many."})
}

// clipInput keeps the input's shape if shrinking its strings is enough, and
// otherwise turns it into one string.
func (l *stepLog) clipInput(input json.RawMessage) json.RawMessage {
	if len(input) == 0 || len(input) <= stepLength && json.Valid(input) {
		return input
	}
	l.input.add(input)
	if shrunk, kept := l.input.finish(); kept && json.Valid(shrunk) {
		return shrunk
	}
	quoted, _ := json.Marshal(clip(input, stepLength)) // a string always encodes
	return quoted
}

// clip keeps about limit bytes of text: its head, and more of its tail.
func clip[T ~string | ~[]byte](text T, limit int) string {
	if len(text) <= limit {
		return string(text)
	}
	head, tail := runeStart(text, limit/3), runeStart(text, len(text)-(limit-limit/3))
	return string(text[:head]) + "\n" + leftOut(tail-head) + "\n" + string(text[tail:])
}

// runeStart moves an index back to the start of the rune that it is in.
func runeStart[T ~string | ~[]byte](text T, i int) int {
	for limit := max(0, i-utf8.UTFMax+1); i > limit && !utf8.RuneStart(text[i]); {
		i--
	}
	return i
}

func isGap(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
